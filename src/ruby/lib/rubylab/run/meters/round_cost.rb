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

        #: (min_seconds: Float, usual_seconds: Float, nominal_seconds: Float, ?sizing: Support::Value?) -> void
        def initialize(min_seconds:, usual_seconds:, nominal_seconds:, sizing: nil)
          super()
          @min_seconds = min_seconds
          @usual_seconds = usual_seconds
          @nominal_seconds = nominal_seconds
          @sizing = sizing
          freeze
        end
      end
    end
  end
end
