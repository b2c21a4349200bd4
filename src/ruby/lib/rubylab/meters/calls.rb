# frozen_string_literal: true

require_relative "base"
require_relative "slice_schedule"
require_relative "../worker_process"

module Rubylab
  module Meters
    # Measures Ruby code in workers. docs/method.md gives the reasons for each step and each figure.
    class Calls < Base
      CALIBRATION_NS = 20_000_000
      # Slices of each variant in one round. Beyond this, a new process teaches more than a longer stay.
      MEASURE_SECONDS = Float(ENV.fetch("X_MEASURE", 0.05))
      WARMUP_SECONDS = Float(ENV.fetch("X_WARM", 0.015))
      JIT_WARMUP_SECONDS = 0.03
      # MJIT runs a C compiler, and JRuby and TruffleRuby compile in tiers over seconds.
      SLOW_JIT_WARMUP_SECONDS = 3.0
      # YJIT and ZJIT compile a method at its 30th call, and that holds for the loop too.
      JIT_WARMUP_TURNS = 32

      #: () -> Integer
      def parallel_pilots = Etc.nprocessors

      #: (Toolchain::Launch, Integer) -> Pilot
      def pilot(launch, seed)
        start = Clock.now
        WorkerProcess.open(launch, @settings.timeout, @benchmark.sources(launch.variant)) do |worker|
          worker.ask(:prepare, job(launch, seed))
          start_seconds = Clock.now - start
          texts = worker.ask(:check)
          figures = worker.ask(:calibrate, CALIBRATION_NS).merge(start_seconds: start_seconds)
          grown = figures.delete(:grown)
          Pilot.new(launch, worker.ask(:state), input: texts[:input], output: texts[:output], figures: figures)
               .tap { |pilot| pilot.warnings.concat(grown.map { |name| growth_warning(name) }) }
        end
      end

      #: (Array[Pilot], Float) -> Hash[Symbol, untyped]
      def plan(pilots, seconds)
        starts = pilots.map { |pilot| pilot.figures[:start_seconds] }
        start = [starts.max, starts.sum / Etc.nprocessors].max
        sizes = SliceSchedule.sizes(pilots.to_h { |pilot| [pilot.name, pilot.figures[:call_ns]] })
        variants = pilots.to_h { |pilot| [pilot.name, plan_variant(pilot, sizes.fetch(pilot.name))] }
        turn = variants.values.sum { |each| each[:turn_seconds] }
        warmup = variants.values.sum { |each| [each[:warmup_seconds], each[:warmup_turns] * each[:turn_seconds]].max }
        measure = [MEASURE_SECONDS * pilots.size * (@settings.whole? ? 4 : 1), start, warmup, 2 * turn].max
        { rounds: rounds_for(seconds, start + warmup + measure, nominal: 0.25 * pilots.size), variants: variants,
          least_seconds: start + warmup + turn, schedule: @settings.whole? ? "whole" : "interleaved" }
      end

      #: (Array[Toolchain::Launch], untyped, seed: Integer, random: Random, deadline: Float) -> Array[untyped]
      def round(launches, plan, seed:, random:, deadline:)
        order = launches.shuffle(random: random)
        return measure(order, plan, seed, random, deadline) unless @settings.whole?

        order.each_with_index.flat_map do |launch, done|
          measure([launch], plan, seed, random, Clock.now + ((deadline - Clock.now) / (order.size - done)))
        end
      end

      #: (Toolchain::Launch, Integer) -> Hash[Symbol, untyped]
      def job(launch, seed)
        { locals: { "seed" => seed, **@benchmark.params }, variant_setup: launch.variant.setup&.to_h,
          **@benchmark.job(launch.variant) }
      end

      private

      #: (String) -> String
      def growth_warning(name)
        "will drift: the code grows its own input `#{name}`, so later calls do other work; give each call a copy"
      end

      #: (Pilot, untyped) -> Hash[Symbol, untyped]
      def plan_variant(pilot, size)
        jit = pilot.proof&.to_h&.fetch(:jit)
        slow_jit = !pilot.launch.ruby.cruby? || %w[mjit rjit].include?(jit)
        usual = jit ? JIT_WARMUP_SECONDS : WARMUP_SECONDS
        # A call that takes long is mostly its callees, which get hot within it.
        turns = jit && size[:turn_seconds] * JIT_WARMUP_TURNS < budget / 20 ? JIT_WARMUP_TURNS : 1
        size.merge(jit: jit, pin: !slow_jit, warmup_turns: @settings.warmup ? 0 : turns,
                   warmup_seconds: @settings.warmup || (slow_jit ? SLOW_JIT_WARMUP_SECONDS : usual))
      end

      #: (Array[Toolchain::Launch], untyped, Integer, Random, Float) -> Array[untyped]
      def measure(launches, plan, seed, random, deadline)
        workers = [] #: Array[WorkerProcess]
        launches.each do |launch|
          workers << WorkerProcess.new(launch, @settings.timeout, @benchmark.sources(launch.variant))
        end
        workers.each { |worker| worker.tell(:prepare, job(worker.launch, seed)) }.each(&:answer)
        SliceSchedule.new(workers, plan[:variants], random).run(deadline, pin: !@settings.whole?)
      ensure
        workers&.each(&:stop)
      end
    end
  end
end
