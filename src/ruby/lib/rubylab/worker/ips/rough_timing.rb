# frozen_string_literal: true

require_relative "../counters"

module Rubylab
  module Worker
    module Ips
      # A few milliseconds of one report, with the methods of the gem's statistics. Rates are calls a second.
      class RoughTiming
        BATCH_MICROSECONDS = 2000
        BATCHES = 5
        MAX_CYCLE = 1 << 20

        attr_reader :samples #: Array[Float]
        attr_reader :microseconds #: Float
        # The calls in each batch, and in all.
        attr_reader :cycle, :iterations #: Integer

        #: (Scripts::Entry) -> void
        def initialize(entry)
          @cycle = 1
          @cycle *= 2 while cycle < MAX_CYCLE && batch(entry) < BATCH_MICROSECONDS
          times = Array.new(BATCHES) { batch(entry) }
          @samples = times.map { |time| cycle * 1e6 / time }
          @microseconds = times.inject(0.0, :+)
          @iterations = cycle * BATCHES
        end

        #: () -> Float
        def central_tendency
          iterations * 1e6 / microseconds
        end

        # The standard deviation of the samples.
        #: () -> Integer
        def error
          squares = samples.map { |rate| (rate - central_tendency)**2 }
          Math.sqrt(squares.inject(0.0, :+) / samples.size).round.to_i
        end

        #: () -> Float
        def error_percentage
          100.0 * error / central_tendency
        end

        #: (RoughTiming) -> bool
        def overlaps?(other)
          (central_tendency - other.central_tendency).abs < error + other.error
        end

        # The faster one's rate over the slower one's, and no error.
        #: (RoughTiming) -> [Float, nil]
        def slowdown(other)
          ratio = other.central_tendency / central_tendency
          [ratio > 1 ? ratio : 1 / ratio, nil]
        end
        alias speedup slowdown

        #: () -> nil
        def footer; end

        private

        # In microseconds, and never zero.
        #: (Scripts::Entry) -> Float
        def batch(entry)
          start = Counters.now
          entry.call_times(cycle)
          [Counters.now - start, 1].max / 1e3
        end
      end
    end
  end
end
