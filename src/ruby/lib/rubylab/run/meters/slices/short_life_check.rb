# frozen_string_literal: true

module Rubylab
  module Run
    module Meters
      # Whether rounds would have given the same ratios if they had ended early. Most noise lies between processes, so
      # where they would, the time is better spent on more of them. It sees how a ratio moves within a round, and never
      # the ratio itself.
      class ShortLifeCheck
        # @rbs @shifts: Array[Hash[String, Float]]
        # @rbs @has_failed: bool
        # @rbs @witness_agrees: bool

        # How far an early end may move the witness's ratios, and those of all rounds on average, with its error.
        MAX_SHIFT_OF_WITNESS = 0.01
        MAX_MEAN_SHIFT = 0.005

        #: () -> void
        def initialize
          @shifts = []
          @has_failed = @witness_agrees = false
        end

        # With a short life, only the `early` turns of this round would have counted.
        #: (Hash[String, SliceLog], SteadyState, early: Range[Integer], witness: bool) -> void
        def add(logs, state, early:, witness:)
          whole = (state.warmup_turns..) #: Range[Integer?]
          factors = logs.transform_values { |log| log.ns_per_call(early) / log.ns_per_call(whole) }
          is_known = state.reached? && factors.values.all? { |factor| factor.finite? && factor.positive? }
          return @has_failed = true unless is_known

          shifts = factors.transform_values { |factor| Math.log(factor) }
          @shifts << shifts
          @witness_agrees = spread(shifts.values) <= MAX_SHIFT_OF_WITNESS if witness
        end

        #: () -> bool
        def passed?
          return false if @has_failed || !@witness_agrees

          # A variant that has failed since is in the earlier rounds only.
          variants = @shifts.map(&:keys).reduce(:&).to_a #: Array[String]
          means = variants.map { |variant| mean(@shifts.map { |round| round.fetch(variant) }) }
          error = Math.sqrt(mean(@shifts.map { |round| spread(round.values)**2 }) / @shifts.size)
          spread(means) + error <= MAX_MEAN_SHIFT
        end

        private

        #: (Array[Float]) -> Float
        def spread(shifts) = shifts.max.to_f - shifts.min.to_f

        #: (Array[Float]) -> Float
        def mean(values) = values.sum(0.0) / values.size
      end
    end
  end
end
