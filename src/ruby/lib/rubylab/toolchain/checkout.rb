# frozen_string_literal: true

require "fileutils"
require "tmpdir"
require_relative "../errors"
require_relative "../version"
require_relative "cache"
require_relative "revision"
require_relative "shell"

module Rubylab
  module Toolchain
    # The source of a gem, from a working copy or a git ref. It is only ever read: builds use a copy.
    class Checkout
      # @rbs @commit: String?
      # @rbs @label: String
      # @rbs @files: Array[String]
      # @rbs @folder: String

      # Left in a working copy by an earlier build. A stale one would be taken as up to date, or loaded first.
      BUILD_PRODUCT = %r{\A(\.git|tmp|pkg)/|\.(o|so|bundle|dll|gem)\z|(\A|/)mkmf\.log\z} #: Regexp
      RESULT_OPENING = "{\"format\":\"#{RESULT_FORMAT}\"".freeze #: String

      attr_reader :digest #: String

      #: [Outcome] (Definition::Variant) { (Checkout) -> Outcome } -> Outcome
      def self.open(variant)
        path = variant.path
        return yield new(path, "the gem in `#{path}`") if path

        Dir.mktmpdir("rubylab") do |scratch|
          ref = variant.ref || "HEAD"
          tree, commit = export(variant.git.to_s, ref, scratch)
          yield new(tree, "the gem in `#{variant.git}` at #{ref}", commit)
        end
      end

      # Returns the folder of the files, and the commit.
      #: (String, String, String) -> [String, String]
      def self.export(origin, ref, scratch)
        repository = File.expand_path(origin)
        unless File.directory?(repository)
          repository = File.join(scratch, "mirror")
          Shell.run("cannot clone #{origin}", ["git", "clone", "--quiet", "--mirror", "--", origin, repository])
        end
        commit = Shell.run("#{File.directory?(origin) ? repository : origin} has no commit or branch called #{ref}",
                           ["git", "rev-parse", "--verify", "--end-of-options", "#{ref}^{commit}"], chdir: repository)
        archive = File.join(scratch, "tree.tar")
        Shell.run("cannot read #{origin}", ["git", "archive", "--output", archive, commit.strip], chdir: repository)
        tree = File.join(scratch, "tree").tap { |path| Dir.mkdir(path) }
        Shell.run("cannot unpack #{origin}", ["tar", "-xf", archive], chdir: tree)
        [tree, commit.strip]
      end
      private_class_method :export

      #: (String, String, ?String?) -> void
      def initialize(folder, label, commit = nil)
        @commit = commit
        @folder = File.expand_path(folder)
        @label = label
        raise Error, "`path:` #{folder} is not a folder" unless File.directory?(@folder)

        @files = source_files
        @digest = Cache.digest(@folder, @files)
      end

      #: () -> String
      def to_s = @label

      #: () -> Revision
      def revision
        return Revision.new(commit: @commit) if @commit
        return Revision.new(in_git: false) unless git?

        head = git("rev-list", "--max-count=1", "--ignore-missing", "HEAD").strip
        return Revision.new if head.empty?

        changes = git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all").split("\0")
        uncommitted = changes.any? { |line| @files.include?(line[3..]) || line[0, 2].to_s.include?("D") }
        Revision.new(commit: head, uncommitted: uncommitted)
      end

      # Yields a .gem file. The copy is made a git repository because many gemspecs list their files with git.
      #: (Ruby) { (String) -> void } -> void
      def package(ruby)
        spec = gemspec
        Dir.mktmpdir("rubylab") do |copy|
          @files.each do |file|
            FileUtils.mkdir_p(File.dirname(File.join(copy, file)))
            FileUtils.cp(File.join(@folder, file), File.join(copy, file))
          end
          Shell.run("git failed", ["sh", "-c", "git init -q && git add -Af"], chdir: copy) if Shell.which("git")
          ruby.gem("#{self} will not build as a gem", ["build", "--force", spec], chdir: copy)
          yield File.join(copy, Dir.glob("*.gem", base: copy).fetch(0))
        end
      end

      private

      #: () -> String
      def gemspec
        specs = @files.grep(%r{\A[^/]+\.gemspec\z}).sort_by(&:size)
        specs.first or raise Error, "#{self} has no .gemspec; `path:` and `git:` take the top folder of a gem"
      end

      #: () -> Array[String]
      def source_files
        files = listed_by_git || Dir.glob("**/*", File::FNM_DOTMATCH, base: @folder)
        files.uniq.grep_v(BUILD_PRODUCT).select { |file| file != ".git" && source?(File.join(@folder, file)) }
      end

      # A result is saved in the working folder, which is often the checkout. It must not count as a change to it.
      #: (String) -> bool
      def source?(path)
        File.file?(path) && !(path.end_with?(".json") && File.binread(path, RESULT_OPENING.size) == RESULT_OPENING)
      end

      # With files that are new and not yet added, and without ignored ones.
      #: () -> Array[String]?
      def listed_by_git
        git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0") if git?
      end

      #: () -> bool
      def git? = File.exist?(File.join(@folder, ".git")) && !Shell.which("git").nil?

      # Without the flag, `git status` would write to the checkout's index.
      #: (*String) -> String
      def git(*arguments)
        Shell.run("git cannot read #{self}", ["git", "--no-optional-locks", *arguments], chdir: @folder)
      end
    end
  end
end
