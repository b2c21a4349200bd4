# frozen_string_literal: true

require_relative "records/plan"

module Rubylab
  module Run
    # From what one round costs to the number of rounds. It sees costs only, and never a result.
    class Planner
      # @rbs @cost: Meters::RoundCost
      # @rbs @settings: Definition::Settings
      # @rbs @budget: Float
      # @rbs @seconds: Float

      MIN_ROUNDS_PER_SEED = 2
      # With fewer rounds Student's t is too wide to decide anything, so a warm-up is cut short to make room for these.
      MIN_USEFUL_ROUNDS = 4
      # Where the user has set no budget, there is time for these: a witness, and enough others to hold it against.
      SOUND_ROUNDS = 6
      MAX_ROUNDS = 1000
      MIN_ROUND_SECONDS = 0.001
      # The witness gets this share of all lanes' time, if that leaves room for enough others and makes it longer.
      WITNESS_SHARE = 0.22
      MIN_WITNESS_WEIGHT = 2.0
      MIN_ROUNDS_WITH_WITNESS = 5

      # `seconds` is what the pilots have left of the `budget`. The `spare_seconds` are used only to give the wanted
      # rounds their usual length.
      #: (Meters::RoundCost, Definition::Settings, budget: Float, seconds: Float, ?spare_seconds: Float) -> void
      def initialize(cost, settings, budget:, seconds:, spare_seconds: 0.0)
        @cost = cost
        @settings = settings
        @budget = budget
        @seconds = seconds_for(wanted_rounds).clamp(seconds, seconds + spare_seconds).to_f
      end

      #: (String, Array[String]) -> Records::Plan
      def plan(benchmark, variants)
        rounds = @settings.rounds || rounds_that_fit
        lanes = [@cost.lanes, rounds].min
        seconds = [@seconds, rounds.fdiv(lanes).ceil * @cost.min_seconds].max
        elastic = @cost.elastic && !@settings.rounds && !@settings.sharded?
        Records::Plan.new(benchmark:, variants:, rounds:, seconds_per_round: seconds / rounds, lanes:, elastic:,
                          witness_weight: witness_weight(rounds), sizing: @cost.sizing)
      end

      private

      #: () -> Integer
      def wanted_rounds
        return @settings.rounds || fewest_rounds if @cost.few_and_long
        return MIN_USEFUL_ROUNDS unless @settings.open_budget?

        seeds = @settings.seeds.size
        @settings.rounds || ([SOUND_ROUNDS.fdiv(seeds).ceil, MIN_ROUNDS_PER_SEED].max * seeds)
      end

      #: (Integer) -> Float
      def seconds_for(rounds) = ((rounds - 1 + witness_weight(rounds)) / @cost.lanes).ceil * @cost.usual_seconds

      # Every seed gets the same number.
      #: () -> Integer
      def rounds_that_fit
        return fewest_rounds if @cost.few_and_long

        fitting = @seconds * @cost.lanes / [@cost.usual_seconds, MIN_ROUND_SECONDS].max
        with_witness = (fitting * (1 - WITNESS_SHARE)) + 1
        fitting = with_witness if witness_weight(with_witness.floor) > 1
        fitting = [fitting, useful_rounds].max if @cost.elastic
        fitting = @budget / @cost.nominal_seconds if @settings.sharded?
        seeds = @settings.seeds.size
        [[fitting.round(6).floor, MAX_ROUNDS].min.div(seeds) * seeds, fewest_rounds].max
      end

      #: () -> Integer
      def fewest_rounds
        seeds = @settings.seeds.size
        [MIN_ROUNDS_PER_SEED, @cost.min_rounds.fdiv(seeds).ceil].max * seeds
      end

      #: () -> Float
      def useful_rounds
        shortest_in_a_lane = (@seconds / [@cost.min_seconds, MIN_ROUND_SECONDS].max).round(6).floor
        [shortest_in_a_lane * @cost.lanes, MIN_USEFUL_ROUNDS].min.to_f
      end

      #: (Integer) -> Float
      def witness_weight(rounds)
        return 1.0 unless @cost.elastic && rounds >= MIN_ROUNDS_WITH_WITNESS

        [WITNESS_SHARE * (rounds - 1) / (1 - WITNESS_SHARE), MIN_WITNESS_WEIGHT].max.round(2).to_f
      end
    end
  end
end
