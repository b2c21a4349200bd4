# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    module Meters
      # What one round is given.
      class Slot < Support::Value
        attr_reader :seed #: Integer
        # For the order of the variants. It is this round's own.
        attr_reader :random #: Random
        # When the round should end, and when at the latest if it needs longer. Both are on Support::Clock.
        attr_reader :deadline, :limit #: Float
        # Rounds that run at the same time have different lanes, from zero up.
        attr_reader :lane #: Integer
        # The witness is a round that lasts several times as long as the others, to show what older processes do.
        attr_reader :witness #: bool
        # Whether it is one of the short rounds that can follow the witness.
        attr_reader :short #: bool

        DEFAULTS = { short: false }.freeze #: Hash[Symbol, untyped]

        # The same, with one of so many equal parts of the time that is left.
        #: (Float, Integer) -> Slot
        def part(now, parts) = with(deadline: now + ((deadline - now) / parts), limit: now + ((limit - now) / parts))
      end
    end
  end
end
