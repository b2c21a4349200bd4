# frozen_string_literal: true

# How many rounds a budget gets, and how its time is handed out, on a clock that the test moves.
class TimetableTest < Minitest::Test
  Run = Rubylab::Run
  Clock = Struct.new(:now)

  def test_cheap_rounds_are_many_and_dear_ones_few
    assert_equal([63, 16, 2], [0.25, 1.0, 30.0].map { |seconds| plan(seconds).rounds })
  end

  def test_a_long_warm_up_is_cut_short_before_it_costs_the_fourth_round_or_the_budget
    short = plan(16.0)

    assert_equal [4, 10.0], [short.rounds, short.rounds * short.seconds_per_round]
  end

  def test_a_second_lane_nearly_doubles_the_rounds
    assert_equal([8, 16], [1, 2].map { |lanes| plan(1.0, lanes:).rounds })
  end

  def test_every_seed_gets_as_many_rounds
    assert_equal 15, plan(1.0, seeds: [1, 2, 3, 4, 5]).rounds
  end

  def test_the_rounds_fill_the_budget_and_the_witness_lives_longest
    rounds, seconds = play(plan(1.0)) { 0.0 }
    witness, *others = rounds

    assert_equal [true, [false]], [witness.first, others.map(&:first).uniq]
    assert_includes 9.5..10.0, seconds
    assert_operator witness.last, :>, 3 * others.map(&:last).max
  end

  def test_rounds_that_need_longer_cost_the_last_rounds_and_not_the_budget
    rounds, seconds = play(plan(1.0)) { 2.4 }

    assert_equal 7, rounds.size
    assert_operator seconds, :<, 11
  end

  def test_a_number_of_rounds_that_the_user_gave_is_kept
    assert_equal 16, play(plan(1.0, rounds: 16)) { 2.4 }.first.size
  end

  def test_short_rounds_fill_the_time_that_is_left_with_whole_cycles_of_the_seeds
    long = plan(1.0, seeds: [1, 2, 3])
    pending = [*6...long.rounds]
    timetable = Run::Timetable.new(long, pending, @settings, Random.new(1), seconds: 5.0, clock: Clock.new(0.0))
    short = timetable.shorten(0.25)

    assert_equal [15, 45, 6], [long.rounds, short.rounds, short.short_from]
    assert_in_delta 10, short.rounds * short.seconds_per_round
    assert_nil timetable.shorten(0.1)
  end

  def test_a_number_of_rounds_that_the_user_gave_is_not_raised
    fixed = plan(1.0, rounds: 16)

    assert_nil Run::Timetable.new(fixed, [*0...16], @settings, Random.new(1), clock: Clock.new(0.0)).shorten(0.1)
  end

  private

  def plan(seconds, lanes: 2, **options)
    @settings = Rubylab::Definition::Settings.new(options)
    cost = Run::Meters::RoundCost.new(min_seconds: seconds / 4, usual_seconds: seconds, nominal_seconds: 1.0, lanes:,
                                      elastic: true)
    Run::Planner.new(cost, @settings, budget: 10.0, seconds: 10.0).plan("x", %w[a b])
  end

  # Each round lasts until its deadline, and at least as long as the block says. Returns whether each was the witness
  # with its length, and the time of all.
  def play(plan)
    clock = Clock.new(0.0)
    timetable = Run::Timetable.new(plan, [*0...plan.rounds], @settings, Random.new(1), clock:)
    free_at = [*0...plan.lanes].to_h { |lane| [lane, 0.0] }
    rounds = []
    until free_at.empty?
      lane, clock.now = free_at.min_by(&:last)
      _, slot = timetable.next_round(lane)
      next free_at.delete(lane) unless slot

      free_at[lane] = [slot.deadline, clock.now + yield].max
      rounds << [slot.witness, free_at[lane] - clock.now]
    end
    [rounds, clock.now]
  end
end
