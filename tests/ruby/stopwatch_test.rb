# frozen_string_literal: true

require "rubylab/worker/stopwatch"

class StopwatchTest < Minitest::Test
  Worker = Rubylab::Worker
  LEAD_IN = 3
  CALLS = 5

  def test_a_collection_in_the_lead_in_is_kept_apart_from_the_slice
    reading = slice { |calls| GC.start if calls == LEAD_IN }

    assert_predicate reading[:lead_in_gc_ns], :positive?
    assert_equal [0, 0], reading.values_at(:gc_ns, :gc_runs)
  end

  def test_a_collection_in_a_before_each_counts_nowhere
    reading = slice do |_, stopwatch|
      stopwatch.pause
      GC.start
      stopwatch.resume
    end

    assert_equal [0, 0], reading.values_at(:gc_ns, :lead_in_gc_ns)
  end

  private

  def slice
    stopwatch = Worker::Stopwatch.new(Worker::Counters.new)
    work = lambda do |calls|
      yield calls, stopwatch
      -1
    end
    GC.start
    stopwatch.slice(work, LEAD_IN, CALLS)
    Worker::Stopwatch::FIELDS.zip(stopwatch.reading).to_h
  end
end
