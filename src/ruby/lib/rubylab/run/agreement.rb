# frozen_string_literal: true

require_relative "../notes/study"
require_relative "../text"
require_relative "records/problem"

module Rubylab
  module Run
    # Whether the variants did the same work and got the same answer, judged from their pilots of one seed.
    class Agreement
      # @rbs @benchmark: Definition::Benchmarks::Base

      # Data of another size is other work. A path or a version's name may differ by a few bytes.
      MAX_SIZE_SHARE = 0.1
      MAX_STRAY_SIZE = 64
      CONTEXT_BYTES = 40
      # A byte that is no text is shown as \xNN.
      CHARACTERS_PER_RAW_BYTE = 4

      #: (Definition::Benchmarks::Base) -> void
      def initialize(benchmark)
        @benchmark = benchmark
      end

      # Each variant is held against the first.
      #: (Array[Meters::Pilot]) -> Array[Records::Problem]
      def problems(pilots)
        reference, *others = pilots
        return [] unless reference

        others.filter_map { |pilot| problem(reference, pilot) } + database_problems(pilots)
      end

      private

      #: (Meters::Pilot, Meters::Pilot) -> Records::Problem?
      def problem(reference, pilot)
        found = [value_problem(reference, pilot), input_problem(reference, pilot)].compact
        found.find(&:invalid?) || found.first
      end

      #: (Array[Meters::Pilot]) -> Array[Records::Problem]
      def database_problems(pilots)
        users = pilots.flat_map { |pilot| pilot.proof&.databases.to_a }.tally
        users.select { |_, count| count > 1 }.map do |database, _|
          Records::Problem.new(Notes::Study.shared_database(address: database), benchmark: @benchmark.name)
        end
      end

      #: (Meters::Pilot, Meters::Pilot) -> Records::Problem?
      def value_problem(reference, pilot)
        return if pilot.output == reference.output

        outputs = { reference.variant => reference.output.to_s, pilot.variant => pilot.output.to_s }
        excerpts, offset = difference(outputs)
        strict = @benchmark.needs_equal_values?
        note = Notes::Study.different_value(excerpts:, offset:, strict:)
        Records::Problem.new(note, benchmark: @benchmark.name, variant: pilot.variant)
      end

      #: (Meters::Pilot, Meters::Pilot) -> Records::Problem?
      def input_problem(reference, pilot)
        return if pilot.input == reference.input || pilot.input.empty? || reference.input.empty?

        excerpts, offset = difference({ reference.variant => reference.input, pilot.variant => pilot.input })
        size_factor = size_factor(reference.input_size, pilot.input_size)
        note = Notes::Study.different_input(excerpts:, offset:, size_factor:)
        Records::Problem.new(note, benchmark: @benchmark.name, variant: pilot.variant)
      end

      # Nil unless the amounts differ by enough to decide the comparison.
      #: (Integer, Integer) -> Float?
      def size_factor(expected, actual)
        smaller, larger = [expected, actual].minmax #: [Integer, Integer]
        actual.fdiv([expected, 1].max) if larger - smaller > [MAX_SIZE_SHARE * smaller, MAX_STRAY_SIZE].max.to_f
      end

      # Both texts round their first difference, and its place if that is not near their start.
      #: (Hash[String, String]) -> [Hash[String, String], Integer?]
      def difference(given)
        texts = given.transform_values { |text| Text.bytes_without_secrets(text) }
        expected = texts.values.fetch(0).b
        actual = texts.values.fetch(1).b
        differs_within = ->(size) { expected.byteslice(0, size) != actual.byteslice(0, size) } #: ^(Integer) -> bool
        at = (0..expected.bytesize).bsearch { |index| differs_within.call(index + 1) } || 0
        [texts.transform_values { |text| excerpt(text.b, at) }, at > CONTEXT_BYTES ? at : nil]
      end

      #: (String, Integer) -> String
      def excerpt(bytes, at)
        is_text = bytes.dup.force_encoding(Encoding::UTF_8).valid_encoding?
        context = is_text ? CONTEXT_BYTES : CONTEXT_BYTES / CHARACTERS_PER_RAW_BYTE
        from = [at - context, 0].max
        length = 2 * context
        part = Text.printable(bytes.byteslice(from, length)).gsub("\n") { "\\n" }
        "#{"..." if from.positive?}#{part}#{"..." if from + length < bytes.bytesize}"
      end
    end
  end
end
