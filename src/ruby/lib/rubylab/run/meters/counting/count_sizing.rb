# frozen_string_literal: true

require_relative "../../../support/value"

module Rubylab
  module Run
    module Meters
      # How much is counted in each process. It is the same for all variants, so that each does the same work.
      class CountSizing < Support::Value
        # The slowest variant's calls would take this long without valgrind.
        COUNTED_NS = 4_000_000
        MAX_CALLS = 10_000
        # Each call is then fenced off by itself, and callgrind writes out its counts twice for it.
        MAX_CALLS_WITH_BEFORE_EACH = 50
        # A collection in a short count would be luck, so the collector is off. But a call that needs this many would
        # then fill the memory.
        MAX_GC_RUNS_PER_CALL = 4

        attr_reader :counted_calls #: Integer
        # Whether the collector is on.
        attr_reader :collector #: bool

        #: (Array[CallCosts], before_each: bool) -> void
        def initialize(costs, before_each:)
          slowest_ns = [*costs.map(&:cpu_ns), 1.0].max
          counted_calls = (COUNTED_NS / slowest_ns).ceil.clamp(1, before_each ? MAX_CALLS_WITH_BEFORE_EACH : MAX_CALLS)
          super(counted_calls:, collector: costs.any? { |each| each.gc_runs > MAX_GC_RUNS_PER_CALL })
        end
      end
    end
  end
end
