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

        # All at once, since the kernel takes some milliseconds to free each one's memory.
        #: (Array[Processes::WorkerChannel]) -> void
        def self.stop(workers) = workers.map(&:process).each(&:kill).each(&:stop)

        # They live for the length of the block.
        #: [Outcome] (Array[Toolchain::Launch], job_choices, starter, ?patience: Integer) { (Array[Processes::WorkerChannel]) -> Outcome } -> Outcome
        def open(launches, choices, start_worker, patience: 1)
          workers = [] #: Array[Processes::WorkerChannel]
          start(workers, launches, choices, start_worker, patience:)
          yield workers
        ensure
          Workers.stop(workers.to_a)
        end

        # They start, and run their setups, side by side. Each is added to `workers` at once, so that the caller can
        # stop it whatever happens.
        #: (Array[Processes::WorkerChannel], Array[Toolchain::Launch], job_choices, starter, patience: Integer) -> void
        def start(workers, launches, choices, start_worker, patience:)
          jobs = launches.map do |launch|
            assignment = Assignment.new(@benchmark, launch)
            workers << Processes::WorkerChannel.new(start_worker.call(assignment), @timeout, assignment.sources)
            assignment.job(seed: choices[:seed], unroll: choices[:unroll], pilot: choices[:pilot],
                           ballast: choices[:ballast])
          end
          jobs.zip(workers) { |job, worker| worker&.order_prepare(job) }
          workers.each { |worker| worker.await_ready(patience) }
        end
      end
    end
  end
end
