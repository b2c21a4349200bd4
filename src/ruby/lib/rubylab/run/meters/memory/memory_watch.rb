# frozen_string_literal: true

require_relative "../../../support/clock"
require_relative "../../records/memory_curve"

module Rubylab
  module Run
    module Meters
      # Gives some processes the same calls, ever more of them, and reads their live memory in between.
      class MemoryWatch
        # @rbs @curves: Hash[_Watched, Records::MemoryCurve]
        # @rbs @clock: _Clock
        # @rbs @calls: Integer
        # @rbs @seconds_per_call: Hash[_Watched, Float]
        # @rbs @reading_seconds: Hash[_Watched, Float]

        MIN_CALLS = 8
        # Growth over fewer calls says little, so these are made although the time is up, if they take no longer.
        FEW_CALLS = 1024
        FEW_CALLS_SECONDS = 1.0
        MAX_CALLS = 100_000_000
        # All processes together may gain this much, so that a large leak does not take the machine's memory.
        MAX_GAIN_BYTES = 512 << 20
        # A reading costs two full collections. So the calls double between readings, until the end is within this
        # factor, and from there on they double in four steps.
        NEAR_THE_END = 16.0
        FINE_STEP = 2**0.25 #: Float

        #: (Array[_Watched], ?clock: _Clock) -> void
        def initialize(processes, clock: Support::Clock)
          @curves = processes.to_h { |process| [process, Records::MemoryCurve.new(process.variant)] }
          @clock = clock
          @calls = 0
          @seconds_per_call = Hash.new(0.0)
          @reading_seconds = {}
        end

        # All go on until the `deadline`, or until one has gained its share. Those that are still growing then go on
        # until the `limit`, since they may yet level off.
        #: (Float, ?Float) -> Array[Records::MemoryCurve]
        def run(deadline, limit = deadline)
          all = @curves.keys
          all.each { |process| read(process) }
          step(all, deadline) while all_go_on?(all, deadline)
          open = all
          while (open = open.select { |process| @curves.fetch(process).growing? && !full?(process) }).any?
            break unless fits?(open, FINE_STEP, limit) || too_few?(open)

            step(open, limit)
          end
          @curves.values
        end

        private

        #: (Array[_Watched], Float) -> bool
        def all_go_on?(all, deadline)
          return true if @calls < MIN_CALLS

          all.none? { full?(_1) } && (@calls < all.map(&:least_calls).max.to_i || fits?(all, FINE_STEP, deadline))
        end

        #: (Array[_Watched]) -> bool
        def too_few?(processes)
          @calls < FEW_CALLS && @calls * processes.sum(0.0) { |each| @seconds_per_call[each] } < FEW_CALLS_SECONDS
        end

        #: (_Watched, ?Float) -> bool
        def full?(process, factor = 1.0) = factor * @curves.fetch(process).gain > MAX_GAIN_BYTES / @curves.size

        # Whether the calls so far can be multiplied by this factor.
        #: (Array[_Watched], Float, Float) -> bool
        def fits?(processes, factor, deadline)
          more = (@calls * (factor - 1)).ceil
          seconds = processes.sum(0.0) do |process|
            (more * @seconds_per_call[process]) + @reading_seconds.fetch(process)
          end
          @calls + more <= MAX_CALLS && @clock.now + seconds <= deadline
        end

        #: (Array[_Watched], Float) -> void
        def step(processes, deadline)
          is_far = fits?(processes, NEAR_THE_END, deadline) && processes.none? { full?(_1, NEAR_THE_END) }
          more = [(@calls * (is_far ? 1.0 : FINE_STEP - 1)).round, 1].max
          processes.each do |process|
            start = @clock.now
            process.run(more)
            @seconds_per_call[process] = (@clock.now - start) / more.to_f
            read(process)
          end
          @calls += more
        end

        #: (_Watched) -> void
        def read(process)
          start = @clock.now
          @curves.fetch(process).add(process.reading)
          @reading_seconds[process] = @clock.now - start
        end
      end
    end
  end
end
