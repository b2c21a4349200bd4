# frozen_string_literal: true

# A long step goes on saying that it is running.
class ProgressTest < Minitest::Test
  # Hands each line to the test, with hardly a pause between them.
  class Heard < Rubylab::Support::Progress
    def lines = @lines ||= Thread::Queue.new

    private

    def interval = 0.001

    def show(text, _fraction) = lines << text
  end

  def test_a_step_is_announced_and_then_said_to_be_still_running
    progress = Heard.new
    first, second = Rubylab::Support::Progress::LongSteps.new(progress).during("Installing Ruby") do
      Array.new(2) { progress.lines.pop }
    end

    assert_equal "Installing Ruby", first
    assert_match(/\AStill installing Ruby, after \d+ s\z/, second)
  end
end
