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
        # The first of the short rounds, if the witness has allowed them.
        attr_reader :short_from #: Integer?
        # After these rounds comes look number `look` at the verdict, of at most `planned_looks`.
        attr_reader :look, :planned_looks #: Integer
        # What the meter needs for a round, in a class of that meter's own.
        attr_reader :sizing #: Support::Value?

        DEFAULTS = { rounds: 0, seconds_per_round: 0.0, lanes: 1, witness_weight: 1.0, elastic: false, short_from: nil, look: 1, planned_looks: 1, sizing: nil }.freeze #: Hash[Symbol, untyped]

        #: (Integer) -> Float
        def weight_of(round) = round.zero? ? witness_weight : 1.0

        #: (Integer) -> bool
        def short?(round) = short_from&.then { |first| round >= first } || false

        # The same time, in another number of rounds.
        #: (Integer) -> Plan
        def in_rounds(count) = with(rounds: count, seconds_per_round: seconds_per_round * rounds / count)

        #: () -> json_object
        def to_h
          { type: "plan", benchmark:, variants:, rounds:, seconds_per_round:, lanes:, witness_weight:, elastic:,
            short_from:, look:, planned_looks:, **sizing.to_h }
        end
      end
    end
  end
end
