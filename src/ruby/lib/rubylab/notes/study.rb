# frozen_string_literal: true

require_relative "note"

module Rubylab
  module Notes
    # What is doubtful about a study as it was written, or about the machine that runs it.
    module Study
      # `excerpts` holds the text of each of the two variants, the reference first. `offset` is the byte at which they
      # differ, where the excerpts do not show their start.
      #: (excerpts: Hash[String, String], offset: Integer?, strict: bool) -> Note
      def self.different_value(excerpts:, offset:, strict:)
        advice = "Make sure that both do the same job"
        advice = "If both are right, set `check:` to what must agree, or to false" if strict
        message = "returns another value than #{side_by_side(excerpts, offset)}\n  #{advice}."
        Note.new(:different_value, message, **excerpt_fields(excerpts), offset:)
      end

      #: (excerpts: Hash[String, String], offset: Integer?) -> Note
      def self.different_input(excerpts:, offset:)
        message = "got other data from the setup than #{side_by_side(excerpts, offset)}\n  " \
                  "Build the data from `seed` alone."
        Note.new(:different_input, message, **excerpt_fields(excerpts), offset:)
      end

      #: () -> Note
      def self.seeds_ignored
        message = "Every seed gave the same data and the same result, so the seeds test nothing; build the input " \
                  "from `seed`."
        Note.new(:seeds_ignored, message)
      end

      #: (other: String) -> Note
      def self.identical_variants(other:)
        message = "is the same as variant #{other.inspect} in every way; if that is not meant, check its options"
        Note.new(:identical_variants, message, other:)
      end

      #: (database: String) -> Note
      def self.shared_database(database:)
        message = "The variants share the database #{database}, so whatever one writes is there for the other, and " \
                  "stays. Give each variant its own DATABASE_URL."
        Note.new(:shared_database, message, database:)
      end

      # `seconds` includes the pilots and every setup.
      #: (seconds: Float, budget: Float) -> Note
      def self.over_budget(seconds:, budget:)
        message = "With its setups and pilots, even the fewest rounds need about #{format("%.1f", seconds)} s, more " \
                  "than the budget of #{format("%g", budget)} s. Raise --budget for a narrower answer."
        Note.new(:over_budget, message, seconds:, budget:)
      end

      #: (max_time: Float) -> Note
      def self.out_of_time(max_time:)
        message = "The run reached its limit of #{format("%g", max_time)} s before the answer was as sure as was " \
                  "asked for; raise --max-time."
        Note.new(:out_of_time, message, max_time:)
      end

      #: () -> Note
      def self.no_pinning
        message = "This system cannot hold a process to one core (that needs Linux and taskset), so expect wider " \
                  "intervals."
        Note.new(:no_pinning, message)
      end

      #: (Hash[String, String]) -> Hash[Symbol, field]
      def self.excerpt_fields(excerpts)
        { reference: excerpts.keys.first, expected: excerpts.values.first, actual: excerpts.values.last }
      end

      #: (Hash[String, String], Integer?) -> String
      def self.side_by_side(excerpts, offset)
        width = excerpts.keys.map(&:size).max.to_i
        lines = excerpts.map { |variant, text| "\n  #{variant.ljust(width)}  #{text}" }
        "#{excerpts.keys.first.inspect}#{", from byte #{offset}" if offset}:#{lines.join}"
      end
      private_class_method :excerpt_fields, :side_by_side
    end
  end
end
