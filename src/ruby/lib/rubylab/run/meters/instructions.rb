# frozen_string_literal: true

require "tmpdir"
require_relative "../../definition/benchmarks/in_worker"
require_relative "../../definition/settings"
require_relative "../../errors"
require_relative "../../notes/evidence"
require_relative "../../processes/variant_failure"
require_relative "../../support/value"
require_relative "../records/whole_process"
require_relative "call_costs"
require_relative "calls"
require_relative "counting/callgrind"
require_relative "counting/count_sizing"
require_relative "counting/hash_seed"
require_relative "counting/instruction_count"
require_relative "meter"
require_relative "pilot"
require_relative "round_cost"

module Rubylab
  module Run
    module Meters
      # Counts the machine instructions of a call, under valgrind. Other programs do not change such a count.
      class Instructions < Meter
        # @rbs @benchmark: Definition::Benchmarks::InWorker
        # @rbs @settings: Definition::Settings
        # @rbs @costs: Hash[String, CallCosts]
        # @rbs @before_each: bool
        # @rbs @hash_seed: HashSeed

        # Hash seeds move a count, and Student's t needs this many rounds to give a useful interval.
        MIN_ROUNDS = 4
        MAX_LANES = 4
        PILOT_BUDGET = 2.0
        PILOT_NS = 150_000_000
        MAX_UNCOUNTED_SHARE = 0.25
        # How many times as long valgrind makes a process take, while it does not count and while it does.
        BOOT_SLOWDOWN = 15
        COUNT_SLOWDOWN = 120
        MIN_PROCESS_SECONDS = 2.5

        # What a pilot found without valgrind.
        class Figures < Support::Value
          attr_reader :calls #: CallFigures
          attr_reader :costs #: CallCosts
          attr_reader :before_each #: bool

          #: () -> json_object
          def to_h = calls.to_h
        end

        #: (Definition::Benchmarks::Base, Definition::Settings) -> Meter?
        def self.for(benchmark, settings)
          return unless settings.metric?("instructions")
          return new(benchmark, settings) if benchmark.is_a?(Definition::Benchmarks::InWorker)

          raise Error, "instructions are counted per call of Ruby code, and #{benchmark} is a #{benchmark.kind}"
        end

        #: (Definition::Benchmarks::InWorker, Definition::Settings) -> void
        def initialize(benchmark, settings)
          super()
          Callgrind.valgrind
          @benchmark = benchmark
          @settings = settings
          @costs = {}
          @before_each = false
          @hash_seed = HashSeed.new
        end

        #: () -> Integer
        def starts_at_once = Calls.starts_at_once(@settings)

        # Runs without valgrind.
        #: (Toolchain::Launch, Integer) -> Pilot
        def pilot(launch, seed)
          raise Error, "#{launch.variant}: only CRuby's instructions can be counted" unless launch.ruby.cruby?

          Calls.new(@benchmark, @settings).pilot_for(PILOT_BUDGET, launch, seed) do |found, worker|
            costs = measure_costs(worker)
            figures = Figures.new(calls: found.figures, costs:, before_each: @before_each)
            found.with_warnings(uncounted_time(costs), figures:)
          end
        end

        #: (Array[Pilot]) -> RoundCost
        def round_cost(pilots)
          figures = pilots.map(&:figures) #: Array[Figures]
          sizing = CountSizing.new(figures.map(&:costs), before_each: figures.any?(&:before_each))
          seconds = figures.sum(0.0) { |each| process_seconds(each.calls, each.costs, sizing) } #: Float
          RoundCost.new(min_seconds: seconds, usual_seconds: seconds, sizing:, lanes: [starts_at_once, MAX_LANES].min,
                        nominal_seconds: MIN_PROCESS_SECONDS * pilots.size, min_rounds: MIN_ROUNDS)
        end

        # Each round warms up for another number of calls, so that work which comes only now and then shows as spread.
        #: (Array[Toolchain::Launch], Records::Plan, Slot) -> Array[process]
        def round(launches, plan, slot)
          sizing = plan.sizing #: CountSizing
          extra_calls = slot.random.rand(sizing.counted_calls + 1)
          hash_seed = slot.random.rand(HashSeed::SEEDS)
          launches.map do |launch|
            total = count(launch, slot.seed, sizing, extra_calls:, hash_seed:).total
            metrics = [Records::WholeProcess::Metric.new("instructions", "instructions", total.round(2))]
            Records::WholeProcess.new(variant: launch.name, metrics:, series: [])
          end
        end

        # For an explanation, outside any round.
        #: (Toolchain::Launch) -> InstructionCount
        def count_once(launch)
          seed = @settings.seeds.fetch(0)
          Calls.new(@benchmark, @settings).with_worker(launch, seed) { |worker| measure_costs(worker) }
          count(launch, seed, CountSizing.new(@costs.values, before_each: @before_each))
        end

        private

        #: (Processes::WorkerChannel) -> CallCosts
        def measure_costs(worker)
          @before_each = true if worker.observe(:before_each?)
          @costs[worker.variant] = CallCosts.measure(worker, worker.observe(:warm_up, PILOT_NS), PILOT_NS)
        end

        #: (CallCosts) -> Array[Notes::Note]
        def uncounted_time(costs)
          uncounted_gc_ns = costs.gc_runs > CountSizing::MAX_GC_RUNS_PER_CALL ? 0.0 : costs.gc_ns.to_f
          share = (1 - ((costs.user_ns - uncounted_gc_ns) / costs.call_ns)).clamp(0.0, 1.0).to_f
          share > MAX_UNCOUNTED_SHARE ? [Notes::Evidence.uncounted_time(share: share.round(2).to_f)] : []
        end

        #: (CallFigures, CallCosts, CountSizing) -> Float
        def process_seconds(figures, costs, sizing)
          call_seconds = costs.call_ns / 1e9
          warmup_seconds = (figures.jit_calls + (2 * sizing.counted_calls)) * call_seconds
          boot = [MIN_PROCESS_SECONDS, BOOT_SLOWDOWN * (figures.start_cpu_seconds + warmup_seconds)].max
          boot + (COUNT_SLOWDOWN * sizing.counted_calls * call_seconds)
        end

        #: (Toolchain::Launch, Integer, CountSizing, ?extra_calls: Integer, ?hash_seed: Integer) -> InstructionCount
        def count(launch, seed, sizing, extra_calls: 0, hash_seed: 1)
          patient = Definition::Settings.new(@settings.to_h.merge(timeout: patience))
          Dir.mktmpdir("rubylab") do |folder|
            callgrind = Callgrind.new(folder)
            prefix = @hash_seed.prefix(launch, hash_seed) + callgrind.prefix(launch.env)
            Calls.new(@benchmark, patient).with_worker(launch, seed, prefix:) do |worker|
              pid = worker.observe(:pid)
              worker.observe(:warm_up_for_count, sizing.counted_calls, extra_calls)
              worker.while_busy { callgrind.start_counting(pid) }
              expected = worker.observe(:count, sizing.counted_calls, sizing.collector)
              checked(InstructionCount.new(callgrind.output(pid), sizing.counted_calls), expected, launch)
            end
          end
        end

        #: () -> Float
        def patience = [@settings.timeout * BOOT_SLOWDOWN, Definition::Settings::MAX_SETTING].min.to_f

        #: (InstructionCount, Integer, Toolchain::Launch) -> InstructionCount
        def checked(count, expected, launch)
          return count if count.stretches == expected

          note = Notes::Evidence.count_disturbed(expected:, actual: count.stretches)
          raise Processes::VariantFailure.new(launch.name, note)
        end
      end
    end
  end
end
