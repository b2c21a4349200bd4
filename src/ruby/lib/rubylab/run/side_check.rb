# frozen_string_literal: true

require "set"
require_relative "../notes/sides"
require_relative "../notes/treatment"
require_relative "../processes/failure_report"
require_relative "../processes/variant_failure"
require_relative "../text"
require_relative "../toolchain/sides/named_paths"
require_relative "../toolchain/sources/file_kinds"
require_relative "../toolchain/sources/tree"
require_relative "file_use"

module Rubylab
  module Run
    # Whether a pilot ran its own side's code and kept to what is its own, judged from the files that it really used.
    class SideCheck
      # @rbs @launch: Toolchain::Launch
      # @rbs @side: Toolchain::Side

      NO_SOURCE = %r{\.(md|rdoc)\z|(\A|/)(docs?|tests?|specs?|\.github)/} #: Regexp
      NO_PRODUCT = %r{(\A|/)(config|storage)/|secret} #: Regexp

      attr_reader :use #: FileUse

      # Watches the processes that the block starts, and raises if they used or wrote what is not theirs. That is also
      # the likelier cause of any failure of their own. Returns the block's value, with what they used.
      #: [Outcome] (Toolchain::Launch) { () -> Outcome } -> [Outcome, FileUse]
      def self.around(launch)
        launch.watching do
          outcome = begin
            yield
          rescue Processes::VariantFailure
            new(launch).raise_faults
            raise
          end
          [outcome, new(launch).tap(&:raise_faults).use] #: [untyped, FileUse]
        end
      end

      #: (Toolchain::Launch, ?Toolchain::Footprint) -> void
      def initialize(launch, footprint = launch.protection.footprint)
        @launch = launch
        @side = launch.side
        @use = FileUse.new(launch, footprint)
      end

      #: () -> void
      def raise_faults
        faults = use.footprint.refusals.map { |kind, subject| refusal(kind, subject) }
        faults += @side.trees.flat_map { |tree| faults_of(tree) }
        raise Processes::VariantFailure.new(@launch.name, Notes::Treatment.wrong_treatment(faults:)) if faults.any?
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

      #: (Toolchain::Furnishing) -> Array[Notes::Note]
      def faults_of(tree)
        borrowed = (use.lent(tree) & @side.products.flat_map(&:borrowed)) | made_after_the_change(tree)
        pointers = use.among(tree, tree.checkout.pointers)
        [file_of_working_copy(tree)&.then { |file| Notes::Sides.file_of_working_copy(file:) },
         (Notes::Sides.borrowed_sources(files: borrowed) if borrowed.any?),
         (Notes::Sides.lfs_pointer(files: pointers) if pointers.any?),
         doubtful_file(tree)&.then { |file| Notes::Sides.whose_file(file:) }].compact
      end

      # Ignored data that the project reads, and that is newer than changed sources of which none was used. All that
      # points to a product of those sources, made by a script that we know nothing of.
      #: (Toolchain::Furnishing) -> Array[String]
      def made_after_the_change(tree)
        return [] if use.among(tree, @launch.changed_files).any?

        sources = @launch.changed_files.grep_v(NO_SOURCE).map { |name| tree.original(name) }
        changed_at = sources.select { |file| File.file?(file) }.map { |file| File.mtime(file) }.min
        use.lent(tree).grep_v(NO_PRODUCT).select do |name|
          file = tree.original(name)
          next false if Toolchain::FileKinds.local?(name, file) || @side.benchmark.names?(file)

          changed_at && File.file?(file) && File.mtime(file) >= changed_at
        end
      end

      # Data that is the same on every side may be read from there. Code may not, since it leads on to other files.
      #: (Toolchain::Furnishing) -> String?
      def file_of_working_copy(tree)
        changed = @launch.changed_files.to_set
        use.footprint.read.find do |file|
          name = tree.name_of(file) if @side.homes.hold?(file)
          name && (use.loaded?(file) || changed.include?(name) || Toolchain::FileKinds.compiled?(file))
        end
      end

      # One that we left to the side although it may be a helper, or laid over it although the project uses it too.
      #: (Toolchain::Furnishing) -> String?
      def doubtful_file(tree)
        declared = @side.benchmark.declared.map { |file| tree.name_of(file) }
        laid = use.among(tree, @launch.laid_over_files - declared)
        left = use.among(tree, @launch.changed_files).select { |name| doubtful?(tree, name) }
        return if left.empty? && laid.empty?

        projects = named_by_project(tree)
        name = (left - projects).first || (laid & projects).first
        name && Processes::FailureReport.shorten(tree.original(name))
      end

      #: (Toolchain::Furnishing, String) -> bool
      def doubtful?(tree, name) = @side.benchmark.doubtful?(tree.original(name))

      # The files that the project's own loaded code names.
      #: (Toolchain::Furnishing) -> Array[String]
      def named_by_project(tree)
        loaded = tree.digests.keys.select { |name| use.loaded?(tree.path(name)) && !doubtful?(tree, name) }
        # A gemspec lists every file.
        loaded.grep_v(/\.gemspec\z/).flat_map do |name|
          literals = Toolchain::NamedPaths.literals(Text.utf8(File.binread(tree.path(name))))
          bases = [File.dirname(tree.path(name)), tree.checkout.folder]
          found = Toolchain::NamedPaths.new(literals, bases) { |path| Toolchain::Tree.holds?(tree.checkout.root, path) }
          (found.files + found.groups.grep(/\.rb\z/)).filter_map { |path| tree.name_of(path) }
        end
      end
    end
  end
end
