# frozen_string_literal: true

require_relative "../counters"
require_relative "../probe"
require_relative "../stopwatch"

module Rubylab
  module Worker
    # Runs the code under one instrument after another. Nothing that it finds decides a verdict on time.
    #
    # An instrument has `resume` and `pause`, as the Stopwatch has, and so sees nothing of a `before_each`.
    class Observer
      # @rbs @program: Program | Scripts::ReportProgram
      # @rbs @counters: Counters
      # @rbs @instrument: _Instrument
      # @rbs @stopwatch: Stopwatch
      # @rbs @work: call_loop

      # The worker looks at its clock once in a batch.
      BATCH_NS = 2_000_000
      # Slow code would wait too long for its JIT, so a warm-up ends after this many times its planned length.
      MAX_WARMUP_FACTOR = 10

      #: (Program | Scripts::ReportProgram, Counters) -> void
      def initialize(program, counters)
        @program = program
        @counters = counters
        @stopwatch = Stopwatch.new(counters)
        @instrument = @stopwatch
        @work = program.loop(self)
        counters.follow_jit(Probe.jit)
      end

      #: () -> void
      def resume
        @instrument.resume
      end

      #: () -> void
      def pause
        @instrument.pause
      end

      # A script may have forked, so the runner cannot know this.
      #: () -> Integer
      def pid
        Process.pid
      end

      #: () -> bool
      def before_each?
        @program.before_each?
      end

      # Returns the calls in a batch.
      #: (Integer) -> Integer
      def warm_up(nanoseconds)
        start = Counters.now
        batch = 1
        batches_for_jit = @counters.jit_calls(Probe.jit) + 2
        while (spent = Counters.now - start) < nanoseconds * (batches_for_jit.positive? ? MAX_WARMUP_FACTOR : 1)
          run(batch, @stopwatch)
          batch *= 2 if Counters.now - start - spent < BATCH_NS / 2
          batches_for_jit -= 1
        end
        batch
      end

      # Times the code as a round does, without the time that other programs took.
      #: (Integer, Integer) -> costs
      def costs(batch, nanoseconds)
        @instrument = @stopwatch
        before = Process.times
        start = Counters.now
        readings = [] #: Array[Array[Integer?]]
        while readings.empty? || Counters.now - start < nanoseconds
          @stopwatch.slice(@work, 0, batch)
          readings << @stopwatch.reading.dup
        end
        totals = Stopwatch::FIELDS.zip(readings.transpose.map { |column| column.compact.reduce(:+) }).to_h
        { calls: batch * readings.size, totals: totals, kernel_share: kernel_share(before) }
      end

      #: (Array[String], Integer, Integer) -> ruby_profile
      def ruby_frames(stackprof_path, batch, nanoseconds)
        require_relative "sampling"
        Sampling.ruby_frames(stackprof_path) { windows(batch, nanoseconds) }
      end

      # For a profiler outside this process.
      #: (Integer, Integer) -> stretch
      def stretch(batch, nanoseconds)
        require_relative "sampling"
        { idle: Sampling.idle, windows: windows(batch, nanoseconds) }
      end

      #: () -> live_heap
      def live_heap
        require_relative "allocations"
        Allocations.live_heap
      end

      #: (Integer) -> allocation_count
      def allocations(calls)
        require_relative "allocations"
        run(calls, @stopwatch)
        census = Allocations.new
        census.count { run(calls, census) }
      end

      # Nil without Active Record.
      #: (Integer) -> Array[query]?
      def queries(calls)
        require_relative "queries"
        log = Queries.new
        log.count { run(calls, log) }
      end

      #: (Integer) -> yjit_count
      def yjit(calls)
        require_relative "yjit_counters"
        counters = YjitCounters.new
        counters.count { run(calls, counters) }
      end

      # The marks are used from the start, so that a JIT has compiled them too.
      #: (Integer, Integer) -> void
      def warm_up_for_count(calls, extra_calls)
        require_relative "marks"
        (@counters.jit_calls(Probe.jit) + 2).times do
          Marks.nothing(self)
          run(1, Marks)
        end
        run(calls + extra_calls, Marks)
        GC.start
      end

      # Returns how many stretches between two marks there were. The first two are empty.
      #: (Integer, bool) -> Integer
      def count(calls, collector)
        GC.disable unless collector
        2.times { Marks.nothing(self) }
        run(calls, Marks)
        before_each? ? calls + 3 : 3
      end

      private

      #: (Integer, _Instrument) -> void
      def run(calls, instrument)
        @instrument = instrument
        resume
        @work.call(calls)
        pause
      end

      #: (Integer, Integer) -> Array[Integer]
      def windows(batch, nanoseconds)
        windows = Sampling::Windows.new
        start = Counters.now
        run(batch, windows) while windows.edges.empty? || (Counters.now - start < nanoseconds && !windows.full?)
        windows.edges
      end

      # The kernel samples its own share, so it cannot tell the code from a `before_each`.
      #: (Process::Tms) -> Float?
      def kernel_share(before)
        after = Process.times
        kernel = after.stime - before.stime
        total = kernel + after.utime - before.utime
        kernel / total if total.positive? && !before_each?
      end
    end
  end
end
