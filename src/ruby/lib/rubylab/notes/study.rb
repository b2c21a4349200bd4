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
        reference = excerpts.keys.fetch(0)
        note = Note.remark(:different_value, "returns another value than #{reference.inspect}. #{advice}.",
                           "returns another value than #{side_by_side(excerpts, offset)}", reference:, offset:)
        strict ? note.as_invalid : note.as_caution("the variants return different values")
      end

      # With `size_factor`, its data is so many times as large as the reference's.
      #: (excerpts: Hash[String, String], offset: Integer?, size_factor: Float?) -> Note
      def self.different_input(excerpts:, offset:, size_factor:)
        reference = excerpts.keys.fetch(0)
        message = "got other data from the setup than #{reference.inspect}. Build the data from `seed` alone."
        if size_factor
          message = "got #{format("%.3g", size_factor)} times as much data from the setup as #{reference.inspect}. " \
                    "Build it from `seed` alone, or in the variant's own `setup:` if it is meant to differ."
        end
        detail = "got other data from the setup than #{side_by_side(excerpts, offset)}"
        note = Note.remark(:different_input, message, detail, reference:, offset:, size_factor:)
        size_factor ? note.as_invalid : note
      end

      #: () -> Note
      def self.seeds_ignored
        message = "Every seed gave the same data and the same result, so the seeds test nothing; build the input " \
                  "from `seed`."
        Note.remark(:seeds_ignored, message)
      end

      #: (other: String) -> Note
      def self.identical_variants(other:)
        message = "is the same as variant #{other.inspect} in every way; if that is not meant, check its options"
        Note.remark(:identical_variants, message, other:)
      end

      # A server's `address` has its host's name, which is not published.
      #: (address: String) -> Note
      def self.shared_database(address:)
        database = address.sub(%r{(?<=://)[^/]*}, "")
        message = "The variants share the database #{database}, so whatever one writes is there for the other, and " \
                  "stays. Give each variant its own DATABASE_URL."
        Note.remark(:shared_database, message, database:)
            .as_caution("the variants share a database, so what one writes can change the other's time")
      end

      # `seconds` includes the pilots and every setup.
      #: (seconds: Float, budget: Float) -> Note
      def self.over_budget(seconds:, budget:)
        message = "With its setups and pilots, even the fewest rounds need about #{format("%.1f", seconds)} s, more " \
                  "than the budget of #{format("%g", budget)} s. Raise --budget for a narrower answer."
        Note.remark(:over_budget, message, seconds:, budget:)
      end

      #: (max_time: Float) -> Note
      def self.out_of_time(max_time:)
        message = "The run reached its limit of #{format("%g", max_time)} s before the answer was as sure as was " \
                  "asked for; raise --max-time."
        Note.remark(:out_of_time, message, max_time:)
            .as_caution("the time ran out before the answer was as sure as was asked for")
      end

      # The `cost` is "call", "setup" or "memory", and its `limit` is in seconds or bytes.
      #: (parameter: String, size: Integer, variant: String, cost: String, limit: number) -> Note
      def self.too_large(parameter:, size:, variant:, cost:, limit:)
        seconds = "#{format("%.2g", limit)} s. Raise --budget to go further"
        reasons = { "call" => "a call of #{variant.inspect} takes over #{seconds}",
                    "setup" => "the setup takes over #{seconds}",
                    "memory" => "a process takes over #{(limit / 1e6).round} MB. Give larger ones as `params:`" }
        message = "The climb through the sizes ended at #{parameter}=#{size}, where #{reasons.fetch(cost)}."
        Note.remark(:sizes_left_out, message, parameter:, size:, variant:, cost:, limit:, case: "too_large")
      end

      #: (parameter: String, size: Integer, variant: String, cause: Note) -> Note
      def self.fails_from_size(parameter:, size:, variant:, cause:)
        message = "The sizes stop at #{parameter}=#{size}, where #{cause.about(variant)}"
        Note.remark(:sizes_left_out, message, parameter:, size:, variant:, cause: cause.to_h, case: "fails_from_size")
      end

      #: () -> Note
      def self.no_pinning
        message = "This system cannot hold a process to one core (that needs Linux and taskset), so expect wider " \
                  "intervals."
        Note.remark(:no_pinning, message)
      end

      #: (Hash[String, String], Integer?) -> String
      def self.side_by_side(excerpts, offset)
        width = excerpts.keys.map(&:size).max.to_i
        lines = excerpts.map { |variant, text| "\n  #{variant.ljust(width)}  #{text}" }
        "#{excerpts.keys.first.inspect}#{", from byte #{offset}" if offset}:#{lines.join}"
      end
      private_class_method :side_by_side
    end
  end
end
