# frozen_string_literal: true

require_relative "../../../toolchain/preload"
require_relative "../workers"
require_relative "memory_counter"

module Rubylab
  module Run
    module Meters
      # A worker, as MemoryWatch sees it.
      class WatchedWorker
        # @rbs @channel: Processes::WorkerChannel

        # A JIT compiles the worker's own methods after so many calls, which must not happen during the watch.
        JIT_THRESHOLD = 32

        attr_reader :calls #: Integer

        # Yields one for each launch, once they have run their setups.
        #: [Outcome] (Workers, Array[Toolchain::Launch], Integer) { (Array[WatchedWorker]) -> Outcome } -> Outcome
        def self.open(workers, launches, seed)
          counter = MemoryCounter.new
          start = lambda do |assignment|
            assignment.start_observed_worker(Toolchain::Preload.prefix(counter.variables(assignment.launch)), [])
          end #: starter
          workers.open(launches, { seed:, unroll: false, pilot: false }, start, patience: launches.size) do |channels|
            yield channels.map { |channel| new(channel) }
          end
        end

        #: (Processes::WorkerChannel) -> void
        def initialize(channel)
          @channel = channel
          @calls = 0
          JIT_THRESHOLD.times { run(0) }
        end

        #: () -> String
        def variant = @channel.variant

        #: () -> Integer
        def least_calls = 0

        #: (Integer) -> void
        def run(calls)
          @channel.watch(:run, calls)
          @calls += calls
        end

        #: () -> memory_reading
        def reading
          bytes, blocks = @channel.watch(:live_memory)
          { calls:, bytes:, blocks: }
        end

        #: (Integer, Integer, Integer) -> traced_leftovers
        def leftovers(traced, later, last) = [[@channel.watch(:leftovers, traced, later, last)], traced, later]
      end
    end
  end
end
