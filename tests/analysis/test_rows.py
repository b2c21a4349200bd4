"""What a table's rows are: runs of which benchmark, no runs at all, or too close to each other to be replicates."""

import json
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import rubylab
from support import codes, frame_of

SIDES = {"before": 1, "after": 1.5}


def judged(lab, text, **options):
    return rubylab.compare(rubylab.load(lab.write("runs.csv", text), **options))


def grouped(title, levels, runs=5, sides=SIDES):
    random = np.random.default_rng(1)
    rows = [
        f"{level},{side},{run},{size * factor * random.normal(1, 0.005):.4f},ms\n"
        for side, factor in sides.items()
        for level, size in levels.items()
        for run in range(1, runs + 1)
    ]
    return f"{title},variant,run,value,unit\n{''.join(rows)}"


@pytest.mark.parametrize(
    ("title", "levels", "names"),
    [
        ("test", {"parse": 10, "dump": 100}, ["parse", "dump"]),
        ("Fall", {"eins": 10, "zwei": 10}, ["eins", "zwei"]),
        ("size", {10: 1, 1000: 90}, ["size=10", "size=1000"]),
        ("threads", {1: 8, 2: 5, 3: 4}, ["threads=1", "threads=2", "threads=3"]),
    ],
)
def test_a_column_that_groups_the_rows_makes_benchmarks(lab, title, levels, names):
    table = judged(lab, grouped(title, levels))
    assert table[["benchmark", "n", "verdict"]].to_numpy().tolist() == [[name, 5, "regressed"] for name in names]
    assert table["ratio"].tolist() == pytest.approx([1.5] * len(names), rel=0.02)


def test_one_row_for_each_size_is_no_repeat(lab):
    table = judged(lab, grouped("size", {10: 1, 100: 9, 1000: 90}, runs=1))
    assert table["n"].tolist() == [1, 1, 1]


def test_a_column_of_numbers_on_which_nothing_depends_groups_nothing(lab):
    assert judged(lab, grouped("shard", {1: 10, 2: 10}))["n"].tolist() == [10]


def test_a_column_that_may_be_another_measurement_is_asked_about(lab):
    rows = [("a", 1, 10)] * 6 + [("a", 2, 20)] * 2 + [("b", 1, 10)] * 2 + [("b", 2, 20)] * 6
    text = "variant,gcs,value (ms)\n" + "".join(f"{a},{b},{c + at / 100}\n" for at, (a, b, c) in enumerate(rows))
    row = judged(lab, text).iloc[0]
    assert row["verdict"] == "inconclusive" and "rows_may_be_grouped" in codes(row)
    assert not np.isnan(judged(lab, text, pool=True)["low"][0])


@pytest.mark.parametrize(
    "text",
    [
        "run,before (s),after (s)\n1,9,14\n2,10,15\n3,11,16\nAverage,10,15\nStdDev,1,1\n",
        "run,before (s),after (s)\n1,9,14\n2,10,15\n3,11,16\n,,\nMittelwert,10,15\n",
        "variant,round,value (s)\na,1,9\na,2,10\na,3,11\na,mean,10\nb,1,14\nb,2,15\nb,3,16\nb,mean,15\n",
        "variant,value (s)\na,9\na,10\na,11\nb,14\nb,15\nb,16\nTotal,75\n",
    ],
)
def test_a_footer_is_no_run(lab, text):
    table = judged(lab, text)
    assert table["n"].tolist() == [3] and "summary_rows" in codes(table.attrs)


def test_code_that_is_called_sum_is_no_footer(lab):
    table = judged(lab, "variant,value (s)\ninject,9\ninject,10\ninject,11\nsum,1.0\nsum,1.1\nsum,0.9\n")
    assert table[["candidate", "n"]].to_numpy().tolist() == [["sum", 3]]


@pytest.mark.parametrize(
    ("options", "verdict"), [({}, "inconclusive"), ({"unit": "ms"}, "improved"), ({"unit": "i/s"}, "regressed")]
)
def test_a_number_without_a_unit_has_a_ratio_and_an_interval_but_no_direction(lab, options, verdict):
    row = judged(lab, "variant,value\nold,1200\nold,1210\nold,1190\nnew,600\nnew,610\nnew,590\n", **options).iloc[0]
    assert row["verdict"] == verdict and row["low"] < row["ratio"] < row["high"]
    assert ("direction_unknown" in codes(row)) == (not options)


@pytest.mark.parametrize("space", ["\N{NO-BREAK SPACE}", "\N{THIN SPACE}", "\N{IDEOGRAPHIC SPACE}"])
def test_labels_that_differ_in_the_kind_of_space_are_one(lab, space):
    table = judged(lab, f"variant,value (s)\nmy old,2\nmy{space}old,2.1\nmy new,1\nmy{space}new,1.1\n")
    assert table[["baseline", "candidate", "n"]].to_numpy().tolist() == [["my old", "my new", 2]]


def requests(seed, factor, day):
    """Nine hours, each with a load of its own."""
    random = np.random.default_rng([seed, day])
    durations = 40 * factor * np.repeat(random.lognormal(0, 0.08, 9), 200) * random.lognormal(0, 0.4, 1800)
    start = datetime(2026, 3, day, 9, tzinfo=UTC)
    return pd.DataFrame({"value": durations, "at": [start + timedelta(seconds=18 * at) for at in range(1800)]})


@pytest.mark.parametrize("known_by", ["at", "round"])
def test_hourly_load_is_no_change_and_a_real_one_still_shows(known_by):
    def verdict(seed, factor):
        days = [requests(seed, 1, 1).assign(variant="before"), requests(seed, factor, 2).assign(variant="after")]
        frame = pd.concat(days).reset_index(names="round")[["variant", "value", known_by]]
        return rubylab.compare(frame.sample(frac=1, random_state=0), baseline="before")["verdict"][0]

    assert sum(verdict(seed, 1) in ("improved", "regressed") for seed in range(40)) <= 5
    assert all(verdict(seed, 1.3) == "regressed" for seed in range(5))


def test_independent_rows_stay_replicates():
    random = np.random.default_rng(0)
    tables = [rubylab.compare(frame_of(a=random.lognormal(size=60), b=random.lognormal(size=60))) for _ in range(40)]
    assert sum(table["n"][0] == 60 for table in tables) >= 38


def test_logs_with_a_request_to_a_line_are_read_among_their_other_lines(lab):
    for day, (side, factor) in enumerate(SIDES.items(), 1):
        rows = [
            {"method": "GET", "path": "/posts", "status": 200, "duration": round(took, 2), "time": at.isoformat()}
            for took, at in requests(0, factor, day).itertuples(index=False)
        ]
        lines = [f"I, [2026-03-01T09:00:00 #1]  INFO -- : [a1] {json.dumps(row)}" for row in rows]
        lab.write(f"{side}.log", "\n".join(["=> Booting Puma", *lines, '{"event": "exit"}']))
    flags = ["--column=value=duration", "--column=benchmark=path", "--unit=ms", "--format=json"]
    done = lab.command("compare", "before=before.log", "after=after.log", *flags)
    (row,) = json.loads(done.stdout)["comparisons"]
    assert (row["benchmark"], row["verdict"], row["n"], row["replicates"]) == ("/posts", "regressed", 8, "blocks")
    assert row["low"] < 1.5 < row["high"] and "rows_in_blocks" in codes(row)
