"""`Rubylab.compare`, blocks in a study, `rubylab time` and `rubylab.run`."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

import rubylab
from support import BRIEFLY, FAKE_CLOCK, FAKE_CLOCK_FLAG, MOMENT, RUBY, codes

pytestmark = pytest.mark.without_rubygems
ON_FAKE_CLOCK = f"--env=RUBYOPT={FAKE_CLOCK_FLAG} --disable-gems"


def ruby(lab, source, program=(RUBY, "script.rb"), stdin=""):
    lab.write("script.rb", f'require "rubylab"\n{source}')
    env = os.environ | {"PATH": f"{Path(RUBY).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(program, cwd=lab.folder, env=env, input=stdin, text=True, capture_output=True, check=False)


def test_a_script_prints_in_order_the_verdicts_that_it_does_not_use(lab):
    blocks = "once: -> { spend(cost); 1 }, twice: -> { 2.times { spend(cost) }; 1 }"
    ask = f"def ask(name, cost = 5_000) = Rubylab.compare({blocks}, name:, rounds: 2, budget: 0.01, {FAKE_CLOCK})"
    done = ruby(lab, f'{ask}\nask("second")\nputs ask("first")\nask("third")')
    assert re.findall(r"^On (\w+), .*2.00x slower", done.stdout, re.M) == ["first", "second", "third"], done.stderr


def test_irb_shows_the_verdict_of_blocks_from_earlier_lines(lab):
    lines = [
        'require "rubylab"',
        "cost = 5_000",
        "def work(times) = spend(times)",
        "slow = -> { work(3 * cost); 1 }",
        f"Rubylab.compare(fast: -> {{ work(cost); 1 }}, slow:, {FAKE_CLOCK})",
    ]
    irb = [RUBY, "-e", 'require "irb"; IRB.start', "--", "-f", "--nocolorize"]
    done = ruby(lab, "", irb, "\n".join(lines) + "\n")
    assert done.stdout.count("slow is 3.00x slower") == 1, done.stdout + done.stderr


def test_a_study_takes_blocks_and_its_result_holds_their_source_but_not_their_data(lab):
    lab.write(
        "study.rb",
        """
        words = %w[private data]
        def shout(list) = list.map(&:upcase)
        Rubylab.study("blocks") do |s|
          s.variant "4.0"
          s.variant "3.1", ruby: "3.1.2"
          s.benchmark("shout", params: { size: [2] }) { |size| shout(words.first(size)) }
          file = nil
          s.benchmark("read", setup: -> { file = File.open(File::NULL) }) { file.read }
          list = nil
          s.benchmark("sort", before_each: -> { list = words.dup }) { list.sort! }
        end
        """,
    )
    rows = lab.measure()
    assert [row["verdict"] == "invalid" or "input_changed" in codes(row) for row in rows] == [False] * 3
    text = lab.result.read_text()
    assert "shout(words.first(size))" in text and "list.map(&:upcase)" in text and "private" not in text
    assert "not the values" in lab.command("run", "result.json", "--yes", "-o", "again.json").stderr


def test_a_blocks_locals_are_new_in_each_call(lab):
    code = "a: -> { seen ||= []; seen << 1; spend(1_000 * seen.size); 1 }, b: -> { spend(1_000); 1 }"
    lab.study(f's.benchmark "x", code: {{ {code} }}', FAKE_CLOCK)
    assert lab.measure(rounds=1)[0]["ratio"] == pytest.approx(1, abs=0.01)


def test_a_librarys_setting_that_would_stay_behind_is_refused(lab):
    source = "Regexp.timeout = 5\nRubylab.compare(a: -> { Regexp.timeout }, b: -> { Regexp.timeout }{})"
    done = lab.command("run", lab.write("study.rb", source.replace("{})", ")")))
    assert done.returncode == 2 and "Repeat `Regexp.timeout = 5` in `setup:`" in done.stderr
    lab.write("study.rb", source.replace("{})", ", setup: -> { Regexp.timeout = 5 })"))
    assert lab.measure()[0]["n"] == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("a: -> { 1 }", "two blocks or more"),
        ("a: -> { 1 }, b: 2", "`b:` is neither code nor an option"),
        ("a: ->(x) { x }, b: -> { 1 }", "takes a parameter"),
        ("a: method(:puts).to_proc, b: -> { 1 }", "Write it as a block"),
    ],
)
def test_a_slip_is_named(lab, call, message):
    assert message in ruby(lab, f"Rubylab.compare({call})").stderr


def time(lab, *words, status=0):
    done = lab.command("time", ON_FAKE_CLOCK, "--format=json", *words)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)["comparisons"]


def test_time_stops_at_its_first_look_if_that_settles_it(lab):
    flags = [BRIEFLY, "--max-time=60", "-o", "result.json"]
    (row,) = time(lab, *flags, "-s", "cost = 10_000", "spend(cost); 1", "-s", "more = 12_000", "spend(more); 1")
    assert (row["verdict"], row["candidate"]) == ("regressed", "spend(more); 1")
    assert row["ratio"] == pytest.approx(1.2, abs=0.01)
    assert {plan["look"] for plan in lab.records("plan")} == {1}


def test_time_goes_on_while_the_answer_is_open_and_counts_every_look(lab):
    # Only this snippet's processes count themselves, so they alternate whichever variant starts first.
    noisy = "spend(cost ||= [5_000, 20_000][count.call % 2]); 1"
    setup = "cost = nil; count = -> { File.open('count', 'a') { _1.flock(File::LOCK_EX); _1 << '.'; _1.size } }"
    flags = ["--max-time=8", BRIEFLY, "-o", "result.json", "--cores=1", "--fail-on=inconclusive", "--margin=0"]
    (row,) = time(lab, *flags, "-s", setup, "spend(10_000); 1", noisy, status=1)
    assert "corrected for 4 looks" in row["method"] and "out_of_time" in codes(row)
    assert max(plan["look"] for plan in lab.records("plan")) > 1


def test_time_takes_like_snippets_a_dash_and_variants_and_leaves_no_file(lab):
    assert time(lab, "--rounds=2", BRIEFLY, "--", "-1.abs", "-1.abs")[0]["candidate"] == "-1.abs (2)"
    (row,) = time(lab, "--rounds=2", BRIEFLY, "--variant=a", "--variant=b:flags=--yjit", "spend(1_000)")
    assert (row["benchmark"], row["candidate"]) == ("spend(1_000)", "b") and not list(lab.folder.iterdir())
    for words, message in [
        (["1"], "two snippets"),
        (["1", "(2"], "SyntaxError"),
        (["1", "2", "--resume"], "unrecognized arguments: --resume"),
    ]:
        done = lab.command("time", *words, BRIEFLY)
        assert done.returncode in (2, 3) and message in done.stderr + done.stdout


def test_python_runs_a_study_file(lab, monkeypatch, capsys):
    monkeypatch.chdir(lab.folder)
    lab.study('s.benchmark "x", code: { a: "spend(1_000); 1", b: "spend(Integer(ENV[\'COST\'])); 1" }', FAKE_CLOCK)
    frame = rubylab.run(
        "study.rb", lab.result, rounds=2, budget=MOMENT, seeds=range(1, 3), env={"COST": 3_000}, quiet=True
    )
    assert rubylab.compare(frame)["ratio"].item() == pytest.approx(3, abs=0.05) and set(frame["seed"]) == {"1", "2"}
    assert capsys.readouterr().err == ""
    with pytest.raises(rubylab.InputError, match="already exists"):
        rubylab.run("study.rb", lab.result)
    with pytest.raises(rubylab.InputError, match="no option 'round'"):
        rubylab.run("study.rb", round=2)


def test_blocks_that_call_the_users_own_methods_run_on_the_oldest_ruby(lab):
    script = f"""require "rubylab"
      def doubled(list); list.map {{ |n| [n] }}; end
      module Util; def self.top(list); [list.first(1)]; end; end
      Point = Struct.new(:x) {{ def pair; [x]; end }}
      list = [1, 2, 3]; point = Point.new(1)
      Rubylab.compare(a: -> {{ doubled(list) }}, b: -> {{ Util.top(point.pair) }}, ruby: "2.3.3", rounds: 1,
                      budget: {MOMENT}).save("result.json")"""
    subprocess.run([RUBY, lab.write("blocks.rb", script)], cwd=lab.folder, check=True, capture_output=True)
    allocations = rubylab.load(lab.result).query("metric == 'allocations'").set_index("variant")["value"]
    assert allocations.to_dict() == {"a": 4, "b": 3}
