# frozen_string_literal: true

require "zlib"

# The search for a steady state, on the slices of real rounds. fixtures/slices/record.rb has their code.
class RecordedSlicesTest < Minitest::Test
  Meters = Rubylab::Run::Meters
  ROUNDS = Zlib::GzipReader.open(File.join(__dir__, "../fixtures/slices/rounds.json.gz")) { JSON.parse(_1.read) }

  def test_arithmetic_is_steady_after_the_least_warm_up
    state, logs = replay("arithmetic")

    assert_predicate state, :reached?
    assert_operator state.warmup_turns, :<, 0.1 * logs["a"].size
  end

  def test_garbage_is_steady_with_many_collections_in_what_is_measured
    state, logs = replay("garbage")

    assert_predicate state, :reached?
    assert_operator logs["a"].sum(:gc_runs, state.warmup_turns..), :>, 20
  end

  def test_a_round_in_which_yjit_goes_on_compiling_is_not_steady
    state, logs = replay("late jit")
    compiled = logs["a"][:compiled]

    assert_operator compiled[compiled.size / 2], :<, 0.9 * compiled.last
    assert_equal({ "a" => :jit, "b" => :jit }, state.unsettled)
  end

  def test_page_faults_that_never_stop_but_cost_little_are_steady
    state, logs = replay("leak")

    assert_operator logs["a"].sum(:page_faults, (logs["a"].size / 2)..), :>, 1000
    assert_predicate state, :reached?
  end

  private

  def replay(name)
    logs = ROUNDS.fetch(name).transform_values do |columns|
      slices = columns.values.transpose.map { |values| columns.keys.map(&:to_sym).zip(values).to_h }
      slices.each_with_object(Meters::SliceLog.new(0.0, 0.0)) do |slice, log|
        reading = slice.values_at(*Rubylab::Worker::Stopwatch::FIELDS)
        log.add(reading, long: false, **slice.slice(:calls, :lead_in, :page_faults))
      end
    end
    [Meters::SteadyState.new(logs, 1, fixed: false), logs]
  end
end
