# frozen_string_literal: true

class GaugesTest < Minitest::Test
  GAUGES = File.join(Rubylab::Support::Paths::WORKLOADS, "forum", "gauges")
  # In a fresh process, so that the heap is the same each time. It grows until Ruby begins an incremental marking.
  SCRIPT = <<~RUBY
    kept = Array.new(200_000) { [] }
    5_000_000.times do |count|
      break if GC.latest_gc_info(:state) == :marking

      garbage = []
      kept << garbage if count.even?
    end
    during = Gauges.heap
    GC.start
    puts JSON.generate([during, Gauges.heap, kept.size])
  RUBY

  def test_the_share_of_unused_slots_is_given_only_for_a_finished_marking
    during, after = JSON.parse(IO.popen([RbConfig.ruby, "-rjson", "-r", GAUGES, "-e", SCRIPT], &:read))

    assert_equal ["heap_slots"], during.keys
    assert_includes 0.0..1.0, after.fetch("unused_slot_share")
  end
end
