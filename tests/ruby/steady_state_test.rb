# frozen_string_literal: true

# Where a warm-up ends, for rounds of 100 turns whose counters are made up.
class SteadyStateTest < Minitest::Test
  Meters = Rubylab::Run::Meters
  TURNS = 100
  QUIET = { wall_ns: 1_000_000, page_faults: 0, allocations: 0, gc_runs: 0, gc_ns: 0, major_gc_runs: 0 }.freeze
  COLLECTING = { allocations: 5000, gc_runs: 4, gc_ns: 100_000 }.freeze

  def test_quiet_code_needs_only_the_least_warm_up
    assert_equal([6, {}], settle { {} })
  end

  def test_faults_that_go_on_for_ever_are_steady
    assert_equal([6, {}], settle { COLLECTING.merge(page_faults: 100) })
  end

  def test_faults_that_stop_are_warm_up
    assert_equal([30, {}], settle { |turn| COLLECTING.merge(page_faults: turn < 27 ? 100 : 0) })
  end

  def test_faults_are_not_taken_for_lasting_while_the_heap_is_young
    _, unsettled = settle { |turn| { page_faults: 100, gc_runs: (turn % 10).zero? ? 1 : 0 } }

    assert_equal({ "b" => :page_faults }, unsettled)
  end

  def test_the_collectors_share_must_stop_changing
    assert_equal([40, {}], settle { |turn| COLLECTING.merge(gc_ns: turn < 38 ? 600_000 : 100_000) })
  end

  def test_garbage_that_has_not_been_collected_yet_is_no_steady_state
    assert_equal({ "b" => :collections }, settle { { allocations: 5000 } }.last)
  end

  def test_a_lone_major_collection_is_too_few
    lone = settle do |turn|
      COLLECTING.merge(major_gc_runs: turn < 80 ? 0 : 1, gc_ns: turn == 80 ? 9_000_000 : 100_000)
    end

    assert_equal({ "b" => :collections }, lone.last)
  end

  def test_the_jit_must_have_stopped_compiling
    assert_equal([20, {}], settle { |turn| { compiled: 100 * [turn, 18].min } })
    assert_equal({ "b" => :jit }, settle { |turn| { compiled: 100 * turn } }.last)
  end

  def test_a_time_that_changes_late_is_never_steady
    assert_equal({ "a" => :time, "b" => :time }, settle { |turn| { wall_ns: turn < 84 ? 1_000_000 : 1_600_000 } }.last)
  end

  def test_a_time_that_creeps_up_is_never_steady
    assert_equal :time, settle { |turn| { wall_ns: 1_000_000 + (20_000 * turn) } }.last["b"]
  end

  def test_a_machine_that_slows_both_variants_by_a_third_changes_nothing
    logs = %w[a b].to_h { |name| [name, log { |turn| { wall_ns: turn < 67 ? 1_000_000 : 1_330_000 } }] }

    assert_predicate Meters::SteadyState.new(logs, 1, fixed: false), :reached?
  end

  private

  # The warm-up's turns and what stayed unsettled, when "a" is quiet and the block describes each slice of "b".
  def settle(&)
    state = Meters::SteadyState.new({ "a" => log { {} }, "b" => log(&) }, 1, fixed: false)
    [state.warmup_turns, state.unsettled]
  end

  def log
    Meters::SliceLog.new(0.0, 0.0).tap do |log|
      TURNS.times do |turn|
        slice = QUIET.merge({ elapsed_ns: 1_000_000 }, yield(turn))
        reading = slice.values_at(*Rubylab::Worker::Stopwatch::FIELDS)
        log.add(reading, calls: 10, lead_in: 0, long: false, page_faults: slice[:page_faults])
      end
    end
  end
end
