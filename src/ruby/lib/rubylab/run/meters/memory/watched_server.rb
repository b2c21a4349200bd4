# frozen_string_literal: true

module Rubylab
  module Run
    module Meters
      # A server with all its workers, as MemoryWatch sees it. Its calls are requests.
      class WatchedServer
        # @rbs @driver: Load::Driver

        # A server gains memory steadily while it warms up, so that must be over well before the calls that decide.
        WARMUPS_PER_WATCH = 6

        # Both count each client's actions.
        attr_reader :calls, :least_calls #: Integer

        # Each client warms it up with so many actions.
        #: (Load::Driver, Integer) -> void
        def initialize(driver, warmup_actions)
          @driver = driver
          @calls = 0
          @least_calls = WARMUPS_PER_WATCH * warmup_actions
        end

        #: () -> String
        def variant = @driver.server.variant

        # Each client does so many actions.
        #: (Integer) -> void
        def run(actions)
          @driver.burst(actions, paced: false)
          @calls += actions
        end

        # Now and then an idle thread keeps its last request all the same. So this is the lower of two readings.
        #: () -> memory_reading
        def reading
          first = one_reading
          return first if calls.zero?

          run(1)
          second = one_reading
          second.fetch(:blocks) < first.fetch(:blocks) ? second : first
        end

        # The steps of Worker::Leftovers, in all its processes at once.
        #: (Integer, Integer, Integer) -> traced_leftovers
        def leftovers(traced, later, last)
          memory = @driver.server.memory
          memory.ask(:start_tracing)
          traced_requests = requests_in(traced)
          memory.ask(:stop_tracing)
          later_requests = requests_in(later)
          run(last) if memory.ask(:take_stock).sum.positive?
          [memory.ask(:findings), traced_requests, later_requests]
        end

        private

        #: () -> memory_reading
        def one_reading
          server = @driver.server
          bytes, blocks = server.memory.read
          { calls: @driver.requests.size, bytes:, blocks:, resident: server.tree.resident_memory.to_i,
            proportional: server.tree.memory.to_i }
        end

        #: (Integer) -> Integer
        def requests_in(actions)
          before = @driver.requests.size
          run(actions)
          @driver.requests.size - before
        end
      end
    end
  end
end
