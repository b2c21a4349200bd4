# frozen_string_literal: true

require_relative "../../machine"

module Rubylab
  module Run
    module Meters
      # A real worker, as Turns sees it. The tests put simulated ones in its place.
      class TimedWorker
        # @rbs @channel: Processes::WorkerChannel
        # @rbs @pid: Integer

        # The worker has been ordered to start its slices, and this waits until it has.
        #: (Processes::WorkerChannel) -> void
        def initialize(channel)
          @channel = channel
          @pid = channel.await_start_of_slices
        end

        #: () -> String
        def variant = @channel.variant

        #: (Integer, Integer) -> Array[Integer?]
        def slice(lead_in, calls) = @channel.slice(lead_in, calls)

        # They are read from outside, so that the worker makes no garbage for them.
        #: () -> Integer?
        def page_faults = Machine.page_faults(@pid)

        #: () -> Integer?
        def peak_memory = Machine.peak_memory(@pid)
      end
    end
  end
end
