# frozen_string_literal: true

require_relative "counters"
require_relative "run_queue"

module Rubylab
  module Worker
    # Times slices. It keeps no history and allocates nothing, so the heap holds only what the code put there.
    class Stopwatch
      # @rbs @counters: Counters
      # @rbs @run_queue: RunQueue
      # @rbs @wall: Integer
      # @rbs @cpu: Integer
      # @rbs @allocations: Integer
      # @rbs @gc_runs: Integer
      # @rbs @gc_ns: Integer
      # @rbs @lead_in_gc_ns: Integer

      # What `reading` holds after a slice. The last two are totals since the process began, and `elapsed_ns` includes
      # the lead-in and every `before_each`. A counter that this Ruby lacks reads nil.
      FIELDS = %i[start_ns wall_ns cpu_ns stolen_ns allocations gc_runs gc_ns lead_in_gc_ns elapsed_ns major_gc_runs
                  compiled].freeze #: Array[Symbol]

      attr_reader :reading #: Array[Integer?]

      # Whether a collection falls on a single call depends on the heap, unless the code starts it. The `figures` are
      # those of the latest slice, by their fields.
      #: (Hash[Symbol, Integer?]) -> Integer
      def self.chance_gc_ns(figures)
        is_own = figures[:gc_runs].to_i.positive? && GC.latest_gc_info[:gc_by] == :method
        is_own ? 0 : figures[:gc_ns].to_i
      end

      #: (Counters) -> void
      def initialize(counters)
        @counters = counters
        @run_queue = RunQueue.new
        @reading = Array.new(FIELDS.size)
        @lead_in_gc_ns = 0
        reset
      end

      # The untimed lead-in refills the caches that the other variants have just used. Returns the timed nanoseconds.
      #: (call_loop, Integer, Integer) -> Integer
      def slice(work, lead_in_calls, calls)
        @run_queue.prepare
        start = Counters.now
        lead_in(work, lead_in_calls)
        @run_queue.start
        resume
        left = work.call(calls)
        pause
        raise "the code left the timing loop early; remove its `break` or `return`" unless left == -1

        fill_reading(start)
        @wall
      end

      # The wall clock is read first here and last in `resume`, so that the other readings are not timed.
      #: () -> void
      def pause
        @wall += Counters.now
        @cpu += @counters.cpu_ns || 0
        @allocations += @counters.allocations || 0
        @gc_runs += @counters.gc_runs || 0
        @gc_ns += @counters.gc_ns || 0
      end

      #: () -> void
      def resume
        @gc_ns -= @counters.gc_ns || 0
        @gc_runs -= @counters.gc_runs || 0
        @allocations -= @counters.allocations || 0
        @cpu -= @counters.cpu_ns || 0
        @wall -= Counters.now
      end

      private

      # A collection that falls into a lead-in is a cost of the code like any other, so its time is kept.
      #: (call_loop, Integer) -> void
      def lead_in(work, calls)
        reset
        if calls.positive?
          resume
          work.call(calls)
          pause
        end
        @lead_in_gc_ns = @gc_ns
        reset
      end

      #: () -> void
      def reset
        @wall = @cpu = @allocations = @gc_runs = @gc_ns = 0
      end

      #: (Integer) -> void
      def fill_reading(start)
        counted = @counters.gc_runs
        stolen = counted && @run_queue.stolen(@wall - @cpu)
        @reading[0] = start
        @reading[1] = @wall
        @reading[2] = counted && @cpu
        @reading[3] = stolen
        @reading[4] = counted && @allocations
        @reading[5] = counted && @gc_runs
        @reading[6] = @counters.gc_ns && @gc_ns
        @reading[7] = @counters.gc_ns && @lead_in_gc_ns
        @reading[8] = Counters.now - start
        @reading[9] = @counters.major_gc_runs
        @reading[10] = @counters.compiled
      end
    end
  end
end
