# frozen_string_literal: true

require "etc"
require_relative "../../definition/benchmarks/in_worker"
require_relative "../../notes/study"
require_relative "../../processes/worker_channel"
require_relative "../../support/clock"
require_relative "../treatment_check"
require_relative "meter"
require_relative "pace"
require_relative "pilot"
require_relative "round_cost"
require_relative "slices/call_figures"
require_relative "slices/slice_plan"
require_relative "slices/slice_schedule"
require_relative "slices/slice_sizes"

module Rubylab
  module Run
    module Meters
      # Times Ruby code in workers. docs/method.md gives the reasons for each step and each figure.
      class Calls < Meter
        # @rbs @benchmark: Definition::Benchmarks::InWorker
        # @rbs @settings: Definition::Settings
        # @rbs @paces: Hash[Array[String], Pace]
        # @rbs @latest_sizes: Hash[String, SliceSize]

        # The most of the budget that one pilot may spend in watching the code settle.
        CALIBRATION_SHARE = 0.05
        UNROLL_FROM_CALLS = 50
        NOMINAL_SECONDS_PER_VARIANT = 0.25

        #: (Definition::Benchmarks::Base, Definition::Settings) -> Meter?
        def self.for(benchmark, settings)
          new(benchmark, settings) if benchmark.is_a?(Definition::Benchmarks::InWorker)
        end

        #: (Definition::Benchmarks::InWorker, Definition::Settings) -> void
        def initialize(benchmark, settings)
          super()
          @benchmark = benchmark
          @settings = settings
          @paces = Pace.by_variants
          # The plan keeps the sizes that the pilots gave. These follow from the latest round.
          @latest_sizes = {}
        end

        #: () -> Integer
        def starts_at_once = Etc.nprocessors

        # Two processes, because the text of the check would grow the heap that the calibration watches.
        #: (Toolchain::Launch, Integer) -> Pilot
        def pilot(launch, seed)
          check, state, start_seconds = with_worker(launch, seed) do |worker, seconds|
            [worker.check, worker.state, seconds]
          end
          proof = TreatmentCheck.new(launch, state).proof
          figures = calibrate(launch, seed, start_seconds) if seed == @settings.seeds.first
          warnings = figures ? figures.grown_inputs.map { |name| Notes::Study.input_grows(input: name) } : [] #: Array[Notes::Note]
          Pilot.new(launch, proof:, input: check[:input], output: check[:output], figures:, warnings:)
        end

        #: (Array[Pilot]) -> RoundCost
        def round_cost(pilots)
          slices = SlicePlan.new(pilots, @settings, budget)
          RoundCost.new(min_seconds: slices.min_seconds, usual_seconds: slices.usual_seconds,
                        nominal_seconds: NOMINAL_SECONDS_PER_VARIANT * pilots.size, sizing: slices.sizing)
        end

        #: (Array[Toolchain::Launch], Records::Plan, seed: Integer, random: Random, deadline: Float) -> Array[Support::Value]
        def round(launches, plan, seed:, random:, deadline:)
          sizing = plan.sizing #: SliceSizing
          order = launches.shuffle(random: random)
          return one_after_another(order, sizing, seed, random, deadline) if @settings.whole?

          processes = measure(order, sizing, seed, random, deadline)
          call_ns = processes.to_h { |process| [process.variant, SliceSizes.call_ns(process)] }
          @latest_sizes.merge!(SliceSizes.for(call_ns))
          processes
        end

        # Yields a worker that has run the setup, and the seconds that it took to get there.
        #: [Outcome] (Toolchain::Launch, Integer) { (Processes::WorkerChannel, Float) -> Outcome } -> Outcome
        def with_worker(launch, seed)
          start = Support::Clock.now
          sources = @benchmark.sources(launch.variant)
          Processes::WorkerChannel.open(launch.start_worker, @settings.timeout, sources) do |worker|
            worker.order_prepare(job(launch, seed, unroll: true))
            worker.await_ready
            yield worker, Support::Clock.now - start
          end
        end

        private

        #: () -> Float
        def budget = @settings.budget_for(@benchmark)

        #: (Toolchain::Launch, Integer, unroll: bool) -> Worker::job
        def job(launch, seed, unroll:) = @benchmark.job(launch.variant, seed:, gems: launch.gems.map(&:name), unroll:)

        #: (Toolchain::Launch, Integer, Float) -> CallFigures
        def calibrate(launch, seed, first_start_seconds)
          max_ns = (budget * CALIBRATION_SHARE * 1e9).to_i
          with_worker(launch, seed) do |worker, start_seconds|
            calibration = worker.calibrate(max_ns, may_prefault: !launch.stock_malloc)
            CallFigures.new(calibration, start_seconds: (first_start_seconds + start_seconds) / 2)
          end
        end

        #: (Array[Toolchain::Launch], SliceSizing, Integer, Random, Float) -> Array[Records::SlicedProcess]
        def one_after_another(launches, sizing, seed, random, deadline)
          launches.each_with_index.flat_map do |launch, done|
            now = Support::Clock.now
            share = (deadline - now) / (launches.size - done)
            measure([launch], sizing, seed, random, now + share)
          end
        end

        #: (Array[Toolchain::Launch], SliceSizing, Integer, Random, Float) -> Array[Records::SlicedProcess]
        def measure(launches, sizing, seed, random, deadline)
          sizes = sizing.variants.transform_values(&:size).merge(@latest_sizes)
          # Slow code gains nothing from unrolling. It might also first reach the copies, and fill their caches,
          # while it is timed.
          unroll = sizes.values.any? { |size| size.calls >= UNROLL_FROM_CALLS }
          pace = @paces[launches.map(&:name).sort]
          pace.round(deadline) do
            with_workers(launches, seed, unroll) do |workers|
              SliceSchedule.new(workers, sizing.variants, sizes, random).run(pace, pin: !@settings.whole?)
            end
          end
        end

        # They start, and run their setups, side by side.
        #: [Outcome] (Array[Toolchain::Launch], Integer, bool) { (Array[Processes::WorkerChannel]) -> Outcome } -> Outcome
        def with_workers(launches, seed, unroll)
          workers = [] #: Array[Processes::WorkerChannel]
          launches.each do |launch|
            sources = @benchmark.sources(launch.variant)
            workers << Processes::WorkerChannel.new(launch.start_worker, @settings.timeout, sources)
          end
          launches.zip(workers) { |launch, worker| worker&.order_prepare(job(launch, seed, unroll:)) }
          workers.each(&:await_ready)
          yield workers
        ensure
          # All at once, since the kernel takes some milliseconds to free each one's memory.
          processes = workers.to_a.map(&:process)
          processes.each(&:kill)
          processes.each(&:stop)
        end
      end
    end
  end
end
