# frozen_string_literal: true

require "set"
require_relative "../notes/sides"
require_relative "../notes/treatment"
require_relative "../processes/failure_report"
require_relative "../processes/variant_failure"
require_relative "../text"
require_relative "../toolchain/cache"
require_relative "../toolchain/sides/named_paths"
require_relative "../toolchain/sources/file_kinds"
require_relative "../toolchain/sources/repository"
require_relative "../toolchain/sources/tree"
require_relative "inputs"
require_relative "records/reach"

module Rubylab
  module Run
    # Holds the files that a pilot really used, by whatever route, against those that differ between the sides.
    class SideCheck
      # @rbs @launch: Toolchain::Launch
      # @rbs @side: Toolchain::Side
      # @rbs @footprint: Toolchain::Footprint
      # @rbs @code: Set[String]
      # @rbs @read: Set[String]
      # @rbs @built_in: Set[String]

      # Watches the processes that the block starts, and raises if they used or wrote what is not theirs. That is also
      # the likelier cause of any failure of their own. Returns the block's value, with the check.
      #: [Outcome] (Toolchain::Launch) { () -> Outcome } -> [Outcome, SideCheck]
      def self.around(launch)
        launch.watching do
          outcome = begin
            yield
          rescue Processes::VariantFailure
            new(launch).raise_faults
            raise
          end
          [outcome, new(launch).tap(&:raise_faults)] #: [untyped, SideCheck]
        end
      end

      #: (Toolchain::Launch) -> void
      def initialize(launch)
        @launch = launch
        @side = launch.side
        @footprint = launch.protection.footprint
        @code = @footprint.code.to_set
        @read = @footprint.read.to_set
        @built_in = built_in
      end

      #: () -> void
      def raise_faults
        faults = @footprint.refusals.map { |kind, subject| refusal(kind, subject) }
        faults += @side.trees.zip(@side.products).flat_map { |tree, products| faults_of(tree, products&.borrowed.to_a) }
        raise Processes::VariantFailure.new(@launch.name, Notes::Treatment.wrong_treatment(faults:)) if faults.any?
      end

      #: () -> Records::Reach
      def reach
        reached = @side.trees.flat_map { |tree| @launch.changed_files.map { |name| [name, use_of(tree.path(name))] } }
        inputs = Inputs.of(@launch, (@read + @built_in).to_a - @footprint.written - made_here)
        Records::Reach.new(reached: reached.to_h.compact, inputs:, writes: writes?)
      end

      #: () -> Array[Notes::Note]
      def warnings
        files = @side.trees.flat_map { |tree| (tree.laid_over - [named_file(tree)]) | lent_and_used(tree) }
        notes = files.empty? ? [] : [Notes::Sides.laid_over(files:)] #: Array[Notes::Note]
        notes + @side.checkouts.filter_map { |checkout| branch_note(checkout) }
      end

      private

      #: (String, String) -> Notes::Note
      def refusal(kind, subject)
        case kind
        when "file" then Notes::Sides.write_refused(file: Processes::FailureReport.shorten(Text.utf8(subject)))
        when "write" then Notes::Sides.store_read_only(store: subject)
        else Notes::Sides.store_unprotected(store: subject)
        end
      end

      # The files that went into a product which was used.
      #: () -> Set[String]
      def built_in
        @side.trees.zip(@side.products).flat_map do |tree, products|
          made = @launch.gems.compiled.select { |file, _| tree.name_of(file) }
          products&.sources&.each { |name, sources| made[tree.path(name)] ||= sources }
          used = made.keys.select { |file| @read.include?(file) }
          used.flat_map { |file| made.fetch(file) }.map { |name| tree.path(name) }
        end.to_set
      end

      #: (String) -> String?
      def use_of(file)
        return "loaded" if @code.include?(file)
        return "read" if @read.include?(file)

        "built in" if @built_in.include?(file)
      end

      #: (Toolchain::Furnishing, Array[String]) -> Array[Notes::Note]
      def faults_of(tree, borrowed)
        borrowed = borrowed.select { |name| use_of(tree.path(name)) && !@launch.gems.compiled.key?(tree.path(name)) }
        pointers = tree.checkout.pointers.select { |name| use_of(tree.path(name)) }
        [file_of_working_copy(tree)&.then { |file| Notes::Sides.file_of_working_copy(file:) },
         (Notes::Sides.borrowed_sources(files: borrowed) if borrowed.any?),
         (Notes::Sides.lfs_pointer(files: pointers) if pointers.any?),
         doubtful_file(tree)&.then { |file| Notes::Sides.whose_file(file:) }].compact
      end

      # Data that is the same on every side may be read from there. Code may not, since it leads on to other files.
      #: (Toolchain::Furnishing) -> String?
      def file_of_working_copy(tree)
        changed = @launch.changed_files.to_set
        @read.find do |file|
          next false unless @side.homes.hold?(file) && tree.name_of(file)

          @code.include?(file) || changed.include?(tree.name_of(file).to_s) || Toolchain::FileKinds.compiled?(file)
        end
      end

      # One that we left to the side although it may be a helper, or laid over it although the project uses it too.
      #: (Toolchain::Furnishing) -> String?
      def doubtful_file(tree)
        benchmark = @side.benchmark
        left = benchmark.doubtful.filter_map { |file| tree.name_of(file) } & @launch.changed_files
        laid = @launch.laid_over_files - benchmark.declared.map { |file| tree.name_of(file) } - [named_file(tree)]
        left, laid = [left - laid, laid].map { |names| names.select { |name| use_of(tree.path(name)) } }
        return if left.to_a.empty? && laid.to_a.empty?

        projects = named_by_project(tree)
        name = (left.to_a - projects).first || (laid.to_a & projects).first
        name && Processes::FailureReport.shorten(tree.checkout.original(tree.path(name)) || name)
      end

      # The files that the project's own loaded code names.
      #: (Toolchain::Furnishing) -> Array[String]
      def named_by_project(tree)
        helpers = @side.benchmark.doubtful.map { |file| tree.name_of(file) }
        loaded = (tree.digests.keys - helpers).map { |name| tree.path(name) }.select { |file| @code.include?(file) }
        # A gemspec lists every file.
        loaded.grep_v(/\.gemspec\z/).flat_map do |file|
          literals = Toolchain::NamedPaths.literals(Text.utf8(File.binread(file)))
          bases = [File.dirname(file), tree.checkout.folder]
          found = Toolchain::NamedPaths.new(literals, bases) { |path| Toolchain::Tree.holds?(tree.checkout.root, path) }
          (found.files + found.groups.grep(/\.rb\z/)).filter_map { |path| tree.name_of(path) }
        end
      end

      #: (Toolchain::Furnishing) -> String?
      def named_file(tree) = @side.benchmark.file&.then { |file| tree.name_of(file) }

      #: (Toolchain::Furnishing) -> Array[String]
      def lent_and_used(tree)
        used = (tree.checkout.lent - [named_file(tree)]).select { |name| use_of(tree.path(name)) }
        used - made_here.map { |file| tree.name_of(file) }
      end

      #: () -> Array[String]
      def made_here = @side.products.flat_map(&:made) + @launch.gems.compiled.keys

      #: (Toolchain::Checkout) -> Notes::Note?
      def branch_note(checkout)
        commits = checkout.commits_behind
        branch = checkout.request.ref.to_s[Toolchain::Repository::FORK_POINT, 1].to_s
        Notes::Sides.branch_moved_on(branch:, commit: checkout.revision.commit.to_s, commits:) if commits.positive?
      end

      # Bundler takes locks in our cache, which are made for sharing.
      #: () -> bool
      def writes?
        cache = Toolchain::Tree.resolve(Toolchain::Cache.root)
        written = @footprint.written.reject { |file| file.start_with?("/dev/", "/proc/") }
        written.reject! { |file| Toolchain::Tree.holds?(cache, file) && !file.start_with?("#{cache}/copies/") }
        written.any? || @side.databases?
      end
    end
  end
end
