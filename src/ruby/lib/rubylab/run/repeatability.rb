# frozen_string_literal: true

require_relative "../definition/benchmarks/script"
require_relative "../processes/parallel"
require_relative "../processes/variant_failure"
require_relative "../processes/worker_channel"
require_relative "assignment"
require_relative "meters/calls"
require_relative "side_check"

module Rubylab
  module Run
    # Some tools call a report once. Calling it many times is far more precise, and is done only where every variant
    # shows that its second call does the same work as its first.
    module Repeatability
      #: (Definition::Benchmarks::Base, Array[Toolchain::Launch], Definition::Settings) -> void
      def self.settle(benchmark, launches, settings)
        return unless benchmark.is_a?(Definition::Benchmarks::Script) && benchmark.first_calls_count?

        benchmark.single = false
        return if benchmark.stateful?(settings)

        found = Processes::Parallel.map(launches, Meters::Calls.starts_at_once(settings)) do |launch|
          repeats?(benchmark, launch, settings)
        end
        benchmark.single = !found.all?
      end

      # A fault of the first call will show again in the pilot.
      #: (Definition::Benchmarks::Script, Toolchain::Launch, Definition::Settings) -> bool
      def self.repeats?(benchmark, launch, settings)
        assignment = Assignment.new(benchmark, launch)
        job = assignment.job(seed: settings.seeds.fetch(0), unroll: false, pilot: false)
        answer, = SideCheck.around(launch) do
          Processes::WorkerChannel.open(assignment.start_worker, settings.timeout, []) do |worker|
            worker.report_repeats?(job, bytes: benchmark.main_metric == "allocated_bytes")
          end
        end
        answer
      rescue Processes::VariantFailure
        false
      end
      private_class_method :repeats?
    end
  end
end
