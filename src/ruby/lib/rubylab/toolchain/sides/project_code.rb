# frozen_string_literal: true

require_relative "../../errors"
require_relative "../../text"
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

      # The study's file has run once, on the working copy. If it used a file there that differs between the sides, then
      # whatever it has worked out for a benchmark may hold the very change that is to be measured.
      #: (Array[String]) -> void
      def check_definitions(changed_files)
        names = @sides.flat_map(&:trees).product(@study.files_used.to_a).map { |tree, path| tree.name_of(path) }
        changed = (changed_files & names).first
        return unless changed

        text = Text.utf8(File.binread(@study.file.to_s))
        benchmark = @study.benchmarks.find { |each| !each.spelled_out_in?(text) }
        return unless benchmark

        raise Error, "#{benchmark} was worked out by a file that uses the working copy's #{changed}, which differs " \
                     "between the sides. Use the project only in `setup:` and `code:`, which each side runs for itself"
      end

      #: (String) -> bool
      def named_in?(bytes) = @sides.any? { |side| side.homes.folders.any? { |folder| bytes.b.include?(folder.b) } }
    end
  end
end
