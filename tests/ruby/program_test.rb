# frozen_string_literal: true

require "rubylab/worker/program"

# The timed loop.
class ProgramTest < Minitest::Test
  def test_a_call_does_not_run_beside_the_value_of_the_one_before
    held = []
    source = Rubylab::Worker::Program.loop_source("held << __value; [:large]", false)

    assert_equal(-1, Rubylab::Worker::Program.evaluate(binding, { text: source, file: "(loop)", line: 1 }).call(3))
    assert_equal [nil, nil, nil], held
  end
end
