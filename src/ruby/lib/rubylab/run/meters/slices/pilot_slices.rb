# frozen_string_literal: true

require_relative "call_figures"
require_relative "slice_schedule"
require_relative "turns"

module Rubylab
  module Run
    module Meters
      # A pilot's short run of the code, and what that says of how to size the rounds.
      class PilotSlices
        # @rbs @costs: Worker::fixed_costs
        # @rbs @state: SteadyState

        # The shares of the budget for which it runs the code: at least, and at most while waiting for a steady state.
        MIN_SHARE = 0.015
        MAX_SHARE = 0.06
        # With less, its only slices could be of a few calls, whose time is mostly that of reading the clocks.
        MIN_SECONDS = 0.003
        # A larger budget goes to the rounds, which wait for their own steady state.
        MAX_BUDGET = 10.0
        MIN_CPU_SHARE = 0.8
        # Threads that use less CPU time than either of these are idle, as those that Rails keeps are.
        MIN_THREADS_SHARE = 0.02
        MIN_THREADS_NS = 500_000
        # Fewer page faults than this in a millisecond cost about a hundredth of the time or less.
        FAULTS_PER_MS = 3.0

        attr_reader :log #: SliceLog

        #: (_Worker, Worker::fixed_costs, Float, _Clock) -> void
        def initialize(worker, costs, budget, clock)
          @costs = costs
          seconds = [budget, MAX_BUDGET].min
          turns = Turns.new([worker], { worker.variant => costs[:block_setup_ns] }, Random.new(0))
          limits = SliceSchedule::Limits.new(jit_calls: costs[:jit_calls], min_warmup: 0.0, fixed_warmup: false,
                                             min_seconds: [seconds * MIN_SHARE, MIN_SECONDS].max,
                                             max_seconds: seconds * MAX_SHARE)
          @state = SliceSchedule.new(turns, limits, clock).run(clock.now)
          @log = turns.logs.fetch(worker.variant)
        end

        # `of_process` are the fields that no slice shows.
        #: (other_threads_ns: Integer?, **untyped) -> CallFigures
        def figures(other_threads_ns:, **of_process)
          settling = @state.reached? ? 0...@state.counters_settled_turns : 0...log.size
          late = (@state.warmup_turns..) #: Range[Integer?]
          milliseconds = log.own_ns(late) / 1e6
          uses_heap = log.sum(:page_faults, 0..) > FAULTS_PER_MS * milliseconds || log.sum(:gc_runs, 0..).positive?
          waits = !log[:cpu_ns].nil? && log.sum(:cpu_ns, late) < MIN_CPU_SHARE * log.own_ns(late)
          threaded = other_threads_ns.to_i > [MIN_THREADS_SHARE * log.sum(:cpu_ns, 0..), MIN_THREADS_NS].max.to_f
          objects = log.sum(:allocations, late).fdiv(log.sum(:calls, late))
          CallFigures.new(call_ns: log.call_ns, objects:, settle_ns: log.sum(:elapsed_ns, settling), uses_heap:, waits:,
                          threaded:, **@costs, **of_process)
        end
      end
    end
  end
end
