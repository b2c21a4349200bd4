# frozen_string_literal: true

require "fileutils"
require "rubylab/run/cores"

# Which cores a run keeps to, on processors whose files in /sys the test writes.
class CoresTest < Minitest::Test
  Cores = Rubylab::Run::Cores

  def test_cores_of_one_kind_are_all_kept
    assert_equal [0, 1, 2], fastest([0, 1, 2], {})
    assert_equal [0, 1], fastest([0, 1], capacities(1024, 1005))
  end

  def test_efficiency_cores_are_left_out
    assert_equal [0, 1, 4], fastest([0, 1, 4, 5, 6], "cpu_core/cpus" => "0-4\n")
    assert_equal [2, 3], fastest([0, 1, 2, 3], capacities(446, 446, 1024, 1024))
  end

  def test_a_process_that_may_use_only_efficiency_cores_keeps_them
    assert_equal [5, 6], fastest([5, 6], "cpu_core/cpus" => "0-4\n")
  end

  def test_children_inherit_the_cores_until_the_block_ends
    before = cores_of_a_child
    one = Cores.usable.last

    assert_equal one.to_s, Cores.keeping_to_one_kind([one]) { cores_of_a_child }
    assert_equal before, cores_of_a_child
  end

  private

  def cores_of_a_child = `cat /proc/self/status`[/^Cpus_allowed_list:\s*(.*)/, 1]

  def capacities(*values) = values.each_with_index.to_h { |value, core| ["system/cpu/cpu#{core}/cpu_capacity", value] }

  def fastest(cores, files)
    Dir.mktmpdir do |devices|
      files.each do |name, content|
        FileUtils.mkdir_p(File.dirname(File.join(devices, name)))
        File.write(File.join(devices, name), content)
      end
      Cores.fastest(cores, devices)
    end
  end
end
