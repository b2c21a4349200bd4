# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    module Records
      # How a benchmark is to be measured. It is fixed before the first round, and never changes.
      class Plan < Support::Value
        attr_reader :benchmark #: String
        # All that were to take part, also those that failed their pilot.
        attr_reader :variants #: Array[String]
        attr_reader :rounds #: Integer
        attr_reader :seconds_per_round #: Float
        # What the meter needs for a round, in a class of that meter's own.
        attr_reader :sizing #: Support::Value?

        #: (benchmark: String, variants: Array[String], ?rounds: Integer, ?seconds_per_round: Float,
        #   ?sizing: Support::Value?) -> void
        def initialize(benchmark:, variants:, rounds: 0, seconds_per_round: 0.0, sizing: nil)
          super()
          @benchmark = benchmark
          @variants = variants
          @rounds = rounds
          @seconds_per_round = seconds_per_round
          @sizing = sizing
          freeze
        end

        #: () -> json_object
        def to_h = { type: "plan", benchmark:, takers: variants, rounds:, seconds_per_round:, **sizing.to_h }
      end
    end
  end
end
