# frozen_string_literal: true

require_relative "../../../worker/stopwatch"

module Rubylab
  module Run
    module Meters
      # Every slice of one worker so far, by column. A counter that its Ruby lacks has no column.
      class SliceLog
        # @rbs @columns: Hash[Symbol, Array[Integer]]
        # @rbs @block_setup_ns: Float

        # The share by which each slice moves the estimate of a call's time.
        SMOOTHING = 0.25
        # What the result file keeps as it is.
        RECORDED = %i[calls wall_ns cpu_ns stolen_ns allocations gc_runs gc_ns page_faults long lead_in
                      lead_in_gc_ns].freeze #: Array[Symbol]

        # The recent time from one call to the next, with its `before_each`. Zero while the clock has not moved.
        attr_reader :call_ns #: Float

        #: (Float, Float, ?Hash[Symbol, Array[Integer]]) -> void
        def initialize(call_ns, block_setup_ns, columns = {})
          @call_ns = call_ns
          @block_setup_ns = block_setup_ns
          @columns = columns
        end

        #: (Array[Integer?], calls: Integer, lead_in: Integer, long: Integer, page_faults: Integer?) -> void
        def add(reading, calls:, lead_in:, long:, page_faults:)
          slice = Worker::Stopwatch::FIELDS.zip(reading).to_h
          slice.merge!(calls:, lead_in:, long:, page_faults:)
          slice.each { |name, value| (@columns[name] ||= []) << value if value }
          spent = slice[:elapsed_ns].to_f - slice[:stolen_ns].to_f
          latest = [spent - @block_setup_ns, spent / 10].max / (calls + lead_in)
          # A first call can be a thousand times as slow as the next, so a large fall is followed at once.
          @call_ns = @call_ns.zero? || latest < @call_ns / 2 ? latest : @call_ns + (SMOOTHING * (latest - @call_ns))
        end

        # As it was after so many slices.
        #: (Integer) -> SliceLog
        def first(count) = SliceLog.new(call_ns, @block_setup_ns, @columns.transform_values { |all| all.first(count) })

        #: (Symbol) -> Array[Integer]?
        def [](column) = @columns[column]

        #: (Symbol, Range[Integer?]) -> Integer
        def sum(column, slices) = @columns[column].to_a[slices].to_a.sum

        #: (Range[Integer?]) -> Integer
        def own_ns(slices) = sum(:wall_ns, slices) - sum(:stolen_ns, slices)

        # The collector's part is taken over the lead-ins too.
        #: (Range[Integer?]) -> Float
        def ns_per_call(slices)
          calls = sum(:calls, slices)
          gc_ns = sum(:gc_ns, slices)
          collecting = (gc_ns + sum(:lead_in_gc_ns, slices)).fdiv(calls + sum(:lead_in, slices))
          (own_ns(slices) - gc_ns).fdiv(calls) + collecting
        end

        #: () -> Integer
        def size = @columns[:calls].to_a.size

        # Every process reads the same monotonic clock, so one `origin_ns` keeps their order.
        #: (Integer, Integer?) -> Hash[Symbol, Array[Integer]]
        def recorded(origin_ns, other_threads_ns)
          at_us = @columns.fetch(:start_ns).map { |nanoseconds| (nanoseconds - origin_ns) / 1000 }
          columns = { at_us: at_us, **@columns.slice(*RECORDED) }
          return columns unless other_threads_ns && columns.key?(:cpu_ns)

          # Any more than this is the cost of reading the CPU's clock around each call.
          most = @columns.fetch(:wall_ns).map { |wall| wall + other_threads_ns }
          columns.merge(cpu_ns: @columns.fetch(:cpu_ns).zip(most).map { |both| both.compact.min.to_i })
        end
      end
    end
  end
end
