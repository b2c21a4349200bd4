# frozen_string_literal: true

require_relative "../../errors"
require_relative "../../text"
require_relative "../sources/file_kinds"
require_relative "../sources/tree"
require_relative "named_paths"

module Rubylab
  module Toolchain
    # Which files on the user's disk are the benchmark, and so common to all sides. All paths here are the user's own.
    #
    # It takes two things to be one of them: the benchmark's text must name the file, and the file must lie where
    # benchmarks are kept. docs/projects.md has the rules in words.
    class BenchmarkFiles
      # @rbs @homes: Homes
      # @rbs @folder: String
      # @rbs @named: Array[String]
      # @rbs @grouped: Array[String]
      # @rbs @scanned: Array[String]

      KEPT_APART = /\Abench(es|mark(s|ing)?)?([_.-]|\z)/ #: Regexp
      # A project may well have a file of such a name for itself, so these count only if the benchmark has one too.
      PERHAPS_KEPT_APART = /\Aperf(ormance)?([_.-]|\z)/ #: Regexp
      PROJECT_FOLDER = %r{/(lib|app|ext|src|config|exe|bin)/} #: Regexp
      # A single file needs such a word in its name too, to be taken for the benchmark's.
      SUPPORTING = /helper|support|setup|fixture|factor(y|ies)/ #: Regexp
      # A test itself is the project's, but what tests use may serve a benchmark as well.
      FOR_TESTS = %r{/(tests?|specs?|features|fixtures)/(?!.*_(test|spec)\.rb\z)} #: Regexp
      PROJECT_MARKS = "{*.gemspec,config.ru,config/application.rb}"

      # The file that the user named.
      attr_reader :file #: String?
      # Those that the user has declared common, and with them all that every side gets in place of its own.
      attr_reader :declared, :common #: Array[String]
      # Those that the user has declared to be the project's.
      attr_reader :denied #: Array[String]
      # Those that a side gets only if it lacks them, since the benchmark could not run otherwise.
      attr_reader :needed #: Array[String]
      # The folders whose whole content the benchmark may use.
      attr_reader :listed_folders #: Array[String]

      # `wishes` are the variant's `common:`, in which a leading ! says that a file is the project's.
      #: (Definition::Study, Homes, Array[String]) -> void
      def initialize(study, homes, wishes)
        @homes = homes
        @file = study.file
        @folder = File.dirname(file || File.join(File.realpath(Dir.pwd), "."))
        @named = []
        @grouped = []
        @scanned = []
        denied, granted = wishes.partition { |wish| wish.start_with?("!") }
        @declared = granted.flat_map { |wish| wished(wish) }
        follow(study.texts.flat_map { |text| [text, *NamedPaths.literals(text)] }, @folder)
        [file, *declared].compact.each { |path| scan(path) }
        @denied = denied.flat_map { |wish| wished(wish.delete_prefix("!")) }
        sort
      end

      # Whether a file that is left to each side could be the benchmark's all the same. It lies where benchmarks are
      # kept, or the benchmark names it and it looks like a helper.
      #: (String) -> bool
      def doubtful?(path)
        return false if @denied.include?(path)
        return true if kept_apart?(path)
        return false if in_project_folder?(path) || !names?(path)

        is_supporting = path.delete_prefix(home_of(path)).match?(FOR_TESTS) || File.basename(path).match?(SUPPORTING)
        is_supporting || (beside?(path) && !top?(@folder))
      end

      # By itself, or with its folder.
      #: (String) -> bool
      def names?(path) = @named.include?(path) || @grouped.any? { |group| Tree.holds?(group, path) }

      # What the benchmark names by a relative path that leads out of the project.
      #: () -> Array[String]
      def outside = (@named + @grouped).uniq.reject { |path| @homes.hold?(path) }

      # What it names in the project. From a working folder elsewhere, these paths must lead to the copy.
      #: () -> Array[String]
      def inside = (@named + @grouped).uniq - outside

      private

      #: () -> void
      def sort
        groups = @grouped.select { |path| kept_apart?(path) }
        named = @named.uniq.select { |path| @homes.hold?(path) } - @denied
        proposed = named.select { |path| kept_apart?(path) } + groups.flat_map { |path| files_in(path) }
        proposed.select! { |path| kept_apart?(File.dirname(path)) || File.basename(path).match?(SUPPORTING) }
        @common = ([file, *declared].compact | (proposed - @denied)).select { |path| @homes.hold?(path) }
        @listed_folders = groups.map { |path| File.directory?(path) ? path : File.dirname(path) }.uniq
        @listed_folders.select! { |path| kept_apart?(path) }
        others = (named - common).reject { |path| in_project_folder?(path) }
        @needed = others.select { |path| !path.match?(FileKinds::RUBY) || beside?(path) }
      end

      #: (String) -> Array[String]
      def wished(wish)
        paths = File.exist?(wish) ? [wish] : Dir.glob(wish)
        raise Error, "`common:` names #{wish}, and there is no such file" if paths.empty?

        paths.flat_map { |path| files_in(File.join(File.realpath(File.dirname(path)), File.basename(path))) }
      end

      #: (String) -> Array[String]
      def files_in(path)
        paths = File.lstat(path).directory? ? Tree.names(path).map { |name| File.join(path, name) } : [path]
        paths.select { |each| @homes.hold?(each) && !FileKinds.result?(each) }
      end

      #: (String) -> void
      def scan(path)
        return if @scanned.include?(path) || !File.file?(path) || !(path == file || path.match?(FileKinds::RUBY))

        @scanned << path
        follow(NamedPaths.literals(Text.utf8(File.binread(path))), File.dirname(path))
      end

      #: (Array[String], String) -> void
      def follow(literals, beside)
        bases = [beside, @folder, File.realpath(Dir.pwd), *@homes.folders.select { Tree.holds?(_1, beside) }]
        found = NamedPaths.new(literals, bases) { |path| @homes.hold?(path) }
        files = found.files
        groups = found.groups
        @named.concat(files)
        @grouped.concat(groups)
        helpers = files.select { |path| kept_apart?(path) || beside?(path) || !@homes.hold?(path) }
        (helpers + groups.select { |path| kept_apart?(path) }).each { |path| scan(path) }
      end

      # In the benchmark's own folder. At the project's top or outside it, that does not take in the folders below.
      #: (String) -> bool
      def beside?(path)
        return File.dirname(path) == @folder if top?(@folder) || !@homes.hold?(@folder)

        Tree.holds?(@folder, path)
      end

      #: (String) -> bool
      def top?(folder) = @homes.folders.include?(folder) || Dir.glob(PROJECT_MARKS, base: folder).any?

      #: (String) -> bool
      def in_project_folder?(path) = path.delete_prefix(home_of(path)).match?(PROJECT_FOLDER)

      #: (String) -> String
      def home_of(path) = @homes.folders.find { |folder| Tree.holds?(folder, path) }.to_s

      # Whether it is, or is in, an entry such as benchmark/ or bench_helper.rb that lies beside or above the benchmark.
      #: (String) -> bool
      def kept_apart?(path)
        return false unless @homes.hold?(path)

        own = [file].compact.flat_map { |each| entries_to(each) }.map { |entry| File.basename(entry) }
        pattern = own.any?(PERHAPS_KEPT_APART) ? Regexp.union(KEPT_APART, PERHAPS_KEPT_APART) : KEPT_APART
        entries_to(path).any? do |entry|
          next false unless File.basename(entry).match?(pattern)

          is_near = Tree.holds?(File.dirname(entry), @folder) || top?(File.dirname(entry))
          is_near && !in_project_folder?(entry) && !top?(entry) && !@homes.holds_a_project?(entry)
        end
      end

      # The path itself and each folder above it, as far as the checkout.
      #: (String) -> Array[String]
      def entries_to(path)
        depth = path.delete_prefix(home_of(path)).count("/")
        (0...depth).map { |levels| File.dirname(path, levels) }
      end
    end
  end
end
