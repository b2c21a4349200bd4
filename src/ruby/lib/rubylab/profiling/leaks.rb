# frozen_string_literal: true

require_relative "../run/meters/memory/memory_watch"
require_relative "../run/meters/memory/watched_worker"
require_relative "../run/meters/workers"
require_relative "../support/clock"
require_relative "../text"
require_relative "debug_info"
require_relative "places"

module Rubylab
  module Profiling
    # Watches one variant's live memory. If it still grows at the end, this finds which lines made what stays.
    class Leaks
      # @rbs @benchmark: Definition::Benchmarks::InWorker
      # @rbs @launch: Toolchain::Launch
      # @rbs @places: Places

      # Memory that still grows is watched for this many times as long.
      PATIENCE = 8
      # Of the calls that were watched, one in so many are then traced, and one in so many more follow them.
      WATCHED_PER_TRACED = 16
      WATCHED_PER_LATER = 2
      MAX_TRACED_CALLS = 2000
      MAX_ROWS = 20

      #: (Definition::Benchmarks::InWorker, Toolchain::Launch) -> void
      def initialize(benchmark, launch)
        @benchmark = benchmark
        @launch = launch
        @places = Places.new(benchmark, launch)
      end

      #: (Definition::Settings, Float) -> json_object
      def record(settings, seconds)
        workers = Run::Meters::Workers.new(@benchmark, settings.timeout)
        Run::Meters::WatchedWorker.open(workers, [@launch], settings.seeds.fetch(0)) do |watched|
          now = Support::Clock.now
          curve = Run::Meters::MemoryWatch.new(watched).run(now + seconds, now + (PATIENCE * seconds)).fetch(0)
          retained = curve.growing? ? rows(watched.fetch(0).channel, curve.calls) : [] #: Array[json_object]
          { live_memory: curve.to_h[:live_memory], retained: }
        end
      end

      private

      # All figures are per call.
      #: (Processes::WorkerChannel, Integer) -> Array[json_object]
      def rows(worker, watched_calls)
        traced = (watched_calls / WATCHED_PER_TRACED).clamp(1, MAX_TRACED_CALLS)
        later = watched_calls / WATCHED_PER_LATER
        found = worker.watch(:leftovers, traced, later) #: Worker::leftovers
        of_ruby = found[:objects].map { |each| row(each, traced, "objects") } +
                  found[:containers].map { |each| row(each, traced + later, "growth") }
        [of_ruby, of_malloc(found[:blocks], traced)].flat_map { |own| own.max_by(MAX_ROWS) { |each| each[:bytes] } }
      end

      #: (Worker::leftover, Integer, String) -> json_object
      def row(found, calls, kind)
        place = @places.record(found[:file], found[:line])
        holder = found[:holder]&.then { |name| Text.utf8(name) }
        { **place, kind:, class: Text.utf8(found[:class]), holder:, **per_call(found, calls) }
      end

      #: (Worker::leftover, Integer) -> json_object
      def per_call(found, calls) = { objects: found[:objects].fdiv(calls), bytes: found[:bytes].fdiv(calls) }

      #: (Array[Worker::held_block], Integer) -> Array[json_object]
      def of_malloc(blocks, calls)
        by_call = blocks.group_by { |library, offset, _| [library, "0x#{offset.to_s(16)}"] }
        by_call.max_by(MAX_ROWS) { |_, own| own.sum(&:last) }.map do |(library, address), own|
          frame = DebugInfo.look_up(library.to_s, [address.to_s])[address.to_s]&.first
          place = frame ? @places.record(frame[:file], frame[:line]) : @places.record(library.to_s, 0)
          { **place, kind: "malloc", class: "malloc", objects: 0, bytes: own.sum(&:last).fdiv(calls), holder: nil }
        end
      end
    end
  end
end
