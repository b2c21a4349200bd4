"""Sides that were measured at different times, on a machine that changes its speed between them."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rubylab
from rubylab import stats
from support import FIXTURES, RUBY, codes, frame_of


def results(random, count, *, ratio=1.0, benchmark="b", unit="s"):
    """So many results for each side. Each has 20 runs that agree within 1%, at a speed of the machine of its own."""
    parts = []
    for side, cost in {"old": 1.0, "new": ratio}.items():
        for number in range(count):
            values = cost * random.lognormal(0, 0.12) * random.lognormal(0, 0.01, 20)
            name = f"{side}-{number}"
            part = frame_of(benchmark, **{side: values})
            parts.append(part.assign(source=name, unit=unit, pair=[f"{name}-{each}" for each in part["round"]]))
    return pd.concat(parts, ignore_index=True)


def judge(frame):
    return rubylab.compare(frame).iloc[0]


@pytest.mark.parametrize(("count", "replicates", "most_alarms"), [(1, "runs", 0), (2, "runs", 0), (3, "results", 5)])
def test_the_machines_change_is_not_taken_for_the_codes(count, replicates, most_alarms):
    random = np.random.default_rng(1)
    rows = [judge(results(random, count)) for _ in range(40)]
    assert sum(row["verdict"] != "inconclusive" for row in rows) <= most_alarms
    assert rows[0]["replicates"] == replicates and ("too_few_results" in codes(rows[0])) == (count < 3)


@pytest.mark.parametrize(("count", "ratio"), [(1, 3), (12, 1.25)])
def test_a_change_that_the_machine_cannot_explain_gets_its_verdict(count, ratio):
    row = judge(results(np.random.default_rng(1), count, ratio=ratio))
    assert row["verdict"] == "regressed" and row["low"] < ratio < row["high"]


def test_memory_does_not_follow_the_machines_speed():
    row = judge(results(np.random.default_rng(1), 1, unit="B").assign(metric="peak_memory"))
    assert row["high"] / row["low"] < 1.03 and "too_few_results" not in codes(row)


def test_many_benchmarks_that_met_the_same_change_do_not_add_up_to_a_verdict():
    frame = results(np.random.default_rng(1), 1, ratio=1.5)
    table = rubylab.compare(pd.concat(frame.assign(benchmark=str(number)) for number in range(30)))
    assert stats.geometric_mean(table)["verdict"].item() == "inconclusive"


def test_a_real_run_of_hyperfine_with_one_command_under_two_names_has_no_winner(lab):
    path = FIXTURES / "hyperfine-same-command.json"
    first, second = (np.mean(each["times"]) for each in json.loads(path.read_text())["results"])
    assert second / first < 0.85 and judge(rubylab.load(path))["verdict"] == "inconclusive"
    rubylab.load(path).to_csv(lab.folder / "runs.csv", index=False)
    assert judge(rubylab.load(lab.folder / "runs.csv"))["verdict"] == "inconclusive"


def test_benchmark_drivers_repeats_follow_each_other_too(lab):
    jobs = lab.write("jobs.yml", "loop_count: 1000\nbenchmark: { a: '[1].sum', b: '[1].sum' }")
    command = [Path(RUBY).with_name("benchmark-driver"), jobs, "--repeat-count=2", "--output=record"]
    subprocess.run(command, cwd=lab.folder, check=True, capture_output=True)
    assert "commands_in_sequence" in codes(judge(rubylab.load(lab.folder / "benchmark_driver.record.yml")))


@pytest.mark.parametrize(("count", "runs"), [(1, 10), (3, 3)])
def test_the_machines_change_is_not_taken_for_that_of_one_seed(count, runs):
    frame = results(np.random.default_rng(1), count)
    frame["seed"] = (frame["round"] % 2).astype(str)
    frame.loc[frame["variant"] == "new", "value"] *= np.where(frame.query("variant == 'new'")["seed"] == "0", 0.9, 1.1)
    ratios = stats.seed_ratios(frame)
    assert (ratios["low"] < 1).all() and (ratios["high"] > 1).all() and list(ratios["n"]) == [runs, runs]
    assert not stats.seed_effect(frame)["winner_changes"].item()
