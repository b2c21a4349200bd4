# frozen_string_literal: true

require_relative "../../support/value"
require_relative "../machine"

module Rubylab
  module Run
    module Meters
      # What one call costs in a warm worker that no profiler is watching.
      class CallCosts < Support::Value
        # Without the time that other programs took, as in a round.
        attr_reader :call_ns, :cpu_ns, :gc_runs #: Float
        # Nil where this Ruby or this system does not tell, and the last two also where there is a `before_each`.
        attr_reader :gc_ns, :kernel_ns, :page_faults #: Float?

        #: (Processes::WorkerChannel, Integer, Integer) -> CallCosts
        def self.measure(worker, batch, nanoseconds)
          pid = worker.observe(:pid)
          faults_before = Machine.page_faults(pid)
          costs = worker.observe(:costs, batch, nanoseconds)
          new(costs, faults_before && (Machine.page_faults(pid).to_i - faults_before))
        end

        #: (Worker::costs, Integer?) -> void
        def initialize(costs, page_faults)
          per_call = costs[:totals].transform_values { |total| total&.fdiv(costs[:calls]) }
          kernel_ns = costs[:kernel_share]&.then { |share| share * per_call[:cpu_ns].to_f }
          super(call_ns: per_call[:wall_ns].to_f - per_call[:stolen_ns].to_f, cpu_ns: per_call[:cpu_ns].to_f,
                gc_runs: per_call[:gc_runs].to_f, gc_ns: per_call[:gc_ns], kernel_ns:,
                page_faults: kernel_ns && page_faults&.fdiv(costs[:calls]))
        end

        # The time on a core and outside the kernel, which is all that perf samples and valgrind counts.
        #: () -> Float
        def user_ns = [cpu_ns, call_ns].min - kernel_ns.to_f
      end
    end
  end
end
