# frozen_string_literal: true

require_relative "../../support/clock"

module Rubylab
  module Run
    module Meters
      # Gives every round about as many turns, while keeping to the budget. All rounds weigh the same in the verdict, so
      # one that started slowly and got only what was left of its time would set the width of the whole interval.
      class Pace
        # @rbs @deadline: Float
        # @rbs @share: Float
        # @rbs @measured: Float
        # @rbs @turns: Integer
        # @rbs @clock: _Clock
        # @rbs @past_rounds: Integer
        # @rbs @past_turns: Integer
        # @rbs @past_overhead: Float
        # @rbs @past_measured: Float

        # How much longer than usual a round's turns may take, should the machine slow down.
        MAX_OVERRUN = 2

        # A pace for each set of variants, since another set would start and take turns at another speed.
        #: () -> Hash[Array[String], Pace]
        def self.by_variants = Hash.new { |paces, names| paces[names] = new }

        #: (?_Clock) -> void
        def initialize(clock = Support::Clock)
          @clock = clock
          @past_rounds = 0
          @past_turns = 0
          @past_overhead = 0.0
          @past_measured = 0.0
        end

        # Runs the block, which prepares a round, calls `take_turns` and cleans up, and learns from how long that took.
        #: [Outcome] (Float) { () -> Outcome } -> Outcome
        def round(deadline)
          start = @clock.now
          @deadline = deadline
          @share = deadline - start
          @turns = 0
          outcome = yield
          remember(@clock.now - start) if @turns.positive?
          outcome
        end

        # Yields once for each turn, for `min_seconds` in any case.
        #: (Float) { () -> void } -> void
        def take_turns(min_seconds)
          start = @clock.now
          wanted, seconds = allowance(min_seconds)
          loop do
            yield
            @turns += 1
            @measured = @clock.now - start
            # The turn that ends nearest to the limit is the last.
            break if @turns == wanted || @measured + (@measured / @turns / 2) >= seconds
          end
        end

        private

        #: (Float) -> void
        def remember(round_seconds)
          @past_rounds += 1
          @past_turns += @turns
          @past_overhead += round_seconds - @measured
          @past_measured += @measured
        end

        # The turns that should fit, and the seconds after which to stop anyhow. The first round has only its deadline.
        #: (Float) -> [Integer?, Float]
        def allowance(min_seconds)
          return [nil, [@deadline - @clock.now, min_seconds].max] if @past_rounds.zero?

          seconds = [@share - (@past_overhead / @past_rounds), min_seconds].max
          turns = (seconds * @past_turns / @past_measured).round
          [[turns, 1].max, seconds * MAX_OVERRUN]
        end
      end
    end
  end
end
