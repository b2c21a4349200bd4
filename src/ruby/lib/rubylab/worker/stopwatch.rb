# frozen_string_literal: true

require_relative "run_queue"

module Rubylab
  module Worker
    # Times slices. `readings` is flat, seven integers a slice, because an Array per slice would be garbage of ours
    # in the heap that is measured: start, wall, CPU and stolen nanoseconds, allocations, GC runs, GC nanoseconds.
    # A counter that this Ruby lacks reads nil.
    class Stopwatch
      # Taken before the user's code runs, since that may replace the clock.
      CLOCK = Process.method(:clock_gettime) #: untyped
      MONOTONIC = Process::CLOCK_MONOTONIC #: untyped

      attr_reader :readings #: Array[Integer?]

      #: () -> Integer
      def self.now
        CLOCK.call(MONOTONIC, :nanosecond)
      end

      #: (untyped) -> void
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
      #: (untyped, Integer, Integer) -> void
      def slice(work, lead_in, calls)
        @run_queue.prepare
        work.call(lead_in)
        gc_runs = gc_count
        gc_time = gc_ns
        objects = allocations
        time(work, calls)
        @readings << (objects && (allocations - objects)) << (gc_runs && (gc_count - gc_runs))
        @readings << (gc_time && (gc_ns - gc_time))
      end

      private

      #: (untyped, Integer) -> void
      def time(work, calls)
        @run_queue.start
        cpu = cpu_ns
        start = Stopwatch.now
        left = work.call(calls)
        wall = Stopwatch.now - start
        cpu &&= cpu_ns - cpu
        @readings << start << wall << cpu << (cpu && @run_queue.stolen(wall - cpu))
        Stopwatch.check_complete(left)
      end

      #: () -> untyped
      def cpu_ns
        CLOCK.call(Process::CLOCK_PROCESS_CPUTIME_ID, :nanosecond) if @cruby
      end

      #: () -> untyped
      def allocations
        GC.stat(:total_allocated_objects) if @cruby
      end

      #: () -> untyped
      def gc_count
        GC.count if @cruby
      end

      #: () -> untyped
      def gc_ns
        GC.total_time if @times_gc
      end
    end
  end
end
