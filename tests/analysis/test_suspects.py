"""Choosing, judging and explaining the tests of a suite, on made-up figures."""

import gzip
import json
import math

import numpy as np
import pytest

import rubylab
from rubylab.notes import cells, measuring
from rubylab.readers import native_tests
from rubylab.suites import causes, screen
from support import RECORDED, codes, frame_of


def suite(count=500, noise=0.1, seconds=0.001):
    ratios = np.random.default_rng(1).normal(0, noise, count)
    return [screen.Test(at, f"file {at // 50}", seconds, ratio, 0, 0, False) for at, ratio in enumerate(ratios)]


def test_counts_and_changed_lines_point_at_tests_whose_times_say_nothing():
    tests = suite()
    for test in tests[:4]:
        test.time = -0.05
    tests[0].queries, tests[1].fellows, tests[2].objects, tests[3].loads = 0.1, 1, 0.3, True
    sifted = screen.for_sift(tests, 0.5)
    assert {0, 1, 2, 3} <= sifted.keys() and len(sifted) < 60
    assert sum(tests[place].cost(repeats) for place, repeats in sifted.items()) <= 0.5
    assert {0, 1} <= screen.Suspects(tests, 1).repeats.keys()


def test_a_cause_that_slows_many_tests_does_not_crowd_out_a_smaller_one():
    tests = suite(noise=0.01)
    for test in tests[:100]:
        test.time = 1
    tests[400].time = 0.3
    suspects = screen.Suspects(tests, 10)
    assert 400 in suspects.repeats and len(suspects.repeats) == screen.MOST


def test_a_test_that_is_slower_by_what_it_needed_becomes_a_suspect():
    needed = screen.Suspects(suite(), 10).screen()["needed"]
    for place in range(0, 500, 25):
        tests = suite()
        tests[place].time += math.log(needed[place]) + 0.01
        assert place in screen.Suspects(tests, 10).repeats
    assert 1.2 < np.quantile(needed, 0.9) < 1.6


def process(own_ns, gc_ns):
    counts = [5] * len(own_ns)
    return {"runs": {"own_ns": own_ns, "gc_ns": gc_ns, "allocations": counts, "queries": counts}, "first_loads": True}


def test_a_collection_that_falls_on_a_test_is_left_out_even_if_every_run_has_one():
    assert native_tests.values_of(process([9, 900, 900, 100], [0, 800, 800, 0]))["time"] == 100e-9
    assert native_tests.values_of(process([9, 900, 900, 900], [0, 800, 800, 800]))["time"] == 100e-9


@pytest.mark.parametrize(("factor", "verdict"), [(1.02, "equivalent"), (1.055, "inconclusive"), (1.1, "regressed")])
def test_a_suspects_whole_interval_must_lie_beyond_a_margin_of_five_percent(factor, verdict):
    frame = frame_of(main=np.ones(6), mine=factor * np.array([0.99, 1.01] * 3))
    assert rubylab.compare(frame, paired=True, margin=0.005)["verdict"][0] == "regressed"
    marked = frame.assign(**cells.write([measuring.suspect()], None)._asdict())
    (row,) = rubylab.compare(marked, paired=True).to_dict("records")
    assert row["verdict"] == verdict and ("suspect" in codes(row)) == (verdict == "inconclusive")


def side(total, changed=0, **by_method):
    """So many of the samples in the first method are on a changed line of `edited`."""

    def frame(method):
        return {"file": "lib/a.rb", "line": 1, "text": "code", "method": method}

    rows = [{"spent_in": frame(method), "through": None, "count": count} for method, count in by_method.items()]
    rows[0]["count"] -= changed
    return {"total": total, "samples": [*rows, rows[0] | {"through": frame("edited"), "count": changed}]}


def test_samples_that_differ_by_chance_name_no_cause():
    random = np.random.default_rng(2)

    def sampled():
        return side(130, **dict(zip("abcdefghij", map(int, random.multinomial(130, [0.1] * 10)), strict=True)))

    assert causes.of_times({str(at): causes.Look(sampled(), sampled(), (1.0, 1.15)) for at in range(100)}) == {}


def test_tests_that_share_a_changed_line_are_judged_on_it_together():
    slight = causes.Look(side(130, 26, parse=130), side(130, 38, parse=130), (1.0, 1.15))
    elsewhere = causes.Look(side(400, 4, parse=200, render=200), side(400, 2, parse=100, render=300), (1.0, 2.0))
    assert not causes.of_times({"one": slight})["one"].is_changed
    found = causes.of_times({str(at): slight for at in range(6)} | {"other": elsewhere})
    assert {name: cause.method for name, cause in found.items()} == dict.fromkeys("012345", "edited") | {
        "other": "render"
    }


def suite_result(lab, main, mine):
    """The recorded suite, in which each side's first and later runs have these microseconds, objects and queries."""
    result = json.loads(gzip.decompress((RECORDED / "forum-tests.json.gz").read_bytes()))
    for record in (record for record in result["records"] if record["type"] == "round"):
        for process, (first, later) in zip(record["processes"], (main, mine), strict=True):
            times, objects, queries = map(list, zip(first, later, later, strict=True))
            own_ns = [1000 * time + record["round"] * (process["variant"] == "main") for time in times]
            runs = {"own_ns": own_ns, "gc_ns": [0] * 3, "allocations": objects, "queries": queries}
            process.update(runs=runs, first_loads=False)
    return rubylab.load(lab.write("suite.json", json.dumps(result)))


USUAL = ((120, 50, 4), (100, 50, 4))


@pytest.mark.parametrize(
    ("mine", "metric", "verdict", "reason"),
    [
        (((100, 250, 4), (80, 250, 4)), "time", "inconclusive", "more_garbage"),
        (((140, 10, 4), (120, 10, 4)), "time", "inconclusive", "more_garbage"),
        (((320, 10, 4), (300, 10, 4)), "time", "regressed", None),
        (((140, 250, 4), (120, 250, 4)), "time", "regressed", None),
        (((100, 250, 4), (80, 250, 4)), "allocations", "regressed", None),
        (((119, 50, 4), (10, 50, 4)), "time", "inconclusive", "gain_only_when_repeated"),
        (((119, 50, 4), (60, 50, 4)), "time", "inconclusive", "gain_only_when_repeated"),
        (((80, 50, 4), (60, 50, 1)), "time", "improved", None),
        (((80, 50, 4), (60, 50, 1)), "queries", "inconclusive", "gain_only_when_repeated"),
        (((80, 50, 1), (60, 50, 1)), "queries", "improved", None),
        (((120, 50, 4), (118, 50, 4)), "time", "regressed", None),
    ],
)
def test_a_test_has_no_verdict_where_what_its_metric_leaves_out_speaks_against_it(lab, mine, metric, verdict, reason):
    frame = suite_result(lab, USUAL, mine)
    rows = rubylab.compare(frame[frame["metric"] == metric], metric=metric).to_dict("records")
    assert {(row["verdict"], *codes(row)) for row in rows} == {(verdict, reason) if reason else (verdict,)}


def test_a_suites_answer_says_why_a_cache_is_no_gain(lab):
    suite_result(lab, USUAL, ((119, 50, 4), (10, 50, 1)))
    said = lab.command("compare", "suite.json").stdout
    assert "That may be a cache" in " ".join(said.split()) and "improved" not in said
