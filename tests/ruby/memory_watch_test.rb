# frozen_string_literal: true

# How long processes are watched, on a clock that their calls move.
class MemoryWatchTest < Minitest::Test
  MemoryWatch = Rubylab::Run::Meters::MemoryWatch
  Clock = Struct.new(:now)

  # A call takes a microsecond, and a reading ten milliseconds.
  class Simulated
    attr_reader :variant
    attr_accessor :least_calls

    def initialize(clock, &bytes_after)
      @clock = clock
      @bytes_after = bytes_after
      @variant = "simulated"
      @calls = @least_calls = 0
    end

    def run(calls)
      @calls += calls
      @clock.now += calls / 1e6
    end

    def reading
      @clock.now += 0.01
      { calls: @calls, bytes: @bytes_after.call(@calls), blocks: 0 }
    end
  end

  def setup = @clock = Clock.new(0.0)

  def test_all_get_the_same_calls_and_most_of_the_time_is_used
    level, leaking = watch([process { 0 }, process { |calls| calls }], 5.0)

    assert_equal level.calls, leaking.calls
    assert_includes 4.0..5.0, @clock.now
  end

  def test_the_least_calls_are_made_although_the_time_is_up
    server = process { 0 }.tap { |each| each.least_calls = 1000 }

    assert_includes 1000..1200, watch([server], 0.0).first.calls
  end

  def test_cheap_calls_that_keep_memory_go_on_a_little_although_the_time_is_up
    level, leaking = watch([process { 0 }, process { |calls| calls }], 0.0)

    assert_equal MemoryWatch::MIN_CALLS, level.calls
    assert_includes 1024..1220, leaking.calls
  end

  def test_a_large_leak_is_stopped_near_the_limit_of_memory
    curve, = watch([process { |calls| 1_000_000 * calls }], 100.0)

    assert_includes 1.0..1.2, curve.gain.fdiv(MemoryWatch::MAX_GAIN_BYTES)
  end

  def test_only_what_still_grows_is_watched_past_the_deadline_and_only_until_it_is_level
    level, cache = watch([process { 0 }, process { |calls| [calls, 1_000_000].min }], 1.0, 60.0)

    assert_operator level.calls, :<, 500_000
    assert_includes 2_000_000..8_000_000, cache.calls
  end

  private

  def process(&) = Simulated.new(@clock, &)

  def watch(processes, *times) = MemoryWatch.new(processes, clock: @clock).run(*times)
end
