# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    module Records
      # How a benchmark is to be measured. A plan never changes, but a later one for the same benchmark replaces it.
      class Plan < Support::Value
        attr_reader :benchmark #: String
        # All that were to take part, also those that failed their pilot.
        attr_reader :variants #: Array[String]
        attr_reader :rounds #: Integer
        # The wall time of all rounds, divided by their number.
        attr_reader :seconds_per_round #: Float
        # How many rounds run at once.
        attr_reader :lanes #: Integer
        # How many times as long as the others round 0 lasts. With 1 there is no witness.
        attr_reader :witness_weight #: Float
        # Whether the last rounds may be given up when earlier ones have needed their time.
        attr_reader :elastic #: bool
        # After these rounds comes look number `look` at the verdict, of at most `planned_looks`.
        attr_reader :look, :planned_looks #: Integer
        # What the meter needs for a round, in a class of that meter's own.
        attr_reader :sizing #: Support::Value?

        #: (benchmark: String, variants: Array[String], ?rounds: Integer, ?seconds_per_round: Float, ?lanes: Integer,
        #   ?witness_weight: Float, ?elastic: bool, ?look: Integer, ?planned_looks: Integer,
        #   ?sizing: Support::Value?) -> void
        def initialize(benchmark:, variants:, rounds: 0, seconds_per_round: 0.0, lanes: 1, witness_weight: 1.0,
                       elastic: false, look: 1, planned_looks: 1, sizing: nil)
          super()
          @benchmark = benchmark
          @variants = variants
          @rounds = rounds
          @seconds_per_round = seconds_per_round
          @lanes = lanes
          @witness_weight = witness_weight
          @elastic = elastic
          @look = look
          @planned_looks = planned_looks
          @sizing = sizing
          freeze
        end

        #: (?rounds: Integer, ?seconds_per_round: Float, ?look: Integer, ?planned_looks: Integer) -> Plan
        def with(rounds: @rounds, seconds_per_round: @seconds_per_round, look: @look, planned_looks: @planned_looks)
          Plan.new(benchmark:, variants:, rounds:, seconds_per_round:, lanes:, witness_weight:, elastic:, look:,
                   planned_looks:, sizing:)
        end

        #: (Integer) -> Float
        def weight_of(round) = round.zero? ? witness_weight : 1.0

        #: () -> json_object
        def to_h
          { type: "plan", benchmark:, takers: variants, rounds:, seconds_per_round:, lanes:, witness_weight:, elastic:,
            look:, planned_looks:, **sizing.to_h }
        end
      end
    end
  end
end
