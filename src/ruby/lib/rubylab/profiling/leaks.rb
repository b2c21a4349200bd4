# frozen_string_literal: true

require_relative "../definition/benchmarks/server"
require_relative "../run/meters/memory/memory_watch"
require_relative "../run/meters/memory/watched_worker"
require_relative "../run/meters/servers"
require_relative "../run/meters/workers"
require_relative "../support/clock"
require_relative "leak_rows"
require_relative "places"

module Rubylab
  module Profiling
    # Watches one variant's live memory. If it still grows at the end, this finds which lines made what stays.
    class Leaks
      # @rbs @benchmark: Definition::Benchmarks::InWorker | Definition::Benchmarks::Server
      # @rbs @launch: Toolchain::Launch

      # Memory that still grows is watched for this many times as long.
      PATIENCE = 8
      # Of the calls that were watched, one in so many are then traced, and one in so many more follow them.
      WATCHED_PER_TRACED = 16
      WATCHED_PER_LATER = 2
      MAX_TRACED_CALLS = 2000
      CALLS_TO_FIND_LINE = 20

      #: (Definition::Benchmarks::InWorker | Definition::Benchmarks::Server, Toolchain::Launch) -> void
      def initialize(benchmark, launch)
        @benchmark = benchmark
        @launch = launch
      end

      #: (Definition::Settings, Float) -> json_object
      def record(settings, seconds)
        watching(settings) do |watched|
          now = Support::Clock.now
          curve = Run::Meters::MemoryWatch.new(watched).run(now + seconds, now + (PATIENCE * seconds)).fetch(0)
          retained = curve.growing? ? rows(watched.fetch(0)) : [] #: Array[json_object]
          { live_memory: curve.to_h[:live_memory], retained: }
        end
      end

      private

      #: (Definition::Settings) { (Array[Run::Meters::_Watched]) -> json_object } -> json_object
      def watching(settings, &)
        benchmark = @benchmark
        if benchmark.is_a?(Definition::Benchmarks::Server)
          Run::Meters::Servers.new(benchmark, settings).watching([@launch], &)
        else
          workers = Run::Meters::Workers.new(benchmark, settings.timeout)
          Run::Meters::WatchedWorker.open(workers, [@launch], settings.seeds.fetch(0), &)
        end
      end

      #: (Run::Meters::_Watched) -> Array[json_object]
      def rows(watched)
        traced = (watched.calls / WATCHED_PER_TRACED).clamp(1, MAX_TRACED_CALLS)
        later = watched.calls / WATCHED_PER_LATER
        found, traced_calls, later_calls = watched.leftovers(traced, later, CALLS_TO_FIND_LINE)
        LeakRows.new(Places.new(@benchmark, @launch)).of(found, traced_calls, later_calls)
      end
    end
  end
end
