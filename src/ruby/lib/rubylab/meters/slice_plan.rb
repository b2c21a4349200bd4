# frozen_string_literal: true

require "etc"
require_relative "slice_sizes"

module Rubylab
  module Meters
    # Sizes each variant's warm-up and slices from its pilot. docs/method.md gives the reasons.
    class SlicePlan
      # The least that one process is measured for.
      MEASURE_SECONDS = 0.04
      WARMUP_SECONDS = 0.004
      # MJIT runs a C compiler, and JRuby and TruffleRuby compile in tiers over seconds.
      SLOW_JIT_WARMUP_SECONDS = 3.0
      # YJIT and ZJIT compile a method at its 30th call, and that holds for our loop too.
      JIT_SLICES = 36
      # Their orders must fit in a pipe.
      MOST_SETTLE_SLICES = 100
      # Ageing the heap, pinning, and stopping the processes.
      OVERHEAD_SECONDS = 0.02

      attr_reader :variants #: Hash[String, untyped]

      #: (Array[Pilot], Settings, Float) -> void
      def initialize(pilots, settings, budget)
        @pilots = pilots
        @settings = settings
        @budget = budget
        sizes = SliceSizes.for(pilots.to_h { |pilot| [pilot.name, pilot.figures[:call_ns]] })
        @variants = pilots.to_h { |pilot| [pilot.name, slices(pilot, sizes.fetch(pilot.name)).merge(warmup(pilot))] }
      end

      #: () -> Float
      def least_seconds = preparation + total(:turn_seconds)

      # The noise within a round and that between processes are about equal when a round measures for as long as it
      # prepared, and that is where the interval is narrowest.
      #: () -> Float
      def usual_seconds
        measure = MEASURE_SECONDS * @pilots.size * (@settings.whole? ? 4 : 1)
        preparation + [measure, preparation, 2 * total(:turn_seconds)].max
      end

      private

      #: (Symbol) -> untyped
      def total(key) = variants.values.sum { |plan| plan[key] }

      # If one variant needs its pages touched, all get it: a pilot's bad luck must not set two variants apart.
      #: () -> untyped
      def prefault_ns = @pilots.map { |pilot| pilot.figures.fetch(:prefault_ns, 0) }.max

      # Processes start and settle side by side, on as many cores as there are.
      #: () -> untyped
      def preparation
        each = @pilots.map do |pilot|
          plan = variants[pilot.name]
          call_ns, settle_calls, settle_ns, start = pilot.figures.values_at(:call_ns, :settle_calls, :settle_ns,
                                                                            :start_seconds)
          calls = (plan[:settle_slices] + (plan[:phase_slices] / 2)) * plan[:settle_calls]
          settling = calls.zero? ? 0 : settle_ns + ([calls - settle_calls, 0].max * call_ns)
          OVERHEAD_SECONDS + start + ((settling + prefault_ns) / 1e9)
        end
        [each.max, each.sum / (@settings.whole? ? 1 : Etc.nprocessors)].max + total(:warmup_seconds)
      end

      # Variants that are about alike get the very same warm-up. A pilot's figure can be off by the `factor`.
      #: (Pilot, Symbol, untyped) -> untyped
      def shared(pilot, figure, factor)
        own = pilot.figures.fetch(figure, 0)
        @pilots.map { |other| other.figures.fetch(figure, 0) }.grep(own..(own * factor)).max
      end

      #: (Pilot, untyped) -> Hash[Symbol, untyped]
      def slices(pilot, size)
        size.merge(turn_seconds: size.values.sum * pilot.figures[:call_ns] / 1e9, least_seconds: MEASURE_SECONDS * 0.75)
      end

      #: (Pilot) -> Hash[Symbol, untyped]
      def warmup(pilot)
        jit = pilot.proof&.to_h&.fetch(:jit)
        slow_jit = !pilot.launch.ruby.cruby? || %w[mjit rjit].include?(jit)
        { jit: jit, pin: !slow_jit, prefault: prefault_ns.positive?, **settling(pilot, jit),
          warmup_seconds: @settings.warmup || (slow_jit ? SLOW_JIT_WARMUP_SECONDS : WARMUP_SECONDS) }
      end

      # A call that takes long is mostly its callees, which get hot within it, so it is not repeated for a JIT.
      #: (Pilot, String?) -> Hash[Symbol, untyped]
      def settling(pilot, jit)
        size = (SliceSizes::SLICE_NS / [shared(pilot, :call_ns, 2), 0.1].max / 2).ceil
        needed = shared(pilot, :settle_calls, 2)
        least = jit && size * pilot.figures[:call_ns] * JIT_SLICES < @budget * 1e9 / 20 ? JIT_SLICES : 1
        count = @settings.warmup ? 0 : needed.fdiv(size).ceil.clamp(least, MOST_SETTLE_SLICES)
        size = [size, needed.fdiv([count, 1].max).ceil].max
        cycle = [shared(pilot, :cycle_calls, 2), MEASURE_SECONDS * 1e9 / [shared(pilot, :call_ns, 2.5), 0.1].max].min
        { settle_slices: count, settle_calls: size,
          phase_slices: count.zero? ? 0 : cycle.fdiv(size).clamp(count / 5, MOST_SETTLE_SLICES).round }
      end
    end
  end
end
