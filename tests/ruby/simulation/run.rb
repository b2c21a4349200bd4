# frozen_string_literal: true

require "rubylab"
require_relative "code"
require_relative "machine"
require_relative "worker"

module Simulation
  # A whole run of two variants on two cores: the gem's own pilots, plan, timetable and rounds, with no process.
  class Run
    Meters = Rubylab::Run::Meters
    CORES = 2
    JIT_CALLS = 30
    BENCHMARK = Struct.new(:default_budget).new(10.0)

    Round = Struct.new(:slot, :outcome, :seconds) do
      def log_ratio
        baseline, candidate = outcome.logs.values.map { |log| per_call(log) }
        Math.log(candidate / baseline)
      end

      # As readers/slice_times.py has it.
      def per_call(log)
        measured = (outcome.warmup_turns...log.size)
        weighted = ->(&value) { measured.sum { |at| value.call(at..at).fdiv([log[:long][at], 1].max) } }
        running = weighted.call { log.own_ns(_1) - log.sum(:gc_ns, _1) } / weighted.call { log.sum(:calls, _1) }
        collecting = log.sum(:gc_ns, measured) + log.sum(:lead_in_gc_ns, measured)
        running + collecting.fdiv(log.sum(:calls, measured) + log.sum(:lead_in, measured))
      end
    end

    attr_reader :plan, :rounds

    # The `settings` are the user's, who by default has given no budget.
    def initialize(baseline, candidate, seed:, busy: false, **settings)
      @codes = { "baseline" => baseline, "candidate" => candidate }
      @random = Random.new(seed)
      @machine = Machine.new(Random.new(-seed), busy:)
      @settings = Rubylab::Definition::Settings.new(settings, [BENCHMARK])
      @rounds = []
      @plan = make_plan(@settings.budget_for(BENCHMARK))
      measure
    end

    def seconds = @machine.now

    def true_log_ratio = Math.log(@codes["candidate"].long_run_ns / @codes["baseline"].long_run_ns)

    def error = (rounds.sum(&:log_ratio) / rounds.size) - true_log_ratio

    # Whether the user would be told that it never settled.
    def unsettled? = 2 * rounds.count { |round| round.outcome.unsettled.any? } >= rounds.size

    private

    def make_plan(budget)
      figures = {}
      @machine.in_lanes(CORES) { |lane| figures[@codes.keys[lane]] = pilot(@codes.keys[lane], budget) }
      cost = Meters::SlicePlan.new(figures.slice(*@codes.keys), @settings, budget, cores: CORES,
                                                                                   lanes: CORES).round_cost
      times = { budget:, seconds: budget - seconds, spare_seconds: @settings.spare_for(BENCHMARK) }
      Rubylab::Run::Planner.new(cost, @settings, **times).plan("simulated", @codes.keys)
    end

    def pilot(variant, budget)
      code = @codes[variant]
      @machine.sleep(code.setup_seconds)
      costs = { floor_ns: 20.0, jit_calls: code.jit ? JIT_CALLS : 0, block_setup_ns: 0.0 }
      slices = Meters::PilotSlices.new(Worker.new(variant, code, @machine, @random), costs, budget, @machine)
      slices.figures(other_threads_ns: 0, peak_memory: 30_000_000, start_seconds: code.setup_seconds,
                     start_cpu_seconds: code.setup_seconds, jit: code.jit, slow_jit: false)
    end

    def measure
      timetable = Rubylab::Run::Timetable.new(plan, [*0...plan.rounds], @settings, @random, clock: @machine)
      slice_rounds = Meters::SliceRounds.new(fixed_warmup: false)
      @machine.in_lanes(plan.lanes) do |lane|
        while (entry = timetable.next_round(lane))
          rounds << round(slice_rounds, entry.last)
          short = slice_rounds.short_round_seconds(plan.sizing)
          @plan = timetable.shorten(short) || plan if short
        end
      end
    end

    def round(slice_rounds, slot)
      start = seconds
      @machine.work(@codes.values.sum(&:setup_seconds) * 1e9)
      workers = @codes.map { |variant, code| Worker.new(variant, code, @machine, slot.random) }
      outcome = slice_rounds.run(workers, plan.sizing, slot, @machine)
      Round.new(slot, outcome, seconds - start)
    end
  end
end
