# frozen_string_literal: true

class ResultTest < Minitest::Test
  def study
    Rubylab.study("result", rounds: 2, budget: 0.1) do |s|
      ["<b>a</b>", "b"].each { s.variant _1 }
      s.benchmark "x", code: "1"
    end
  end

  def test_a_result_shows_its_verdicts_and_saves_without_overwriting
    Dir.mktmpdir do |folder|
      result = study.run(progress: nil)
      File.write("#{folder}/taken.json", "mine")

      assert_raises(Rubylab::Error) { result.save("#{folder}/taken.json") }
      assert_equal "mine", File.read("#{folder}/taken.json")
      assert_equal 2, result.save("#{folder}/new/result.json.gz").comparisons.first[:n]
      assert_includes result.to_html, "&lt;b&gt;a&lt;/b&gt;"
    end
  end

  def test_progress_gives_the_time_that_is_left
    _, errors = capture_io { Rubylab::Support::Progress::Log.new.round("x", 1, 40, 94.2, 0.0) }

    assert_equal "x: round 1 of 40, about 1 min 35 s left\n", errors
  end

  def test_shards_share_out_every_round_once_and_each_sees_every_seed
    shares = (1..2).map { |index| Rubylab::Definition::Settings.new(shard: "#{index}/2", seeds: [1, 2]).share_of(8) }

    assert_equal [*0..7], shares.flatten.sort
    assert_equal([2, 2], shares.map { |rounds| rounds.map(&:even?).uniq.size })
  end
end
