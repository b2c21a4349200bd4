# frozen_string_literal: true

class RubyFramesTest < Minitest::Test
  def test_a_sample_that_a_signal_tore_is_left_out
    whole = [1, 8, 2]
    torn = [2, 8, 3, 1]
    profile = { frames: { 8 => { name: "work", file: "impl.rb" } }, raw: torn + whole, raw_lines: [2, 5, 0, 1, 1, 5, 2],
                microseconds: [1, 2, 3], windows: [0, 9000] }

    assert_equal({ ["work"] => 2 }, Rubylab::Profiling::RubyFrames.read(profile).stacks)
  end
end
