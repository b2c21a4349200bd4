# frozen_string_literal: true

require_relative "run_queue"

module Rubylab
  module Worker
    # Times slices. `readings` is flat, seven integers a slice, because an Array per slice would be garbage of ours
    # in the heap that is measured: start, wall, CPU and stolen nanoseconds, allocations, GC runs, GC nanoseconds.
    # A counter that this Ruby lacks reads nil.
    class Stopwatch
      # @rbs @cruby: bool
      # @rbs @times_gc: bool
      # @rbs @run_queue: RunQueue

      # Taken before the user's code runs, since that may replace the clock.
      CLOCK = Process.method(:clock_gettime) #: Method
      MONOTONIC = Process::CLOCK_MONOTONIC #: Integer | Symbol

      attr_reader :readings #: Array[Integer?]

      #: () -> Integer
      def self.now
        CLOCK.call(MONOTONIC, :nanosecond)
      end

      #: (Integer) -> void
      def self.check_complete(left)
        raise "the code left the timing loop early; remove its `break` or `return`" unless left == -1
      end

      #: () -> void
      def initialize
        @readings = []
        @cruby = RUBY_ENGINE == "ruby"
        @times_gc = @cruby && GC.respond_to?(:total_time)
        @run_queue = RunQueue.new
      end

      # The untimed lead-in refills the caches that the other variants have just used.
      #: (call_loop, Integer, Integer) -> void
      def slice(work, lead_in, calls)
        @run_queue.prepare
        work.call(lead_in)
        gc_runs = gc_count
        gc_time = gc_ns
        objects = allocations
        time(work, calls)
        @readings << (objects && (allocations.to_i - objects)) << (gc_runs && (gc_count.to_i - gc_runs))
        @readings << (gc_time && (gc_ns.to_i - gc_time))
      end

      private

      #: (call_loop, Integer) -> void
      def time(work, calls)
        @run_queue.start
        cpu_before = cpu_ns
        start = Stopwatch.now
        left = work.call(calls)
        wall = Stopwatch.now - start
        cpu = cpu_before && (cpu_ns.to_i - cpu_before)
        @readings << start << wall << cpu << (cpu && @run_queue.stolen(wall - cpu))
        Stopwatch.check_complete(left)
      end

      #: () -> Integer?
      def cpu_ns
        CLOCK.call(Process::CLOCK_PROCESS_CPUTIME_ID, :nanosecond) if @cruby
      end

      #: () -> Integer?
      def allocations
        GC.stat(:total_allocated_objects) if @cruby
      end

      #: () -> Integer?
      def gc_count
        GC.count if @cruby
      end

      #: () -> Integer?
      def gc_ns
        GC.total_time if @times_gc
      end
    end
  end
end
