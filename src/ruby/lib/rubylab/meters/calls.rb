# frozen_string_literal: true

require_relative "base"
require_relative "slice_plan"
require_relative "slice_schedule"
require_relative "../worker_process"

module Rubylab
  module Meters
    # Measures Ruby code in workers. docs/method.md gives the reasons for each step and each figure.
    class Calls < Base
      # The most of the budget that one pilot may spend in watching the code settle.
      CALIBRATION_SHARE = 0.05
      UNROLL_FROM_CALLS = 50

      #: () -> Integer
      def starts_at_once = Etc.nprocessors

      # Two processes, because the text of the check would grow the heap that the calibration watches.
      #: (Toolchain::Launch, Integer) -> Pilot
      def pilot(launch, seed)
        start = Clock.now
        first_start, texts, state = prepared(launch, seed) { [Clock.now - start, _1.ask(:check), _1.ask(:state)] }
        pilot = Pilot.new(launch, state, input: texts[:input], output: texts[:output], figures: {})
        return pilot unless seed == @settings.seeds.first

        start = Clock.now
        prepared(launch, seed) do |worker|
          pilot.figures[:start_seconds] = (first_start + Clock.now - start) / 2
          pilot.figures.merge!(worker.ask(:calibrate, (budget * CALIBRATION_SHARE * 1e9).to_i, !launch.stock_malloc))
        end
        pilot.warnings.concat(pilot.figures.delete(:grown).map { |name| growth_warning(name) })
        pilot
      end

      #: (Toolchain::Launch, Integer) { (WorkerProcess) -> untyped } -> untyped
      def prepared(launch, seed)
        WorkerProcess.open(launch, @settings.timeout, @benchmark.sources(launch.variant)) do |worker|
          worker.ask(:prepare, job(launch, seed))
          yield worker
        end
      end

      #: (Array[Pilot], Float) -> Hash[Symbol, untyped]
      def plan(pilots, seconds)
        slices = SlicePlan.new(pilots, @settings, budget)
        { rounds: rounds_for(seconds, slices.usual_seconds, nominal: 0.25 * pilots.size), variants: slices.variants,
          least_seconds: slices.least_seconds, schedule: @settings.whole? ? "whole" : "interleaved" }
      end

      #: (Array[Toolchain::Launch], untyped, seed: Integer, random: Random, deadline: Float) -> Array[untyped]
      def round(launches, plan, seed:, random:, deadline:)
        order = launches.shuffle(random: random)
        return resize(plan, measure(order, plan, seed, random, deadline)) unless @settings.whole?

        order.each_with_index.flat_map do |launch, done|
          measure([launch], plan, seed, random, Clock.now + ((deadline - Clock.now) / (order.size - done)))
        end
      end

      #: (Toolchain::Launch, Integer) -> Hash[Symbol, untyped]
      def job(launch, seed)
        { locals: { "seed" => seed, **@benchmark.params }, variant_setup: launch.variant.setup&.to_h,
          gems: launch.gems.map(&:name), **@benchmark.job(launch.variant) }
      end

      private

      # Sizes the next round's slices from this round's. Returns the processes.
      #: (untyped, Array[untyped]) -> Array[untyped]
      def resize(plan, processes)
        sizes = SliceSizes.for(processes.to_h { |process| [process[:variant], SliceSizes.call_ns(process)] })
        sizes.each { |name, size| plan[:variants][name].merge!(size) }
        processes
      end

      #: (String) -> String
      def growth_warning(name)
        "will drift: the code grows its own input `#{name}`, so later calls do other work; give each call a copy"
      end

      #: (Array[Toolchain::Launch], untyped, Integer, Random, Float) -> Array[untyped]
      def measure(launches, plan, seed, random, deadline)
        paced(launches, deadline) { |pace| take_slices(launches, plan, seed, random, pace) }
      end

      #: (Array[Toolchain::Launch], untyped, Integer, Random, Pace) -> Array[untyped]
      def take_slices(launches, plan, seed, random, pace)
        workers = [] #: Array[WorkerProcess]
        launches.each do |launch| # rubocop:disable Style/MapIntoArray -- those that did start must be stopped
          workers << WorkerProcess.new(launch, @settings.timeout, @benchmark.sources(launch.variant))
        end
        # Slow code gains nothing from unrolling, and might first reach the copies, and fill their caches, while timed.
        rolled = plan[:variants].values.all? { |each| each[:calls] < UNROLL_FROM_CALLS }
        changes = rolled ? { unroll: false } : {} #: Hash[Symbol, untyped]
        workers.each { |worker| worker.tell(:prepare, job(worker.launch, seed).merge(changes)) }.each(&:answer)
        SliceSchedule.new(workers, plan[:variants], random).run(pace, pin: !@settings.whole?)
      ensure
        # All at once, since the kernel takes some milliseconds to free each one's memory.
        workers&.each { |worker| Children.signal(worker.pid, "KILL") }&.each(&:stop)
      end
    end
  end
end
