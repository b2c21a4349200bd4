# frozen_string_literal: true

module Rubylab
  module Run
    module Meters
      # Reads a worker's peak memory when it has made a given number of calls, which is the same for every variant.
      # At the end of the round the faster one would have made more calls, and so more garbage.
      class MarkedWorker
        # @rbs @worker: _MeasuredWorker
        # @rbs @calls_to_mark: Integer
        # @rbs @slices: Integer
        # @rbs @unlogged_faults: Integer
        # @rbs @peak_memory: Integer?

        SLICES_PER_READING = 4

        # Its peak through all its life, at even gaps.
        attr_reader :peaks #: Array[Integer]

        #: (_MeasuredWorker, Integer) -> void
        def initialize(worker, calls)
          @worker = worker
          @calls_to_mark = calls
          @slices = @unlogged_faults = 0
          @peak_memory = nil
          @peaks = []
        end

        #: () -> String
        def variant = @worker.variant

        #: () -> Integer?
        def page_faults = @worker.page_faults&.then { |faults| faults - @unlogged_faults }

        # A slice that would pass the mark is not cut. The calls up to the mark come before it, as a lead-in does.
        #: (Integer, Integer) -> Array[Integer?]
        def slice(lead_in, calls)
          run_to_mark if lead_in + calls > @calls_to_mark
          reading = @worker.slice(lead_in, calls)
          count(lead_in + calls)
          @slices += 1
          peak = @worker.peak_memory if (@slices % SLICES_PER_READING).zero?
          @peaks << peak if peak
          reading
        end

        # A worker that has not reached the mark makes the rest of its calls now.
        #: () -> Integer?
        def peak_memory
          run_to_mark
          @peak_memory
        end

        #: () -> Integer?
        def last_peak_memory = @worker.peak_memory

        private

        #: () -> void
        def run_to_mark
          return unless @calls_to_mark.positive?

          before = @worker.page_faults.to_i
          @worker.slice(0, @calls_to_mark)
          @unlogged_faults = [@worker.page_faults.to_i - before, 0].max
          count(@calls_to_mark)
        end

        #: (Integer) -> void
        def count(calls)
          @peak_memory = @worker.peak_memory if calls == @calls_to_mark
          @calls_to_mark -= calls
        end
      end
    end
  end
end
