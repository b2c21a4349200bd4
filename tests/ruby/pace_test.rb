# frozen_string_literal: true

class PaceTest < Minitest::Test
  FakeClock = Struct.new(:now)

  def setup
    @clock = FakeClock.new(0.0)
    @pace = Rubylab::Run::Meters::Pace.new(@clock)
  end

  def turns(share:, start:, turn: 1, least: 0)
    count = 0
    @pace.round(@clock.now + share) do
      @clock.now += start
      @pace.take_turns(least) do
        @clock.now += turn
        count += 1
      end
    end
    count
  end

  def test_a_slow_start_does_not_starve_its_round_and_later_rounds_pay_for_it
    # The third round expects the mean of the starts so far, (10 + 18) / 2.
    assert_equal([10, 10, 6], [10, 18, 10].map { |start| turns(share: 20, start: start) })
  end

  def test_slow_turns_are_waited_for_but_not_without_end
    turns(share: 20, start: 10)

    assert_equal 4, turns(share: 20, start: 10, turn: 5)
  end

  def test_a_spent_budget_still_gives_the_least
    assert_equal [3, 3], Array.new(2) { turns(share: 0, start: 10, least: 3) }
  end
end
