# frozen_string_literal: true

require "json"
require "minitest/autorun"
require "rbconfig"
require "rubylab"

# The scripts are run as a user's would be, since what a block can reach depends on the whole process.
class CaptureTest < Minitest::Test
  def probe(name)
    script = File.expand_path("../fixtures/blocks/#{name}.rb", __dir__)
    lines = IO.popen([RbConfig.ruby, "-W0", script], external_encoding: "UTF-8", &:readlines)

    assert_predicate Process.last_status, :success?
    lines.map { |line| JSON.parse(line) }.to_h { |row| [row["name"], row] }
  end

  def test_a_block_gives_in_another_process_what_it_gives_here
    rows = probe("carried")

    assert_equal 17, rows.size
    rows.each { |name, row| assert_equal row.fetch("here") { flunk row["refusal"] }, row["there"], name }
  end

  def test_string_literals_stay_frozen
    assert_equal "[true, true]", probe("frozen").dig("frozen literals", "there")
  end

  def test_what_cannot_be_carried_is_named_with_a_remedy
    refusals = probe("refused").transform_values { |row| row["refusal"].to_s }

    { "an IO" => /`log`.* IO.*`setup:`/, "a Queue inside" => /`holder`.*Queue.*`setup:`/,
      "through a method" => /`ENUMERATOR`.*Enumerator.*`setup:`/, "a singleton method" => /`special`.*singleton/,
      "a Proc without source" => /`upcase`.*Write it as a block/, "a heredoc" => /heredoc.*inside the block/,
      "a refinement" => /`using`.*`require`/ }.each { |name, pattern| assert_match pattern, refusals.fetch(name) }
  end
end
