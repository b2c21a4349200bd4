# frozen_string_literal: true

require "fileutils"
require "pathname"
require_relative "../databases"
require_relative "../sources/checkout"
require_relative "../sources/file_kinds"
require_relative "../sources/tree"
require_relative "benchmark_files"
require_relative "furnishing"
require_relative "homes"
require_relative "links"
require_relative "products"

module Rubylab
  module Toolchain
    # One variant's own trees: its application's, its gem's, both or neither. Its processes start there, and whatever
    # named a place in the user's checkout is led there.
    class Side
      # @rbs @benchmark: BenchmarkFiles?
      # @rbs @links: Links
      # @rbs @databases: Array[Databases]
      # @rbs @start: String

      attr_reader :variant #: Definition::Variant
      attr_reader :scratch #: Scratch
      attr_reader :app, :gem #: Checkout?
      attr_reader :homes #: Homes
      # One of each for each checkout. That of the gem comes last.
      attr_reader :trees #: Array[Furnishing]
      attr_reader :products #: Array[Products]

      #: (Definition::Variant, Definition::Study, Scratch, Support::Progress) -> void
      def initialize(variant, study, scratch, progress)
        @variant = variant
        @scratch = scratch
        @app = variant.app_checkout&.then { |request| Checkout.new(request, scratch, progress) }
        @gem = variant.gem_checkout&.then { |request| Checkout.new(request, scratch, progress) }
        @homes = Homes.new(checkouts, study)
        @links = Links.new(homes, scratch, shared_paths)
        @benchmark = checkouts.empty? ? nil : BenchmarkFiles.new(study, homes, variant.common)
        @trees = checkouts.map { |checkout| Furnishing.new(checkout, homes, benchmark, @links) }
        @products = trees.map { |tree| Products.new(tree.checkout, benchmarks_own(tree), scratch) }
        @start = choose_start
        bring_surroundings if checkouts.any?
        @databases = folders.each_with_index.map do |folder, at|
          Databases.new(folder, scratch.place("databases/#{at}"))
        end
      end

      #: () -> Array[Checkout]
      def checkouts = [app, gem].compact

      #: () -> BenchmarkFiles
      def benchmark = @benchmark || raise(ArgumentError, "#{variant} has no tree")

      # All that hold the side's files.
      #: () -> Array[String]
      def folders = checkouts.empty? ? [] : [*checkouts.map(&:root), scratch.place("outside")]

      # What `share:` lets it write, as far as that is on the disk.
      #: () -> Array[String]
      def shared_paths = variant.shared_paths.map { |path| Tree.resolve(File.expand_path(path)) }

      # The user's own file, for one in the side's folders that is not of its revision.
      #: (String) -> String?
      def original(file)
        return @links.originals[file] if @links.originals.key?(file)

        tree = trees.find { |each| Tree.holds?(each.checkout.root, file) }
        name = tree&.name_of(file)
        return unless tree && name

        tree.common[name] || (tree.checkout.original(file) unless tree.checkout.recorded_code?(name))
      end

      # Where its processes run. `given` is a folder that the study names.
      #: (String) -> String
      def working_folder(given) = given == "." ? @start : homes.relocate(File.expand_path(given))

      # Before each process. A server that we killed has left its pid file, and the next would refuse to start.
      #: () -> void
      def refresh
        @databases.each(&:restore)
        pid_folders = checkouts.map { |checkout| Tree.resolve(File.join(checkout.folder, "tmp", "pids")) }
        pid_folders.select { |folder| scratch.holds?(folder) }.each do |folder|
          FileUtils.rm_f(Dir.glob("*.pid", base: folder).map { |name| File.join(folder, name) })
        end
      end

      # A value that holds a path in the side's own folders is the same value on every side.
      #: (String) -> String
      def without_own_folders(text)
        return text unless variant.side?

        marks = checkouts.to_h { |checkout| [checkout.root.b, "{{side}}"] }
        marks.merge!(scratch.folder.b => "{{side}}", scratch.temporary.b => "{{tmp}}")
        text.b.gsub(Regexp.union(marks.keys), marks).force_encoding(text.encoding)
      end

      #: () -> bool
      def databases? = @databases.any? { |databases| databases.names.any? }

      # Puts a script's text where the script stands in the copy, and returns the path to run. `text_at` is where the
      # text is now, which for a repeated result may be elsewhere than the script.
      #: (String, String) -> String
      def place_script(origin, text_at)
        target = homes.copy_of(Tree.resolve(origin))
        return text_at unless target

        is_there = text_at == origin || (File.file?(target) && FileUtils.identical?(text_at, target))
        Tree.copy(text_at, target) unless is_there
        target
      end

      private

      # Where git ignores the benchmark itself, the ignored files that it names beside it are no build products.
      #: (Furnishing) -> Array[String]
      def benchmarks_own(tree)
        is_ignored = tree.checkout.working&.local_files&.include?(benchmark.file&.then { |file| tree.name_of(file) })
        helpers = is_ignored ? benchmark.needed.grep(FileKinds::RUBY).filter_map { |file| tree.name_of(file) } : [] #: Array[String]
        tree.common.keys + helpers
      end

      # The copy of the user's working folder. From outside the project, it is the project's top.
      #: () -> String
      def choose_start
        main = checkouts.first
        return Dir.pwd unless main

        here = homes.copy_of(File.realpath(Dir.pwd))
        return main.folder unless here && Tree.holds?(app&.folder || main.root, here)

        FileUtils.mkdir_p(here)
        here
      end

      # What the benchmark names by a relative path must be found from where the side starts.
      #: () -> void
      def bring_surroundings
        here = File.realpath(Dir.pwd)
        bases = { here => @start }
        file = benchmark.file
        homes.copy_of(File.dirname(file))&.then { |copy| bases[File.dirname(file)] = copy } if file
        paths = benchmark.outside.reject { |path| File.exist?(File.join(path, ".git")) }
        paths += benchmark.inside unless homes.hold?(here)
        bases.each do |base, copy|
          paths.reject { |path| Tree.holds?(path, base) }.sort_by(&:size).each do |path|
            place = File.absolute_path(Pathname.new(path).relative_path_from(base), copy)
            @links.lead(place, path, path) if free?(place)
          end
        end
      end

      #: (String) -> bool
      def free?(place)
        scratch.holds?(place) && !Tree.taken?(place) && Tree.resolve(File.dirname(place)) == File.dirname(place)
      end
    end
  end
end
