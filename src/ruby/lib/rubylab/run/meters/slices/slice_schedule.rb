# frozen_string_literal: true

require_relative "../../../support/value"
require_relative "steady_state"
require_relative "turns"

module Rubylab
  module Run
    module Meters
      # Keeps a round's workers taking turns until its deadline, and longer if they are not yet in their steady state.
      class SliceSchedule
        # @rbs @turns: Turns
        # @rbs @limits: Limits
        # @rbs @clock: _Clock
        # @rbs @start: Float
        # @rbs @earliest: Integer
        # @rbs @turn_ends: Array[Float]
        # @rbs @jit_warmed: bool

        # How long it may take. Times are in seconds for all workers together.
        class Limits < Support::Value
          # The warm-up has at least so many turns of one call, for the JIT, and lasts at least so long.
          attr_reader :jit_calls #: Integer
          attr_reader :min_warmup #: Float
          # The user has set the warm-up, so it ends there whatever the processes do.
          attr_reader :fixed_warmup #: bool
          attr_reader :min_seconds #: Float
          # Past this, it waits no longer for the steady state.
          attr_reader :max_seconds #: Float
        end

        # Each time that the steady state has not come, the round goes on to this multiple of its age.
        EXTENSION = 1.4
        # The method is compiled at that call, and the next two reach its other branches.
        CALLS_AFTER_THRESHOLD = 3
        # This bounds the size of a round's record, also where the code's clock stands still.
        MAX_TURNS = 4000
        # Slices need six turns to grow from one call to Turns::MAX_CALLS, so by then some have had their full length.
        TURNS_TO_FULL_SLICES = 10

        #: (Turns, Limits, _Clock) -> void
        def initialize(turns, limits, clock)
          @clock = clock
          @turns = turns
          @limits = limits
          @turn_ends = []
          @jit_warmed = true
        end

        #: (Float) -> SteadyState
        def run(deadline)
          @start = @clock.now
          @earliest = warm_up
          warmed_at = age
          run_until([deadline - @start, warmed_at + @limits.min_seconds].max)
          turn while starved?
          loop do
            state = SteadyState.new(@turns.logs, @earliest, fixed: @limits.fixed_warmup)
            return state if state.reached? || @limits.fixed_warmup || age >= @limits.max_seconds || full?

            run_until([age * EXTENSION, @limits.max_seconds].min)
          end
        end

        # False if the calls were too slow for the JIT to see enough of them.
        #: () -> bool
        def jit_warmed? = @jit_warmed

        # Seconds from the first turn to the end of so many turns.
        #: (Integer) -> Float
        def seconds_until(turns) = turns.zero? ? 0.0 : @turn_ends.fetch(turns - 1)

        # The turns that would have counted, had the round ended at that age.
        #: (Float) -> Range[Integer]
        def counted_turns(seconds)
          count = @turn_ends.count { |time| time <= seconds }.clamp(@earliest + 1, @turns.count)
          logs = @turns.logs.transform_values { |log| log.first(count) }
          SteadyState.new(logs, @earliest, fixed: false).warmup_turns...count
        end

        #: () -> Float
        def age = @clock.now - @start

        private

        #: () -> bool
        def full? = @turns.count >= MAX_TURNS

        # On a busy machine a very short round can pass in waiting, and leave a few cold calls to stand for the code.
        #: () -> bool
        def starved?
          own_seconds = @turns.logs.values.sum { |log| log.own_ns(@earliest..) } / 1e9
          own_seconds < @limits.min_seconds / 2 && @turns.count < @earliest + TURNS_TO_FULL_SLICES
        end

        # Returns the number of turns that cannot count. Unless the user says otherwise, the first call never does.
        #: () -> Integer
        def warm_up
          return 0 if @limits.fixed_warmup && @limits.min_warmup.zero?

          single_call
          warm_up_jit if @limits.jit_calls.positive? && !@limits.fixed_warmup
          turn while age < @limits.min_warmup && @turns.count < MAX_TURNS / 2
          @turns.count
        end

        #: () -> void
        def warm_up_jit
          wanted = @limits.jit_calls + CALLS_AFTER_THRESHOLD
          single_call while @turns.count < wanted && age < @limits.max_seconds / 2
          @jit_warmed = @turns.count >= wanted
        end

        # The turn that ends nearest to that age is the last.
        #: (Float) -> void
        def run_until(seconds)
          loop do
            before = age
            turn
            break if full? || age + ((age - before) / 2) >= seconds
          end
        end

        #: () -> void
        def single_call
          @turns.take_single_calls
          @turn_ends << age
        end

        #: () -> void
        def turn
          @turns.take
          @turn_ends << age
        end
      end
    end
  end
end
