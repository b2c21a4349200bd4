# frozen_string_literal: true

require_relative "../../processes/worker_channel"
require_relative "../assignment"

module Rubylab
  module Run
    module Meters
      # Starts the workers of one benchmark, and stops them again.
      class Workers
        # @rbs @benchmark: Definition::Benchmarks::InWorker
        # @rbs @timeout: Float

        #: (Definition::Benchmarks::InWorker, Float) -> void
        def initialize(benchmark, timeout)
          @benchmark = benchmark
          @timeout = timeout
        end

        # They start, and run their setups, side by side.
        #: [Outcome] (Array[Toolchain::Launch], job_choices, starter, ?patience: Integer) { (Array[Processes::WorkerChannel]) -> Outcome } -> Outcome
        def open(launches, choices, start_worker, patience: 1)
          workers = [] #: Array[Processes::WorkerChannel]
          jobs = launches.map do |launch|
            assignment = Assignment.new(@benchmark, launch)
            workers << Processes::WorkerChannel.new(start_worker.call(assignment), @timeout, assignment.sources)
            assignment.job(seed: choices[:seed], unroll: choices[:unroll], pilot: choices[:pilot],
                           ballast: choices[:ballast])
          end
          jobs.zip(workers) { |job, worker| worker&.order_prepare(job) }
          workers.each { |worker| worker.await_ready(patience) }
          yield workers
        ensure
          # All at once, since the kernel takes some milliseconds to free each one's memory.
          processes = workers.to_a.map(&:process)
          processes.each(&:kill)
          processes.each(&:stop)
        end
      end
    end
  end
end
