# frozen_string_literal: true

require "open3"

# The count of a call's objects, for which the collector is off.
class AllocationsTest < Minitest::Test
  # In a process of its own, since the peak never falls.
  GIGABYTE = <<~'RUBY'
    census = Rubylab::Worker::Allocations.new
    counted = census.count do
      census.resume
      1200.times { "x" * 1_000_000 }
      census.pause
    end
    peak_kilobytes = File.read("/proc/self/status")[/VmHWM:\s*(\d+)/, 1]
    puts counted[:allocated].map(&:last).max, peak_kilobytes, counted[:whole]
  RUBY

  def test_a_call_that_allocates_a_gigabyte_is_counted_in_far_less_memory
    counter = File.join(Rubylab::Support::Paths::WORKER, "observing/allocations.rb")
    output, = Open3.capture2(RbConfig.ruby, "--disable-gems", "-r#{counter}", "-e", GIGABYTE)
    bytes, peak_kilobytes, whole = output.split

    assert_in_epsilon 1.2e9, Integer(bytes), 1e-3
    assert_operator Integer(peak_kilobytes), :<, 900_000
    assert_equal "true", whole
  end
end
