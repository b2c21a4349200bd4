# frozen_string_literal: true

require_relative "../../cores"
require_relative "../../machine"
require_relative "../workers"

module Rubylab
  module Run
    module Meters
      # Reads peak memory in processes that do nothing else. A timed one allocates a little between its slices, which
      # changes where `malloc` puts large blocks, and so moves the calls at which its peak takes a step.
      class UntimedPeaks
        # @rbs @workers: Workers

        #: (Workers) -> void
        def initialize(workers)
          @workers = workers
        end

        # Each variant's peak after so many calls, and after as many again. They keep to the `core`, if there is one.
        #: (Array[Toolchain::Launch], job_choices, calls: Integer, core: Integer?) -> Hash[String, peaks]
        def read(launches, job, calls:, core:)
          start = ->(assignment) { assignment.start_bare_worker(Cores.pinning_prefix(core)) } #: starter
          launches.to_h do |launch|
            @workers.open([launch], job, start) do |workers|
              first, last = Array.new(2) { Machine.peak_memory(workers.fetch(0).run(calls)) }
              [launch.name, { peak_memory: first, last_peak_memory: last }]
            end
          end
        end
      end
    end
  end
end
