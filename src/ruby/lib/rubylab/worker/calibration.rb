# frozen_string_literal: true

require_relative "heap"
require_relative "stopwatch"

module Rubylab
  module Worker
    # Runs the code in a pilot to learn how long a call takes, and after how many calls its memory stops growing.
    # Until then each new page costs a fault, which can double the time of a call and which a long run never sees.
    class Calibration
      # @rbs @work: call_loop
      # @rbs @settle_calls: Integer
      # @rbs @settle_ns: Integer
      # @rbs @spent: Integer
      # @rbs @needed: Integer

      BATCH_NS = 2_000_000
      MIN_NS = 25_000_000
      # A fault takes some microseconds, so fewer than one in this time is about a hundredth of the cost.
      NS_PER_FAULT = 200_000
      STRAY_FAULTS = 16
      MAX_BATCH = 1 << 20

      # The best of the batches, so that a pause or a JIT's first calls do not shrink the slices.
      attr_reader :call_ns #: Float
      attr_reader :calls #: Integer

      # Code whose collections come from malloc would take a second to settle, so its pages are touched beforehand.
      #: (call_loop, Integer, bool) -> settling
      def self.of(work, max_ns, may_prefault)
        Heap.prepare(false)
        first = new(work, max_ns) { may_prefault && Heap.driven_by_malloc? }
        return first.settling(0, 0) unless may_prefault && Heap.driven_by_malloc?

        bytes_per_call = [GC.stat(:malloc_increase_bytes), Heap::MALLOC_HEAVY_BYTES].max.to_i / first.calls
        start = Stopwatch.now
        Heap.prepare(true)
        prefault_ns = Stopwatch.now - start
        new(work, max_ns / 4).settling(prefault_ns, Heap::CYCLE_BYTES / 2 / bytes_per_call)
      end

      # Goes on for twice as long as the growth lasted, and for `max_ns` at most, or until the block says so.
      #: (call_loop, Integer) ?{ () -> bool } -> void
      def initialize(work, max_ns)
        @work = work
        @call_ns = Float::INFINITY
        @settle_calls = 0
        @settle_ns = 0
        @calls = 0
        @spent = 0
        @needed = MIN_NS
        size = 1
        loop do
          took = batch(size)
          # A clock that does not move would never end this.
          break if took.zero? && size == MAX_BATCH

          size *= 2 if took < BATCH_NS / 2 && size < MAX_BATCH
          break if @spent >= @needed || @spent >= max_ns || (block_given? && yield)
        end
      end

      #: (Integer, Integer) -> settling
      def settling(prefault_ns, cycle_calls)
        { call_ns: call_ns, settle_calls: @settle_calls, settle_ns: @settle_ns, prefault_ns: prefault_ns,
          cycle_calls: cycle_calls }
      end

      private

      #: (Integer) -> Integer
      def batch(size)
        before = Heap.page_faults
        pages = Heap.pages
        start = Stopwatch.now
        Stopwatch.check_complete(@work.call(size))
        took = Stopwatch.now - start
        @call_ns = took.to_f / size if took.to_f / size < @call_ns
        @calls += size
        @spent += took
        growing if Heap.page_faults - before > STRAY_FAULTS + (took / NS_PER_FAULT) || Heap.pages > pages
        took
      end

      #: () -> void
      def growing
        @settle_calls = @calls
        @settle_ns = @spent
        @needed = MIN_NS + (2 * @spent)
      end
    end
  end
end
