# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    module Meters
      # A meter's estimate of one round of all variants, from which the number of rounds is fixed.
      class RoundCost < Support::Value
        attr_reader :min_seconds, :usual_seconds #: Float
        # The same on every machine. Shards go by it, since they must agree without speaking to each other.
        attr_reader :nominal_seconds #: Float
        # It is stored in the plan, and comes back to the meter with each round.
        attr_reader :sizing #: Support::Value?
        # How many rounds can run at once.
        attr_reader :lanes #: Integer
        # A round lasts for as long as it is given, or longer if it must. Such a meter can have a witness.
        attr_reader :elastic #: bool
        # Fewer would say nothing, so these are run whatever the budget.
        attr_reader :min_rounds #: Integer
        # Longer rounds are worth more than further ones, so no more are planned than those.
        attr_reader :few_and_long #: bool

        DEFAULTS = { sizing: nil, lanes: 1, elastic: false, min_rounds: 0, few_and_long: false }.freeze #: Hash[Symbol, untyped]
      end
    end
  end
end
