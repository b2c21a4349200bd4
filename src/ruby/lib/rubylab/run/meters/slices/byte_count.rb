# frozen_string_literal: true

require_relative "../../../processes/variant_failure"

module Rubylab
  module Run
    module Meters
      # The bytes that a call allocates, counted in a round's worker after its last timed slice.
      module ByteCount
        # Bytes hardly vary, and a count costs two more calls and a walk of the heap.
        ROUNDS = 4
        MAX_SHARE_OF_BUDGET = 0.005
        QUICK_CALL_NS = 20_000_000
        SAMPLE_NS = 500_000
        MAX_CALLS = 500
        # The VM allocates a few objects of its own now and then: so many a call, or so many in a sample.
        STRAY_PER_CALL = 0.002
        STRAY_IN_SAMPLE = 3
        MAX_DEVIATION = 0.1

        #: (Float, Float) -> bool
        def self.affordable?(call_ns, budget) = call_ns <= [budget * 1e9 * MAX_SHARE_OF_BUDGET, QUICK_CALL_NS].max

        # Nil unless the counted calls allocated as many objects as the timed ones did, and so stand for them.
        #: (Processes::WorkerChannel, SliceLog, Range[Integer?]) -> Float?
        def self.call(worker, log, timed)
          return unless log[:allocations]

          objects = log.sum(:allocations, timed).fdiv(log.sum(:calls, timed))
          calls = (SAMPLE_NS / [log.call_ns, 1.0].max).ceil.clamp(1, MAX_CALLS)
          return 0.0 if log.sum(:allocations, timed) <= STRAY_IN_SAMPLE && objects < STRAY_PER_CALL

          count = worker.observe(:allocations, calls) #: Worker::allocation_count
          expected = objects * calls
          is_typical = (count[:vm_objects] - expected).abs <= (MAX_DEVIATION * expected) + STRAY_IN_SAMPLE
          count[:allocated].sum(&:last).fdiv(calls) if count[:whole] && is_typical && expected >= 1 - MAX_DEVIATION
        rescue Processes::VariantFailure
          # The timed slices are whole, and stay.
          nil
        end
      end
    end
  end
end
