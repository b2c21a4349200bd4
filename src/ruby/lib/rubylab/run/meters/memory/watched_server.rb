# frozen_string_literal: true

module Rubylab
  module Run
    module Meters
      # A server with all its workers, as MemoryWatch sees it. Its calls are requests.
      class WatchedServer
        # @rbs @driver: Load::Driver

        # A server gains memory steadily while it warms up, so that must be over well before the calls that decide.
        WARMUPS_PER_WATCH = 6

        attr_reader :least_calls #: Integer

        # Each client warms it up with so many actions.
        #: (Load::Driver, Integer) -> void
        def initialize(driver, warmup_actions)
          @driver = driver
          @least_calls = WARMUPS_PER_WATCH * warmup_actions
        end

        #: () -> String
        def variant = @driver.server.variant

        # Each client does so many actions.
        #: (Integer) -> void
        def run(actions) = @driver.burst(actions, paced: false)

        #: () -> memory_reading
        def reading
          server = @driver.server
          bytes, blocks = server.live_memory
          { calls: @driver.requests.size, bytes:, blocks:, resident: server.tree.resident_memory.to_i,
            proportional: server.tree.memory.to_i }
        end
      end
    end
  end
end
