# frozen_string_literal: true

require_relative "../definition/benchmarks/in_worker"
require_relative "../definition/settings"
require_relative "../support/clock"
require_relative "cores"
require_relative "machine"
require_relative "meters/commands"
require_relative "meters/workers"
require_relative "rough_turns"

module Rubylab
  module Run
    # Times a benchmark roughly at sizes of its scale. Its methods raise Processes::VariantFailure.
    class Scout
      # @rbs @benchmark: Definition::Benchmarks::Base
      # @rbs @settings: Definition::Settings
      # @rbs @core: Integer?

      TURNS = 5
      SLICE_NS = 1_000_000

      # What the latest look took beside its calls: the seconds until its setups were done, and a process's most memory.
      attr_reader :setup_seconds #: Float
      attr_reader :peak_memory #: Integer

      #: (Definition::Benchmarks::Base, Definition::Settings) -> void
      def initialize(benchmark, settings)
        @benchmark = benchmark
        @settings = settings
        @core = Cores.usable.sample unless settings.whole?
        @setup_seconds = 0.0
        @peak_memory = 0
      end

      # The sizes take turns, so that a change in the machine's speed does not pass for a step in the curve. A call may
      # take up to `timeout` seconds.
      #: (Array[Integer], Array[Toolchain::Launch], Float) -> look
      def look(sizes, launches, timeout)
        benchmarks = sizes.map { |size| @benchmark.at(size) }
        in_workers = benchmarks.grep(Definition::Benchmarks::InWorker) #: Array[Definition::Benchmarks::InWorker]
        times = in_workers.any? ? of_code(in_workers, launches, timeout) : of_commands(benchmarks, launches, timeout)
        { sizes:, times: times.each_slice(launches.size).to_a }
      end

      private

      #: (Array[Definition::Benchmarks::InWorker], Array[Toolchain::Launch], Float) -> Array[rough]
      def of_code(benchmarks, launches, timeout)
        started_at = Support::Clock.now
        with_workers(benchmarks, launches, timeout) do |workers|
          @setup_seconds = Support::Clock.now - started_at
          pids = workers.map { |worker| worker.process.pid }
          @core&.then { |core| Cores.pin(pids, [core]) } if launches.all? { |launch| launch.ruby.cruby? }
          RoughTurns.new(workers, slice_ns: SLICE_NS).take(TURNS).tap do
            @peak_memory = pids.filter_map { |pid| Machine.peak_memory(pid) }.max.to_i
          end
        end
      end

      #: (Array[Definition::Benchmarks::InWorker], Array[Toolchain::Launch], Float, ?Array[Processes::WorkerChannel]) { (Array[Processes::WorkerChannel]) -> Array[rough] } -> Array[rough]
      def with_workers(benchmarks, launches, timeout, opened = [], &block)
        first, *rest = benchmarks
        return yield opened unless first

        job = { seed: @settings.seeds.fetch(0), unroll: true, pilot: false } #: Meters::job_choices
        starter = :start_worker.to_proc #: untyped
        patience = (@settings.timeout / timeout).ceil
        Meters::Workers.new(first, timeout).open(launches, job, starter, patience:) do |workers|
          with_workers(rest, launches, timeout, opened + workers, &block)
        end
      end

      #: (Array[Definition::Benchmarks::Base], Array[Toolchain::Launch], Float) -> Array[rough]
      def of_commands(benchmarks, launches, timeout)
        settings = Definition::Settings.new(@settings.to_h.merge(timeout:))
        benchmarks.product(launches).map do |benchmark, launch|
          timing = Meters::Commands.for(benchmark, settings)&.pilot(launch, settings.seeds.fetch(0))&.figures #: untyped
          { variant: launch.name, seconds: [timing.time], objects: 0.0 }
        end
      end
    end
  end
end
