# frozen_string_literal: true

module Rubylab
  module Meters
    # How many calls go into each variant's slices. All get about the same time, so that each carries the same
    # share of cold caches.
    module SliceSizes
      SLICE_NS = 500_000
      LONGEST_SLICE_NS = 4_000_000
      LEAD_IN_SHARE = 0.2
      # A call over a large document refills the caches only on its second pass.
      LEAD_IN_CALLS = 2
      SLICE_CALLS = 3
      # Beyond this, refilling the caches is too small a part of one call to be worth a second call.
      NO_LEAD_IN_NS = 10_000_000
      # Variants this close get the very same counts, so that their collectors run in step.
      ALIKE = 1.15

      #: (Hash[String, untyped]) -> Hash[String, untyped]
      def self.for(call_ns)
        slowest = [call_ns.values.max, LONGEST_SLICE_NS / SLICE_CALLS].min
        slice = [SLICE_NS, SLICE_CALLS * slowest].max
        lead_in = [SLICE_NS * LEAD_IN_SHARE, LEAD_IN_CALLS * slowest].max
        call_ns.transform_values do |own|
          shared = [call_ns.values.grep(own..(own * ALIKE)).max, 0.1].max
          next { calls: 1.0, lead_in: 0 } if shared >= NO_LEAD_IN_NS

          { calls: [slice.fdiv(shared), 2.0].max.round(1), lead_in: [lead_in.fdiv(shared).round, 1].max }
        end
      end

      # A process's usual time per call. Variants that were timed side by side size each other better than pilots do.
      #: (untyped) -> untyped
      def self.call_ns(process)
        calls, walls = process[:slices].values_at(:calls, :wall_ns).map do |column|
          column.drop(process[:warmup_slices])
        end
        walls.zip(calls).map { |wall, count| wall.fdiv(count) }.sort[calls.size / 2]
      end
    end
  end
end
