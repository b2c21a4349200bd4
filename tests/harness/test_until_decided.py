"""Rounds are added until the answer is as sure as was asked for, and a lost round costs only itself."""

import json

import pytest

from support import FAKE_CLOCK, codes

pytestmark = pytest.mark.without_rubygems
TWO = 's.variant "a"; s.variant "b", env: { "B" => "1" }\n'
# A lock file numbers each variant's processes, so that "b" has the same costs in every run. Its pilot is number 0.
NUMBERED = (
    """File.open("count#{ENV["B"]}", "a") { |file| file.flock(File::LOCK_EX); $number = file.size; file << "." }"""
)


def noisy(lab, costs, options=""):
    setup = f"{NUMBERED}; cost = ENV['B'] ? {costs}.then {{ _1[$number % _1.size] }} : 100_000"
    lab.study(f'{TWO}s.benchmark "x", code: "spend cost", setup: %q({setup})', FAKE_CLOCK + options)


def test_a_precision_adds_rounds_until_the_interval_is_that_narrow(lab):
    noisy(lab, [147_000, 153_000], ', precision: "1%", max_time: 500')
    (row,) = lab.measure(rounds=3)
    assert row["n"] > 10 and row["high"] / row["low"] <= 1.01**2 and row["low"] < 1.5 < row["high"]
    assert "out_of_time" not in codes(row)


def test_a_precision_that_the_time_does_not_allow_is_named(lab):
    noisy(lab, [120_000, 180_000])
    (row,) = lab.measure("--precision=0.01%", "--max-time=2", rounds=3)
    assert row["notes"][0]["code"] == "out_of_time"


def test_a_gate_gives_an_undecided_slowdown_more_rounds_and_then_fails_it(lab):
    noisy(lab, [350_000, 150_000, 800_000, 350_000])
    assert lab.measure(rounds=3)[0]["verdict"] == "inconclusive"
    (row,) = lab.measure("--fail-on=regressed", "--max-time=120", rounds=3, status=1)
    assert row["verdict"] == "regressed" and row["n"] > 3 and "corrected for 4 looks" in row["method"]
    # The file keeps the number of looks, so a later `compare` is as strict.
    assert json.loads(lab.command("compare", lab.result, "--format=json").stdout)["comparisons"][0]["low"] == row["low"]


def test_a_gate_adds_nothing_to_a_comparison_that_is_decided(lab):
    noisy(lab, [100_000])
    (row,) = lab.measure("--fail-on=regressed", "--max-time=120", rounds=3)
    assert (row["verdict"], row["n"]) == ("equivalent", 3)


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["--precision=5"], "such as 1%"), (["--precision=1%", "--shard=1/2"], "shard"), (["--max-time=0"], "above zero")],
)
def test_a_stopping_rule_that_makes_no_sense_is_refused(lab, flags, words):
    noisy(lab, [100_000])
    done = lab.command("run", "study.rb", *flags)
    assert done.returncode == 2 and words in done.stderr


@pytest.mark.parametrize("signal", ["KILL", "TERM"])
def test_a_killed_worker_costs_its_round_and_a_resumed_run_makes_up_for_it(lab, signal):
    kill = f"{NUMBERED}; Process.kill(:{signal}, $$) && sleep if ENV['B'] && [2, 3].include?($number)"
    lab.study(f'{TWO}s.benchmark "x", code: "spend 1000", setup: %q({kill})', FAKE_CLOCK)
    (row,) = lab.measure(rounds=6)
    assert (row["verdict"], row["n"]) == ("equivalent", 4) and {"rounds_left_out", "killed"} <= codes(row)

    lines = lab.result.read_text().splitlines(keepends=True)
    last_loss = max(number for number, line in enumerate(lines) if '"left_out"' in line)
    lab.result.write_text("".join(lines[: last_loss + 1]))
    done = lab.command("run", "study.rb", "-o", lab.result, "--resume", "--format=json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["comparisons"][0]["n"] == 6


def test_an_overrun_is_announced_before_the_first_round(lab):
    lab.study(f'{TWO}s.benchmark "x", code: "1", setup: "sleep 0.5"')
    done = lab.command("run", "study.rb", "-o", "result.json", "--budget=0.5", "--format=json")
    assert "few_rounds" in codes(json.loads(done.stdout)["comparisons"][0])
    assert done.stderr.index("even the fewest rounds need about") < done.stderr.index("round 1 of")
    # A pilot's setup and two rounds' cannot take less than their sleeps.
    assert lab.records("problem")[0]["fields"]["seconds"] >= 1.5
