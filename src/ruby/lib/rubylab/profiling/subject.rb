# frozen_string_literal: true

require_relative "../run/meters/call_costs"
require_relative "../run/treatment_check"
require_relative "places"

module Rubylab
  module Profiling
    # A warm worker of one variant, which is there to be looked into and gives no verdict.
    class Subject
      # @rbs @costs: Run::Meters::CallCosts?
      # @rbs @timing_seconds: Float

      MAX_WARMUP_SECONDS = 0.4

      attr_reader :launch #: Toolchain::Launch
      attr_reader :worker #: Processes::WorkerChannel
      attr_reader :places #: Places
      attr_reader :proof #: Run::Records::Proof
      # The calls that take a millisecond or two.
      attr_reader :batch #: Integer

      #: (Toolchain::Launch, Definition::Benchmarks::InWorker, Processes::WorkerChannel, Float) -> void
      def initialize(launch, benchmark, worker, timing_seconds)
        @launch = launch
        @worker = worker
        @timing_seconds = timing_seconds
        @places = Places.new(benchmark, launch)
        @batch = worker.observe(:warm_up, ([2 * timing_seconds, MAX_WARMUP_SECONDS].min * 1e9).to_i)
        @proof = Run::TreatmentCheck.new(launch, worker.state).proof
      end

      #: () -> Integer
      def pid = worker.observe(:pid)

      #: () -> Run::Meters::CallCosts
      def costs = @costs ||= Run::Meters::CallCosts.measure(worker, batch, (@timing_seconds * 1e9).to_i)
    end
  end
end
