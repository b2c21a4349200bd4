# frozen_string_literal: true

require_relative "slice_size"

module Rubylab
  module Run
    module Meters
      # How many calls go into each variant's slices. All get about the same time, so that each carries the same
      # share of cold caches.
      module SliceSizes
        SLICE_NS = 500_000.0
        LONGEST_SLICE_NS = 4_000_000.0
        LEAD_IN_SHARE = 0.2
        # A call over a large document refills the caches only on its second pass.
        LEAD_IN_CALLS = 2
        SLICE_CALLS = 3
        MIN_SLICE_CALLS = 2.0
        # Beyond this, refilling the caches is too small a part of one call to be worth a second call.
        NO_LEAD_IN_NS = 10_000_000
        # Variants this close get the very same counts, so that their collectors run in step.
        ALIKE = 1.15
        # Keeps a call that took no measurable time from being divided by.
        MIN_CALL_NS = 0.1

        #: (Hash[String, Float]) -> Hash[String, SliceSize]
        def self.for(call_ns)
          slowest = [call_ns.values.max.to_f, LONGEST_SLICE_NS / SLICE_CALLS].min
          slice_ns = [SLICE_NS, slowest * SLICE_CALLS].max
          lead_in_ns = [SLICE_NS * LEAD_IN_SHARE, slowest * LEAD_IN_CALLS].max
          call_ns.transform_values do |own|
            shared = [call_ns.values.grep(own..(own * ALIKE)).max.to_f, MIN_CALL_NS].max
            next SliceSize.new(calls: 1.0, lead_in: 0) if shared >= NO_LEAD_IN_NS

            calls = [slice_ns / shared, MIN_SLICE_CALLS].max
            SliceSize.new(calls: calls.round(1).to_f, lead_in: [(lead_in_ns / shared).round, 1].max)
          end
        end

        # A process's median time per call. Variants that were timed side by side size each other better than pilots do.
        #: (Records::SlicedProcess) -> Float
        def self.call_ns(process)
          times = process.measured(:wall_ns).zip(process.measured(:calls)).map { |wall, calls| wall.fdiv(calls.to_i) }
          times.sort.fetch(times.size / 2)
        end
      end
    end
  end
end
