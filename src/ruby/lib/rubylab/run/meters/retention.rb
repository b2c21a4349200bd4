# frozen_string_literal: true

require_relative "../../definition/benchmarks/command"
require_relative "../../definition/benchmarks/in_worker"
require_relative "../../errors"
require_relative "calls"
require_relative "memory/memory_counter"
require_relative "memory/memory_watch"
require_relative "memory/watched_worker"
require_relative "meter"
require_relative "round_cost"
require_relative "workers"

module Rubylab
  module Run
    module Meters
      # Measures what each call of Ruby code leaves behind. Live memory is counted exactly, so the time goes into a few
      # long rounds, in which a cache has the best chance to reach its bound.
      class Retention < Meter
        # @rbs @benchmark: Definition::Benchmarks::InWorker
        # @rbs @settings: Definition::Settings

        # A short pilot, since it could not be stopped if it leaked much.
        PILOT_BUDGET = 1.0
        MAX_LANES = 2
        # A process is watched for so many calls, or for this multiple of its setup, if the budget is open.
        WANTED_CALLS = 64
        WATCH_PER_SETUP = 4

        #: (Definition::Benchmarks::Base, Definition::Settings) -> Meter?
        def self.for(benchmark, settings)
          return unless settings.metric?("retained_bytes")
          return new(benchmark, settings) if benchmark.is_a?(Definition::Benchmarks::InWorker)
          return unless benchmark.is_a?(Definition::Benchmarks::Command)

          raise Error, "retained_bytes is measured per call or request, and #{benchmark} is a #{benchmark.kind}"
        end

        #: (Definition::Benchmarks::InWorker, Definition::Settings) -> void
        def initialize(benchmark, settings)
          super()
          @benchmark = benchmark
          @settings = settings
        end

        #: () -> Integer
        def starts_at_once = Calls.starts_at_once(@settings)

        #: (Toolchain::Launch, Integer) -> Pilot
        def pilot(launch, seed)
          # This raises, before any time is spent, where memory cannot be counted.
          MemoryCounter.new.variables(launch)
          Calls.new(@benchmark, @settings).pilot_for(PILOT_BUDGET, launch, seed) do |found, _|
            found.with(warnings: found.warnings.reject { |note| note.code == :setup_in_block })
          end
        end

        #: (Array[Pilot]) -> RoundCost
        def round_cost(pilots)
          figures = pilots.map(&:figures) #: Array[CallFigures]
          setup = figures.sum(0.0, &:start_seconds) #: Float
          call = figures.sum(0.0, &:call_ns) / 1e9 #: Float
          usual = setup + [WANTED_CALLS * call, WATCH_PER_SETUP * setup].max
          RoundCost.new(min_seconds: setup + (MemoryWatch::MIN_CALLS * call), usual_seconds: usual,
                        nominal_seconds: usual, few_and_long: true,
                        lanes: pilots.any?(&:writes?) ? 1 : [starts_at_once, MAX_LANES].min)
        end

        #: (Array[Toolchain::Launch], Records::Plan, Slot) -> Array[process]
        def round(launches, _plan, slot)
          WatchedWorker.open(Workers.new(@benchmark, @settings.timeout), launches, slot.seed) do |workers|
            MemoryWatch.new(workers).run(slot.deadline)
          end
        end
      end
    end
  end
end
