# frozen_string_literal: true

require_relative "../../../support/value"
require_relative "short_life_check"
require_relative "slice_schedule"
require_relative "steady_state"
require_relative "turns"

module Rubylab
  module Run
    module Meters
      # Decides how long each round of one benchmark warms up and measures. It sees only readings and a clock.
      class SliceRounds
        # @rbs @fixed_warmup: bool
        # @rbs @late_warmup_seconds: Float
        # @rbs @short_lives: ShortLifeCheck

        # The slices of each variant, where its warm-up ended, and what was still changing in those that never settled.
        class Outcome < Support::Value
          attr_reader :logs #: Hash[String, SliceLog]
          attr_reader :warmup_turns #: Integer
          attr_reader :unsettled #: Hash[String, Symbol]
        end

        # With a `fixed_warmup`, the user has said how long that is.
        #: (fixed_warmup: bool) -> void
        def initialize(fixed_warmup:)
          @fixed_warmup = fixed_warmup
          # The warm-up that the witness turned out to need, which a shorter round might not see.
          @late_warmup_seconds = 0.0
          @short_lives = ShortLifeCheck.new
        end

        #: (Array[_Worker], SliceSizing, Slot, _Clock) -> Outcome
        def run(workers, sizing, slot, clock)
          sizes = sizing.of(workers.map(&:variant))
          block_setup_ns = sizes.transform_values(&:block_setup_ns)
          turns = Turns.new(workers, block_setup_ns, slot.random, least_ns: sizing.least_slice_ns)
          schedule = SliceSchedule.new(turns, limits(sizes.values, slot.limit - clock.now), clock)
          state = schedule.run(slot.deadline)
          @late_warmup_seconds = schedule.seconds_until(state.counters_settled_turns) if slot.witness && state.reached?
          short_round = sizing.short_round unless slot.short
          early = schedule.counted_turns(short_round.turn_seconds) if short_round
          @short_lives.add(turns.logs, state, early:, witness: slot.witness) if early
          uncompiled = sizes.select { |_, size| size.jit && !schedule.jit_warmed? }.transform_values { :jit }
          Outcome.new(logs: turns.logs, warmup_turns: state.warmup_turns, unsettled: state.unsettled.merge(uncompiled))
        end

        # What a short round takes, if the plan has such a thing and all rounds so far would have agreed with it.
        #: (SliceSizing) -> Float?
        def short_round_seconds(sizing) = (sizing.short_round&.seconds if @short_lives.passed?)

        private

        #: (Array[SliceSizing::Variant], Float) -> SliceSchedule::Limits
        def limits(sizes, seconds_at_most)
          # Every process runs for as long as the one that needs the longest warm-up.
          planned_warmup = sizes.map(&:warmup_seconds).max.to_f * sizes.size
          measured = sizes.sum(0.0, &:min_seconds) #: Float
          # However short the time, a warm-up may take as long as the least that is measured after it.
          least = (planned_warmup + measured) / SteadyState::MAX_WARMUP_SHARE
          max_seconds = [seconds_at_most, least].max
          late_warmup = @fixed_warmup ? 0.0 : [@late_warmup_seconds, max_seconds * SteadyState::MAX_WARMUP_SHARE].min
          SliceSchedule::Limits.new(jit_calls: sizes.map(&:jit_calls).max.to_i, fixed_warmup: @fixed_warmup,
                                    min_warmup: [planned_warmup, late_warmup].max, max_seconds:,
                                    min_seconds: [measured, late_warmup].max)
        end
      end
    end
  end
end
