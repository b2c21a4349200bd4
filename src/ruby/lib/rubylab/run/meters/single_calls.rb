# frozen_string_literal: true

require_relative "../../definition/benchmarks/script"
require_relative "../../errors"
require_relative "../../support/clock"
require_relative "../../support/value"
require_relative "../records/whole_process"
require_relative "calls"
require_relative "meter"
require_relative "round_cost"
require_relative "slices/call_pilot"
require_relative "workers"

module Rubylab
  module Run
    module Meters
      # Times a report that cannot be repeated. A round calls it once in a fresh process of each variant.
      class SingleCalls < Meter
        # @rbs @benchmark: Definition::Benchmarks::Script
        # @rbs @settings: Definition::Settings
        # @rbs @workers: Workers
        # @rbs @one_at_a_time: bool

        NOMINAL_SECONDS_PER_VARIANT = 0.5
        MIN_ROUNDS = 4
        # A forked worker's first call would also pay for copying each page that it writes.
        UNFORKED = ->(assignment) { assignment.start_observed_worker([], []) } #: starter

        # From a worker's start to the end of its call.
        class Life < Support::Value
          attr_reader :time #: Float
        end

        #: (Definition::Benchmarks::Base, Definition::Settings) -> Meter?
        def self.for(benchmark, settings)
          return unless benchmark.is_a?(Definition::Benchmarks::Script) && benchmark.single?
          return new(benchmark, settings.for_metric_of(benchmark)) unless settings.counts?

          raise Error, "that metric takes many calls, and a second call of #{benchmark} does other work than the " \
                       "first. To count the later calls, give --stateful"
        end

        #: (Definition::Benchmarks::Script, Definition::Settings) -> void
        def initialize(benchmark, settings)
          super()
          @benchmark = benchmark
          @settings = settings
          @workers = Workers.new(benchmark, settings.timeout)
          @one_at_a_time = settings.whole?
        end

        #: (Toolchain::Launch, Integer) -> Pilot
        def pilot(launch, seed)
          start = Support::Clock.now
          @workers.open([launch], { seed:, unroll: false, pilot: true, ballast: nil }, UNFORKED) do |workers|
            found = CallPilot.new(launch, workers.fetch(0), stateful: true, may_keep: true).call(nil)
            found.with(figures: Life.new(time: Support::Clock.now - start))
          end
        end

        # Variants that write files may write the same ones.
        #: (Array[Pilot]) -> RoundCost
        def round_cost(pilots)
          @one_at_a_time ||= pilots.any?(&:writes?)
          lives = pilots.map(&:figures) #: Array[Life]
          seconds = lives.sum(0.0, &:time)
          RoundCost.new(min_seconds: seconds, usual_seconds: seconds, min_rounds: MIN_ROUNDS,
                        nominal_seconds: NOMINAL_SECONDS_PER_VARIANT * pilots.size)
        end

        # All are set up first, so that their calls follow each other closely.
        #: (Array[Toolchain::Launch], Records::Plan, Slot) -> Array[process]
        def round(launches, _plan, slot)
          ballast = { seed: slot.random.rand(Calls::BALLAST_SEEDS), max_bytes: Calls::BALLAST_BYTES } #: Worker::ballast
          job = { seed: slot.seed, unroll: false, pilot: false, ballast: } #: job_choices
          launches.shuffle(random: slot.random).each_slice(@one_at_a_time ? 1 : launches.size).flat_map do |group|
            @workers.open(group, job, UNFORKED, patience: group.size) do |workers|
              group.each_with_index.map { |launch, at| measure(launch, workers.fetch(at)) }
            end
          end
        end

        private

        #: (Toolchain::Launch, Processes::WorkerChannel) -> Records::WholeProcess
        def measure(launch, worker)
          call = worker.single_call(bytes: @settings.metric?("allocated_bytes"))
          passes = @benchmark.passes(launch.variant)
          metrics = amounts(call).filter_map do |name, unit, amount|
            Records::WholeProcess::Metric.new(name, unit, amount.fdiv(passes)) if amount
          end
          call[:peak_memory]&.then { |peak| metrics << Records::WholeProcess::Metric.new("peak_memory", "B", peak) }
          Records::WholeProcess.new(variant: launch.name, metrics:, series: [])
        end

        # A call whose bytes were counted has no time of its own.
        #: (Worker::single_call) -> Array[[String, String, number?]]
        def amounts(call)
          reading = call[:reading]
          objects = ["allocations", "objects", reading[:allocations]] #: [String, String, number?]
          return [["allocated_bytes", "B", call[:bytes]], objects] if call[:bytes]

          [["time", "s", (reading[:wall_ns].to_i - reading[:stolen_ns].to_i) / 1e9],
           ["cpu_time", "s", reading[:cpu_ns]&.fdiv(1e9)], objects]
        end
      end
    end
  end
end
