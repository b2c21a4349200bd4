# frozen_string_literal: true

require_relative "simulation/cases"

# The simulation is plain arithmetic, which takes a third less time when it is compiled.
RubyVM::YJIT.enable

# Whole runs with the default settings, on processes whose true costs are known.
class SimulatedRunsTest < Minitest::Test
  RUNS = Hash.new { |known, name| known[name] = Simulation.runs(name, 1..2) }
  # Most rounds end before these have warmed up, and too little of the change falls within one for it to be seen.
  SEEN_ONLY_BY_THE_WITNESS = ["a cache that fills", "a cache that fills on both sides"].freeze
  # A round has too few such calls to show that its second one is still cold.
  BIASED = ["slow calls"].freeze

  (Simulation::CASES.keys - SEEN_ONLY_BY_THE_WITNESS - BIASED).each do |name|
    define_method(:"test_the_ratio_is_right_with_#{name.tr(" ", "_")}") do
      assert_in_delta 0, RUNS[name].sum(&:error) / RUNS[name].size, 0.025
    end
  end

  def test_the_witness_has_the_ratio_that_the_short_rounds_miss
    SEEN_ONLY_BY_THE_WITNESS.flat_map { |name| RUNS[name] }.each do |run|
      assert_in_delta run.true_log_ratio, run.rounds.find { |round| round.slot.witness }.log_ratio, 0.045
    end
  end

  def test_slow_calls_get_enough_turns_to_outweigh_a_cold_one
    assert_in_delta 0, RUNS["slow calls"].first.error, 0.07
  end

  def test_both_lanes_are_used_and_one_round_is_a_witness_that_lives_far_longer
    run = RUNS["quiet code"].first
    witnesses, others = run.rounds.partition { |round| round.slot.witness }

    assert_equal [0, 1], others.map { |round| round.slot.lane }.uniq.sort
    assert_equal 1, witnesses.size
    assert_operator witnesses.first.seconds, :>, 5 * others.map(&:seconds).max
  end

  def test_every_run_keeps_to_its_budget_and_settles
    Simulation::CASES.each do |name, (_, _, options)|
      budget = options.to_h.fetch(:budget, 10.0)

      RUNS[name].each do |run|
        assert_in_delta budget, run.seconds, 0.15 * budget, name
        refute_predicate run, :unsettled?, name
      end
    end
  end

  def test_cheap_code_gets_many_rounds_and_code_that_works_its_heap_gets_longer_ones
    cheap, heap = ["quiet code", "rare major collections"].map { |name| RUNS[name].first.rounds.size }

    assert_operator cheap, :>, 30
    assert_operator heap, :<, cheap / 2
  end

  def test_rounds_become_short_once_the_witness_has_shown_that_they_may
    RUNS["a small patch"].each do |run|
      short, long = run.rounds.partition { |round| round.slot.short }

      assert_operator short.size, :>, 3 * long.size
      assert_operator short.map(&:seconds).max, :<, long.map(&:seconds).min / 2
      assert_equal run.rounds.size - short.size, run.plan.short_from
    end
  end

  def test_rounds_stay_long_if_one_side_has_a_cost_that_a_short_life_would_miss
    even = Simulation::Code.new(**Simulation::EVEN)
    late = Simulation::Code.new(**Simulation::EVEN, slower_from: 8000, slower_by: 0.02)

    assert_nil Simulation::Run.new(even, late, seed: 1).plan.short_from
  end

  def test_only_variants_that_work_the_heap_unequally_get_long_slices
    some = Simulation::Code.new(objects: 20)
    others = [{ objects: 22 }, { objects: 40 }, { objects: 20, call_ns: 50_000 }].map { Simulation::Code.new(**_1) }
    pairs = others.map { |other| [some, other] } << [Simulation::PLAIN, Simulation::Code.new(call_ns: 50_000)]
    lengths = pairs.map { |pair| Simulation::Run.new(*pair, seed: 1).plan.sizing.least_slice_ns }

    assert_equal [1.5e6, 1e7, 1e7, 1.5e6], lengths
  end

  def test_a_stray_object_of_the_vm_does_not_make_variants_unlike
    stray = Simulation::Code.new(objects: 0.001)

    assert Simulation::Run.new(Simulation::PLAIN, stray, seed: 1).plan.sizing.alike
  end

  def test_without_a_budget_an_application_gets_a_witness_and_five_more_rounds_in_the_time_that_was_planned
    slow = Simulation::Code.new(setup_seconds: 3.0, call_ns: 5e7)
    run = Simulation::Run.new(slow, slow, seed: 1)

    assert_operator run.rounds.size, :>=, 6
    assert(run.rounds.any? { |round| round.slot.witness })
    assert_in_delta run.seconds, run.plan.rounds * run.plan.seconds_per_round, 0.15 * run.seconds
  end

  def test_without_a_budget_six_rounds_are_kept_although_they_settle_later_than_the_pilot
    late = Simulation::Code.new(setup_seconds: 0.5, objects: 20, young_calls: 80_000, faults: 2)
    run = Simulation::Run.new(late, late, seed: 1)

    assert_operator run.rounds.size, :>=, 6
    refute_predicate run, :unsettled?
  end

  def test_a_budget_or_a_time_limit_that_the_user_gave_is_kept
    slow = Simulation::Code.new(setup_seconds: 3.0, call_ns: 5e7)

    [{ budget: 40 }, { max_time: 40 }].each do |limit|
      assert_in_delta 40, Simulation::Run.new(slow, slow, seed: 1, **limit).seconds, 3
    end
  end

  def test_without_a_budget_more_rounds_are_no_shorter
    slow = Simulation::Code.new(objects: 2000, call_ns: 5e6)
    usual, many = [{}, { rounds: 40 }].map { |given| Simulation::Run.new(slow, slow, seed: 1, **given).plan }

    assert_in_delta usual.seconds_per_round, many.seconds_per_round, 0.1 * usual.seconds_per_round
  end

  def test_a_very_short_round_gets_its_calls_although_it_waits_for_a_core
    machine = Simulation::Machine.new(Random.new(1), busy: false)
    machine.define_singleton_method(:work) { |nanoseconds| [nanoseconds, 2e7].tap { sleep(_1.sum / 1e9) } }
    worker = Simulation::Worker.new("a", Simulation::PLAIN, machine, Random.new(1))
    meters = Rubylab::Run::Meters
    turns = meters::Turns.new([worker], { "a" => 0.0 }, Random.new(1))
    limits = meters::SliceSchedule::Limits.new(jit_calls: 0, min_warmup: 0.0, fixed_warmup: false, min_seconds: 0.01,
                                               max_seconds: 0.02)
    meters::SliceSchedule.new(turns, limits, machine).run(0.0)

    assert_operator turns.logs["a"].sum(:calls, 1..), :>, 50
  end

  def test_the_unrolled_part_of_the_loop_first_runs_in_a_lead_in
    machine = Simulation::Machine.new(Random.new(1), busy: false)
    cold = Simulation::Code.new(call_ns: 100, cold_calls: 1, cold_factor: 500)
    turns = Rubylab::Run::Meters::Turns.new([Simulation::Worker.new("a", cold, machine, Random.new(1))], { "a" => 0.0 },
                                            Random.new(1))
    turns.take_single_calls
    turns.take

    assert_equal [[1, 16], [0, 8]], [turns.logs["a"][:calls], turns.logs["a"][:lead_in]]
  end

  def test_a_jit_that_never_finishes_is_named
    endless = Simulation::Code.new(jit: "yjit", cold_calls: 10**6, cold_factor: 2)
    run = Simulation::Run.new(Simulation::PLAIN, endless, seed: 1, budget: 2.0)

    assert_equal [{ "candidate" => :jit }], run.rounds.map { |round| round.outcome.unsettled }.uniq
  end
end
