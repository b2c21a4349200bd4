# frozen_string_literal: true

require_relative "heap"
require_relative "stopwatch"

module Rubylab
  module Worker
    # Runs the code in a pilot to learn how long a call takes, and after how many calls its memory stops growing.
    # Until then each new page costs a fault, which can double the time of a call and which a long run never sees.
    class Calibration
      BATCH_NS = 2_000_000
      LEAST_NS = 25_000_000
      # A fault takes some microseconds, so fewer than one in this time is about a hundredth of the cost.
      NS_PER_FAULT = 200_000
      LARGEST_BATCH = 1 << 20

      # The best of the batches, so that a pause or a JIT's first calls do not shrink the slices.
      attr_reader :call_ns #: Float
      attr_reader :calls #: Integer

      # Code whose collections come from malloc would take a second to settle, so its pages are touched beforehand.
      #: (untyped, Integer, bool) -> Hash[Symbol, untyped]
      def self.of(work, most_ns, may_prefault)
        Heap.prepare(false)
        first = new(work, most_ns) { may_prefault && Heap.driven_by_malloc? }
        return first.to_h unless may_prefault && Heap.driven_by_malloc?

        bytes_per_call = [GC.stat(:malloc_increase_bytes), Heap::TELLING_BYTES].max.to_i / first.calls
        start = Stopwatch.now
        Heap.prepare(true)
        prefault_ns = Stopwatch.now - start
        new(work, most_ns / 4).to_h.merge(prefault_ns: prefault_ns, cycle_calls: Heap::CYCLE_BYTES / 2 / bytes_per_call)
      end

      # Goes on for twice as long as the growth lasted, and for `most_ns` at most, or until the block says so.
      #: (untyped, Integer) ?{ () -> bool } -> void
      def initialize(work, most_ns)
        @work = work
        @call_ns = Float::INFINITY
        @settle_calls = 0
        @settle_ns = 0
        @calls = 0
        @spent = 0
        @needed = LEAST_NS #: Integer
        size = 1
        loop do
          took = batch(size)
          # A clock that does not move would never end this.
          break if took.zero? && size == LARGEST_BATCH

          size *= 2 if took < BATCH_NS / 2 && size < LARGEST_BATCH
          break if @spent >= @needed || @spent >= most_ns || (block_given? && yield)
        end
      end

      #: () -> Hash[Symbol, untyped]
      def to_h
        { call_ns: call_ns, settle_calls: @settle_calls, settle_ns: @settle_ns }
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
        growing if Heap.page_faults - before > 16 + (took / NS_PER_FAULT) || Heap.pages > pages
        took
      end

      #: () -> void
      def growing
        @settle_calls = @calls
        @settle_ns = @spent
        @needed = LEAST_NS + (2 * @spent)
      end
    end
  end
end
