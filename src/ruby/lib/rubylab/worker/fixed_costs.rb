# frozen_string_literal: true

module Rubylab
  module Worker
    # What a slice costs apart from the code's own calls.
    class FixedCosts
      # @rbs @stopwatch: Stopwatch

      TRIES = 3
      LONG_ENOUGH_NS = 1_000_000
      # The empty loop has no setup to outweigh, only the reading of the clocks.
      LONG_ENOUGH_FOR_FLOOR_NS = 200_000
      MAX_CALLS = 1 << 24
      GROWTH = 4
      # A block that takes this long for one pass is not run again and again to find out why.
      MAX_PROBE_NS = 1_000_000_000

      #: (Stopwatch) -> void
      def initialize(stopwatch)
        @stopwatch = stopwatch
      end

      # One pass of the empty loop, once a JIT has compiled it as it will the real one.
      #: (call_loop, Integer) -> Float
      def floor_ns(empty_loop, jit_calls)
        (jit_calls + 1).times { empty_loop.call(1) }
        calls = calls_that_take(empty_loop, LONG_ENOUGH_FOR_FLOOR_NS)
        best(empty_loop, calls).fdiv(calls)
      end

      # What a block that does its own looping spends before or after its loop. Zero if that is lost in the noise.
      #: (call_loop) -> Float
      def block_setup_ns(work)
        return 0.0 if slice(work, 1) > MAX_PROBE_NS

        one = best(work, 1)
        calls = calls_that_take(work, (TRIES * one) + LONG_ENOUGH_NS)
        per_call = (best(work, calls) - one).fdiv(calls - 1)
        one - per_call > per_call / 2 ? one - per_call : 0.0
      end

      private

      #: (call_loop, Integer) -> Integer
      def slice(work, calls)
        @stopwatch.slice(work, 0, calls)
      end

      #: (call_loop, Integer) -> Integer
      def calls_that_take(work, nanoseconds)
        calls = GROWTH
        # A clock that stands still gives nothing to wait for.
        calls *= GROWTH while calls < MAX_CALLS && slice(work, calls).between?(1, nanoseconds)
        calls
      end

      #: (call_loop, Integer) -> Integer
      def best(work, calls)
        Array.new(TRIES) { slice(work, calls) }.min.to_i
      end
    end
  end
end
