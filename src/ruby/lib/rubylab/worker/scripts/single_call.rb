# frozen_string_literal: true

require_relative "../counters"
require_relative "../probe"
require_relative "../stopwatch"

module Rubylab
  module Worker
    module Scripts
      # Takes the figures of one call, with no call before it.
      module SingleCall
        # Counting the `bytes` slows the call, so then it has no times.
        #: (bytes: bool) { () -> void } -> single_call
        def self.measure(bytes:, &call)
          reading, counted = bytes ? count(&call) : [time(&call), nil]
          { reading: reading, bytes: counted, peak_memory: Probe.peak_memory }
        end

        # The stopwatch has a first use of its own, which allocates.
        #: () { () -> void } -> Hash[Symbol, Integer?]
        def self.time
          stopwatch = Stopwatch.new(Counters.new)
          is_ready = false #: bool
          work = lambda do |_calls|
            yield if is_ready
            -1
          end
          2.times do
            stopwatch.slice(work, 0, 1)
            is_ready = true
          end
          Stopwatch::FIELDS.zip(stopwatch.reading).to_h
        end

        #: () { () -> void } -> [Hash[Symbol, Integer?], Integer]
        def self.count
          require_relative "../observing/allocations"
          census = Allocations.new
          found = census.count do
            census.resume
            yield
            census.pause
          end
          rows = found[:allocated].reject { |file, *| file.include?("/rubylab/worker/") }
          [{ allocations: rows.map { |row| row[3] }.inject(0, :+) }, rows.map(&:last).inject(0, :+)]
        end
        private_class_method :time, :count
      end
    end
  end
end
