# frozen_string_literal: true

require_relative "../notes/study"
require_relative "excerpts"
require_relative "records/problem"

module Rubylab
  module Run
    # Whether the variants did the same work and got the same answer, judged from their pilots of one seed.
    class Agreement
      # @rbs @benchmark: Definition::Benchmarks::Base

      # Data of another size is other work. A path or a version's name may differ by a few bytes.
      MAX_SIZE_SHARE = 0.1
      MAX_STRAY_SIZE = 64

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
        return if pilot.output == reference.output || !@benchmark.compares_values?

        outputs = { reference.variant => reference.output.to_s, pilot.variant => pilot.output.to_s }
        excerpts, offset = Excerpts.of(outputs)
        strict = @benchmark.needs_equal_values?
        note = Notes::Study.different_value(excerpts:, offset:, strict:)
        Records::Problem.new(note, benchmark: @benchmark.name, variant: pilot.variant)
      end

      #: (Meters::Pilot, Meters::Pilot) -> Records::Problem?
      def input_problem(reference, pilot)
        return if pilot.input == reference.input || pilot.input.empty? || reference.input.empty?

        excerpts, offset = Excerpts.of({ reference.variant => reference.input, pilot.variant => pilot.input })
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
    end
  end
end
