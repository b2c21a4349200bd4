# frozen_string_literal: true

class ForecastTest < Minitest::Test
  Trial = Struct.new(:planned_seconds, :plan)
  Plan = Struct.new(:elastic)

  def sentence(max_time = nil, **options)
    trials = [Trial.new(9.0, Plan.new(true)), Trial.new(5.0, Plan.new(false))]
    Rubylab::Run::Forecast.new(trials, 1.0, Rubylab::Definition::Settings.new(options)).sentence(max_time)
  end

  def test_without_a_budget_the_longest_time_counts_ruby_code_twice
    assert_equal "About 15 s in all, of which the pilots took 1 s, or up to 24 s if the code is slow to settle",
                 sentence
  end

  def test_a_budget_has_no_longer_time_unless_rounds_may_be_added
    assert_equal "About 15 s in all, of which the pilots took 1 s", sentence(budget: 10)
    assert_match(/or up to 60 s if more rounds are needed\z/, sentence(60.0, budget: 10))
  end
end
