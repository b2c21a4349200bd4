# frozen_string_literal: true

require_relative "../sources/tree"

module Rubylab
  module Toolchain
    # Tells a benchmark of blocks which code in this process is the project's, and so must come from each side itself.
    class ProjectCode
      # @rbs @study: Definition::Study
      # @rbs @sides: Array[Side]

      #: (Definition::Study, Array[Side]) -> void
      def initialize(study, sides)
        @study = study
        requests = study.variants.map { |variant| %i[path git app ref].map { |option| variant[option] } }
        # Where all variants are the working copy, what this process has loaded is their own code.
        differ = requests.uniq.size > 1 || study.variants.any? { |variant| variant.git || variant.ref }
        @sides = differ ? sides.select { |side| side.checkouts.any? } : []
      end

      #: (String) -> bool
      def holds?(path)
        real = Tree.resolve(File.expand_path(path))
        @sides.any? { |side| side.homes.hold?(real) && !side.benchmark.common.include?(real) }
      end

      # The study's file, if each side can run it anew. `rubylab run` has loaded such a file, and watched it.
      #: () -> String?
      def replayable_file
        file = @study.file
        file if file && @study.files_used && @sides.any? && @sides.all? { |side| side.homes.hold?(file) }
      end

      # Whether the study's file has loaded or read anything of the project's.
      #: () -> bool
      def used? = @study.files_used.to_a.any? { |path| holds?(path) }

      #: (String) -> bool
      def named_in?(bytes) = @sides.any? { |side| side.homes.folders.any? { |folder| bytes.b.include?(folder.b) } }
    end
  end
end
