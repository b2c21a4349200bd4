# frozen_string_literal: true

require "rubylab/worker/run_queue"

# How much of a slice's time off the CPU is taken off as stolen, with Linux's counts written by the test.
class RunQueueTest < Minitest::Test
  def test_code_that_never_slept_lost_all_of_it_even_if_the_hypervisor_took_it
    assert_equal 900, stolen(off_cpu: 900, queued: 900, sleeps: 0)
    assert_equal 900, stolen(off_cpu: 900, queued: 0, sleeps: 0)
  end

  def test_code_that_slept_keeps_its_sleep_and_loses_only_its_wait_for_a_core
    assert_equal 200, stolen(off_cpu: 900, queued: 200, sleeps: 1)
    assert_equal 0, stolen(off_cpu: 900, queued: 0, sleeps: 3)
  end

  def test_no_more_is_taken_off_than_was_spent_off_the_cpu
    assert_equal 900, stolen(off_cpu: 900, queued: 5000, sleeps: 1)
    assert_equal 0, stolen(off_cpu: -40, queued: 200, sleeps: 0)
  end

  def test_without_the_kernels_counts_nothing_is_taken_off
    Dir.mktmpdir do |folder|
      queue = Rubylab::Worker::RunQueue.new(folder)
      queue.prepare
      queue.start

      assert_equal 0, queue.stolen(900)
    end
  end

  private

  def stolen(off_cpu:, queued:, sleeps:)
    Dir.mktmpdir do |folder|
      write_counts(folder, queued: 70_000, sleeps: 99)
      queue = Rubylab::Worker::RunQueue.new(folder)
      queue.prepare
      queue.start
      write_counts(folder, queued: 70_000 + queued, sleeps: 99 + sleeps)
      queue.stolen(off_cpu)
    end
  end

  # The counts beside the two that matter change as well, so that reading a wrong one shows.
  def write_counts(folder, queued:, sleeps:)
    status = "Name:\truby\nvoluntary_ctxt_switches:\t#{sleeps}\nnonvoluntary_ctxt_switches:\t#{queued}\n"
    File.write(File.join(folder, "status"), status)
    File.write(File.join(folder, "schedstat"), "#{3 * queued} #{queued} #{sleeps}\n")
  end
end
