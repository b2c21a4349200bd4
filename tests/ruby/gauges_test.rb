# frozen_string_literal: true

require_relative "../../src/workloads/forum/gauges"

class GaugesTest < Minitest::Test
  def test_the_share_of_unused_slots_is_given_only_for_a_finished_marking
    GC.start(immediate_mark: false, immediate_sweep: false)
    during = Gauges.heap
    GC.start

    assert_equal [:heap_slots], during.keys
    assert_includes 0.0..1.0, Gauges.heap.fetch(:unused_slot_share)
  end
end
