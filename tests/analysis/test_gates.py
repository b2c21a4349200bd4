"""A gate passes only on evidence, and an unchanged project on a noisy runner still passes."""

import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

import rubylab
from rubylab.stats import gate, nights, sequential
from support import FIXTURES, frame_of

BENCHMARKS = 5


def status(lab, *arguments):
    done = lab.command(*arguments, "--fail-on=regressed")
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    ("after", "flags", "expected"),
    [
        ([10.0, 10.3, 9.8, 10.2], [], 0),
        ([8, 14, 10, 12], [], 3),
        ([9.5, 11.5, 10, 11], ["--margin=5%"], 0),
        ([9.5, 11.5, 10, 11], [], 3),
        ([10.1], [], 3),
        ([12, 12.2, 11.9, 12.1], [], 1),
    ],
)
def test_an_interval_that_allows_a_large_slowdown_is_no_evidence(lab, after, flags, expected):
    frame_of(a=[10, 10.2, 9.9, 10.1], b=after).assign(unit="s").to_csv(lab.folder / "runs.csv", index=False)
    code, reason = status(lab, "compare", "runs.csv", *flags)
    assert code == expected and ("lack of evidence" in reason) == (expected == 3)


def test_for_a_rate_it_is_the_lower_end_that_counts():
    frame = frame_of(a=[100, 101, 99, 100], b=[98, 160, 130, 120]).assign(metric="throughput", unit="req/s")
    swapped = rubylab.compare(frame, baseline="b", margin=0.03)
    assert [note["code"] for note in gate.gaps(swapped)] == ["not_ruled_out"]
    assert not gate.gaps(rubylab.compare(frame, margin=0.05))


def test_a_benchmark_that_one_side_lacks_or_a_run_that_broke_off_is_no_evidence(lab):
    frames = [frame_of("x", a=[1, 1.01, 1], b=[1, 1.01, 1]), frame_of("y", a=[1, 1.01, 1])]
    pd.concat(frames).assign(unit="s").to_csv(lab.folder / "runs.csv", index=False)
    code, reason = status(lab, "compare", "runs.csv")
    assert code == 3 and "'y' has only the variant 'a'" in reason


def pull_request(seed, noise, slowdown=1.0):
    """Ten rounds of each benchmark, and more as the gate asks, up to six times as many."""
    random = np.random.default_rng(seed)
    errors = np.exp(noise * random.standard_t(4, (BENCHMARKS, 2, 60)))
    rounds = [10] * BENCHMARKS
    for looks_left in (3, 2, 1, 0):
        parts = [
            frame_of(f"b{at}", a=errors[at, 0, :count], b=errors[at, 1, :count] * (slowdown if at == 0 else 1))
            for at, count in enumerate(rounds)
        ]
        table = rubylab.compare(pd.concat(parts).assign(planned_looks=4), paired=True)
        undecided = np.flatnonzero(table["verdict"] == "inconclusive")
        if not len(undecided):
            break
        for at in undecided:
            rounds[at] += sequential.more_rounds(sequential.Stage(rounds[at], 60 - rounds[at], looks_left), 4)
    return not (table["verdict"] == "regressed").any() and not gate.gaps(table)


def test_an_unchanged_pull_request_on_a_noisy_runner_passes_19_times_in_20_and_a_slow_one_never():
    assert sum(pull_request(seed, 0.05) for seed in range(100)) >= 95
    assert not any(pull_request(seed, noise, 1.3) for seed in range(5) for noise in (0.05, 0.4))


def day(number):
    return str(date(2026, 1, 1) + timedelta(number))


def nightly(seed, count):
    """Each night has a mood that lasts some days, and one night in twenty is far slower."""
    random = np.random.default_rng(seed)
    mood = np.convolve(random.normal(0, 0.004, count + 7), np.ones(8), mode="valid")
    machine = np.exp(mood) * np.where(random.random(count) < 0.05, 1.4, 1)
    values = machine * np.exp(0.02 * random.standard_t(4, (BENCHMARKS, count)))
    dates = [day(number) for number in range(count)]
    runs = {"date": dates * BENCHMARKS, "benchmark": np.repeat(range(BENCHMARKS), count), "value": values.ravel()}
    course = nights.course(pd.DataFrame(runs), None, None, 0.02)
    has_step = (course.steps["new"] & (course.steps["verdict"] == "regressed")).any()
    return not has_step and not any(note["severity"] == "no_evidence" for note in course.notes)


@pytest.mark.parametrize("count", [30, 90])
def test_unchanged_nights_on_a_noisy_runner_pass_19_times_in_20(count):
    assert sum(nightly(seed, count) for seed in range(100)) >= 95


def write_nights(lab, count, last_of_render=None):
    for number in range(count):
        rows = [{"name": "parse", "ips": 100 + number % 3}, {"name": "render", "ips": 50 + number % 2}]
        stopped = last_of_render is not None and number > last_of_render
        lab.write(f"nights/{day(number)}.json", json.dumps(rows[:1] if stopped else rows))


def test_a_benchmark_that_has_stopped_reporting_fails_until_it_is_retired(lab):
    write_nights(lab, 30, last_of_render=15)
    code, reason = status(lab, "history", "nights")
    assert code == 3 and f"'render' has stopped reporting, after {day(15)}" in reason
    assert status(lab, "history", "nights", "--retired=render") == (0, "")
    assert "stopped_reporting" in [note["code"] for note in rubylab.history(lab.folder / "nights").notes]


def test_benchmarks_that_each_have_their_own_file_have_not_stopped(lab):
    for number in range(10):
        for name in ("parse", "render"):
            lab.write(f"nights/{name}-{day(number)}.json", json.dumps([{"name": name, "ips": 100 + number % 3}]))
    assert status(lab, "history", "nights") == (0, "")


def invalid_result():
    result = json.loads((FIXTURES / "v1/code.json").read_text())
    return json.dumps(result | {"records": [each for each in result["records"] if each["type"] != "round"]})


@pytest.mark.parametrize("content", ["", '[{"name": "parse", "ip', "Traceback: out of memory", invalid_result()])
@pytest.mark.parametrize(("number", "expected"), [(12, 3), (5, 0)], ids=["latest", "earlier"])
def test_a_latest_night_that_is_damaged_or_invalid_fails(lab, content, number, expected):
    write_nights(lab, 12)
    lab.write("nights/README.md", "Our nights.")
    lab.write(f"nights/{day(number)}.json", content)
    code, reason = status(lab, "history", "nights")
    assert code == expected and (day(12) in reason) == bool(expected)


def test_one_night_is_no_evidence(lab):
    write_nights(lab, 1)
    code, reason = status(lab, "history", "nights")
    assert code == 3 and "has no interval" in reason
