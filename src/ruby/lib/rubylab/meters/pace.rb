# frozen_string_literal: true

require_relative "../clock"

module Rubylab
  module Meters
    # Gives every round about as many turns, while keeping to the budget. All rounds weigh the same in the verdict, so
    # one that started slowly and got only what was left of its time would set the width of the whole interval.
    class Pace
      # How much longer than usual a round's turns may take, should the machine slow down.
      PATIENCE = 2

      #: (?untyped) -> void
      def initialize(clock = Clock)
        @clock = clock
        @rounds = [] #: Array[[untyped, untyped, Integer]]
      end

      # Runs the block, which prepares a round, calls `take_turns` and cleans up, and learns from how long that took.
      #: (Float) { () -> untyped } -> untyped
      def round(deadline)
        start = @clock.now
        @deadline = deadline
        @share = deadline - start
        @turns = 0
        yield.tap { @rounds << [@clock.now - start - @measured, @measured, @turns] if @turns.positive? }
      end

      # Yields once for each turn, for `least_seconds` in any case.
      #: (untyped) { () -> void } -> void
      def take_turns(least_seconds)
        start = @clock.now
        wanted, seconds = allowance(least_seconds)
        loop do
          yield
          @turns += 1
          @measured = @clock.now - start
          # The turn that ends nearest to the limit is the last.
          break if @turns == wanted || @measured + (@measured / @turns / 2) >= seconds
        end
      end

      private

      # The turns that should fit, and the seconds after which to stop anyhow. The first round has only its deadline.
      #: (untyped) -> [Integer?, untyped]
      def allowance(least_seconds)
        return [nil, [@deadline - @clock.now, least_seconds].max] if @rounds.empty?

        overhead, measured, turns = @rounds.transpose.map(&:sum) #: untyped
        seconds = [@share - (overhead / @rounds.size), least_seconds].max
        [[(seconds * turns / measured).round, 1].max, PATIENCE * seconds]
      end

      # @rbs @deadline: Float
      # @rbs @share: untyped
      # @rbs @measured: untyped
      # @rbs @turns: Integer
    end
  end
end
