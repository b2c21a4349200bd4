# frozen_string_literal: true

require "etc"
require_relative "slice_sizes"
require_relative "slice_sizing"

module Rubylab
  module Run
    module Meters
      # Sizes each variant's warm-up and slices from its pilot. docs/method.md gives the reasons.
      class SlicePlan
        # @rbs @settings: Definition::Settings
        # @rbs @budget: Float
        # @rbs @figures: Hash[String, CallFigures]

        # The least that one process is planned to be measured for, and the least that it gets when time runs short.
        MEASURE_SECONDS = 0.04
        MIN_MEASURE_SECONDS = 0.03
        # Without interleaving, only more time averages out the machine's changes of speed.
        WHOLE_SCHEDULE_FACTOR = 4
        MIN_TURNS = 2
        WARMUP_SECONDS = 0.004
        # MJIT runs a C compiler, and JRuby and TruffleRuby compile in tiers over seconds.
        SLOW_JIT_WARMUP_SECONDS = 3.0
        # YJIT and ZJIT compile a method at its 30th call, and that holds for our loop too.
        JIT_SLICES = 36
        MAX_JIT_SHARE_OF_BUDGET = 0.05
        # Their orders must fit in a pipe.
        MAX_SETTLE_SLICES = 100
        # The random end of the warm-up can be at least one slice for each so many that it has.
        SETTLE_SLICES_PER_PHASE_SLICE = 5
        # The factors by which a pilot's figures can be off. Variants within them get the very same warm-up.
        PILOT_ERROR = 2.0
        PILOT_ERROR_FOR_CYCLE = 2.5
        # Ageing the heap, pinning, and stopping the processes.
        OVERHEAD_SECONDS = 0.02

        attr_reader :sizing #: SliceSizing

        #: (Array[Pilot], Definition::Settings, Float) -> void
        def initialize(pilots, settings, budget)
          @settings = settings
          @budget = budget
          @figures = pilots.to_h { |pilot| [pilot.variant, figures_of(pilot)] }
          sizes = SliceSizes.for(@figures.transform_values(&:call_ns))
          variants = pilots.to_h { |pilot| [pilot.variant, variant_sizing(pilot, sizes.fetch(pilot.variant))] }
          @sizing = SliceSizing.new(variants: variants, schedule: settings.whole? ? "whole" : "interleaved")
        end

        #: () -> Float
        def min_seconds = preparation_seconds + turn_seconds

        # The noise within a round and that between processes are about equal when a round measures for as long as it
        # prepared, and that is where the interval is narrowest.
        #: () -> Float
        def usual_seconds
          measure = MEASURE_SECONDS * @figures.size
          measure *= WHOLE_SCHEDULE_FACTOR if @settings.whole?
          preparation_seconds + [measure, preparation_seconds, turn_seconds * MIN_TURNS].max
        end

        private

        #: (Pilot) -> CallFigures
        def figures_of(pilot)
          pilot.figures #: CallFigures
        end

        #: () -> Float
        def turn_seconds = sizing.variants.values.sum(0.0, &:turn_seconds)

        # If one variant needs its pages touched, all get it: a pilot's bad luck must not set two variants apart.
        #: () -> Integer
        def prefault_ns = @figures.values.map(&:prefault_ns).max.to_i

        # Processes start and settle side by side, on as many cores as there are.
        #: () -> Float
        def preparation_seconds
          seconds = sizing.variants.map { |name, variant| start_and_settle_seconds(variant, @figures.fetch(name)) }
          cores = @settings.whole? ? 1 : Etc.nprocessors
          [seconds.max.to_f, seconds.sum(0.0) / cores].max + sizing.variants.values.sum(0.0, &:warmup_seconds)
        end

        #: (SliceSizing::Variant, CallFigures) -> Float
        def start_and_settle_seconds(variant, figures)
          calls = (variant.settle_slices + (variant.phase_slices / 2)) * variant.settle_calls
          later_calls = [calls - figures.settle_calls, 0].max
          settling_ns = calls.zero? ? 0.0 : (figures.call_ns * later_calls) + figures.settle_ns
          OVERHEAD_SECONDS + figures.start_seconds + ((settling_ns + prefault_ns) / 1e9)
        end

        # The largest figure of any variant that is within `factor` of this variant's own.
        #: (CallFigures, Float) { (CallFigures) -> number } -> Float
        def shared(figures, factor, &)
          own = yield(figures).to_f
          @figures.values.map(&).map(&:to_f).grep(own..(own * factor)).max.to_f
        end

        #: (Pilot, SliceSize) -> SliceSizing::Variant
        def variant_sizing(pilot, size)
          figures = figures_of(pilot)
          slow_jit = !pilot.launch.ruby.cruby? || %w[mjit rjit].include?(pilot.jit.to_s)
          settle_slices, settle_calls = settling(figures, pilot.jit)
          SliceSizing::Variant.new(
            size:, turn_seconds: (size.calls + size.lead_in) * figures.call_ns / 1e9, min_seconds: MIN_MEASURE_SECONDS,
            jit: pilot.jit, pin: !slow_jit, prefault: prefault_ns.positive?,
            settle_slices:, settle_calls:, phase_slices: phase_slices(figures, settle_slices, settle_calls),
            warmup_seconds: @settings.warmup || (slow_jit ? SLOW_JIT_WARMUP_SECONDS : WARMUP_SECONDS)
          )
        end

        # The number of slices, and the calls in each. A call that takes long is mostly its callees, which get hot
        # within it, so it is not repeated for a JIT.
        #: (CallFigures, String?) -> [Integer, Integer]
        def settling(figures, jit)
          call_ns = [shared(figures, PILOT_ERROR, &:call_ns), SliceSizes::MIN_CALL_NS].max
          calls = (SliceSizes::SLICE_NS / call_ns / 2).ceil
          needed = shared(figures, PILOT_ERROR, &:settle_calls)
          jit_fits = figures.call_ns * calls * JIT_SLICES < @budget * 1e9 * MAX_JIT_SHARE_OF_BUDGET
          min_slices = jit && jit_fits ? JIT_SLICES : 1
          slices = @settings.warmup ? 0 : (needed / calls).ceil.clamp(min_slices, MAX_SETTLE_SLICES)
          [slices, [calls, (needed / [slices, 1].max).ceil].max]
        end

        # Enough to span one cycle of the collector, unless that outlasts the measuring.
        #: (CallFigures, Integer, Integer) -> Integer
        def phase_slices(figures, settle_slices, settle_calls)
          return 0 if settle_slices.zero?

          call_ns = [shared(figures, PILOT_ERROR_FOR_CYCLE, &:call_ns), SliceSizes::MIN_CALL_NS].max
          cycle_calls = [shared(figures, PILOT_ERROR, &:cycle_calls), MEASURE_SECONDS * 1e9 / call_ns].min
          (cycle_calls / settle_calls).round.clamp(settle_slices / SETTLE_SLICES_PER_PHASE_SLICE, MAX_SETTLE_SLICES)
        end
      end
    end
  end
end
