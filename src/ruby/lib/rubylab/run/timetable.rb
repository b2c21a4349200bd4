# frozen_string_literal: true

require_relative "../support/clock"
require_relative "meters/slot"
require_relative "planner"

module Rubylab
  module Run
    # Hands out one trial's rounds to its lanes. Each round gets an equal share of the time that is left, so a slow
    # start does not overrun the budget.
    class Timetable
      # @rbs @plan: Records::Plan
      # @rbs @pending: Array[Integer]
      # @rbs @settings: Definition::Settings
      # @rbs @random: Random
      # @rbs @clock: _Clock
      # @rbs @finish: Float
      # @rbs @grace: Float
      # @rbs @busy_until: Array[Float]
      # @rbs @started_at: Hash[Integer, Float]
      # @rbs @durations: Array[Float]

      # An elastic plan gives up a round that would get less than this share of the time that rounds have needed.
      MIN_SHARE_OF_USUAL = 0.75
      # It keeps this many in any case, or a sound number without a budget, and as many more as fill the lanes.
      MIN_KEPT_ROUNDS = 3
      # Rounds that need longer may overrun the planned time by this share of it, or by all of it without a budget.
      MAX_OVERRUN = 0.1

      # The rounds have so many `seconds`, and those that need longer may also use the `spare_seconds`.
      #: (Records::Plan, Array[Integer], Definition::Settings, Random, ?spare_seconds: Float, ?seconds: Float, ?clock: _Clock) -> void
      def initialize(plan, pending, settings, random, spare_seconds: 0.0,
                     seconds: plan.seconds_per_round * pending.size, clock: Support::Clock)
        @plan = plan
        @pending = pending.dup
        @settings = settings
        @random = random
        @clock = clock
        @finish = clock.now + seconds
        overrun = settings.may_double? ? 1.0 : MAX_OVERRUN
        @grace = (overrun * seconds) + spare_seconds
        @busy_until = Array.new(plan.lanes, 0.0)
        @started_at = {}
        @durations = []
      end

      #: () -> Float
      def seconds_left = [@finish - @clock.now, 0.0].max

      # The first of the rounds that were given up, if any.
      #: () -> Integer?
      def first_given_up = @pending.first

      # The next round's number and slot, or nil if the lane has no more to do.
      #: (Integer) -> [Integer, Meters::Slot]?
      def next_round(lane)
        now = @clock.now
        began = @started_at.delete(lane)
        @durations << (now - began) if began
        @busy_until[lane] = now
        return if @pending.empty? || out_of_time?

        deadline = now + share(now)
        limit = [now + longest_share, deadline].max
        number = @pending.fetch(0)
        @pending.shift
        witness = @plan.weight_of(number) > 1
        @busy_until[lane] = deadline
        @started_at[lane] = now unless witness
        random = Random.new(@random.rand(1 << 32))
        seed = @settings.seed_of(number)
        [number, Meters::Slot.new(seed:, random:, deadline:, limit:, lane:, witness:, short: @plan.short?(number))]
      end

      # Fills the time that is left with rounds of so many `seconds`, once. Returns the new plan, if it has more rounds.
      #: (Float) -> Records::Plan?
      def shorten(seconds)
        seeds = @settings.seeds.size
        fitting = (free_seconds(@clock.now) / seconds).floor
        more = [fitting - @pending.size, Planner::MAX_ROUNDS - @plan.rounds].min.to_i.div(seeds) * seeds
        return unless @plan.elastic && more.positive? && !@plan.short_from

        @pending.concat(Array.new(more) { |offset| @plan.rounds + offset })
        # What the longer rounds took says nothing of those to come.
        @started_at.clear
        @durations.clear
        @plan = @plan.in_rounds(@plan.rounds + more).with(short_from: @pending.first)
      end

      private

      #: (Float) -> Float
      def share(now)
        weights = @pending.map { |number| @plan.weight_of(number) }
        all = weights.sum(0.0) #: Float
        [free_seconds(now) * weights.fetch(0) / all, seconds_left].min
      end

      # Of all lanes together.
      #: (Float) -> Float
      def free_seconds(now) = @busy_until.sum(0.0) { |time| [@finish - [time, now].max, 0.0].max }

      # What is left once the rounds that cannot be given up have had as much.
      #: () -> Float
      def longest_share
        seeds = @settings.seeds.size
        last_kept = [kept_rounds, (@pending.fetch(0).div(seeds) + 1) * seeds].max
        to_come = @plan.elastic ? @pending.count { |number| number < last_kept } : @pending.size
        (seconds_left + @grace) / to_come.fdiv(@plan.lanes).ceil
      end

      #: () -> Integer
      def kept_rounds
        least = @settings.may_double? ? Planner::SOUND_ROUNDS : MIN_KEPT_ROUNDS
        [least.fdiv(@plan.lanes).ceil * @plan.lanes, 2 * @settings.seeds.size].max
      end

      # Only between whole cycles of the seeds, so that each keeps the same number of rounds.
      #: () -> bool
      def out_of_time?
        number = @pending.fetch(0)
        seeds = @settings.seeds.size
        return false unless @plan.elastic && @durations.any? && (number % seeds).zero?
        return false if number < kept_rounds

        usual = @durations.sum(0.0) / @durations.size
        seconds_left < MIN_SHARE_OF_USUAL * usual * seeds.fdiv(@plan.lanes).ceil
      end
    end
  end
end
