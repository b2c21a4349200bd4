"""The sentences that open a table, and the notes under it."""

import numpy as np
import pandas as pd
import pytest

import rubylab
from rubylab import stats
from support import RECORDED, frame_of

NOISE = np.array([1, 1.001, 0.999, 1.002])
WIDE = np.array([0.7, 1.3, 0.8, 1.2])


def frame(**factors_by_variant):
    """Each variant has a factor for each benchmark, or None for one that is too noisy for a verdict."""
    count = len(next(iter(factors_by_variant.values())))
    runs = [
        {"old": NOISE}
        | {
            name: WIDE * (1 + at / 50) if own[at] is None else own[at] * NOISE
            for name, own in factors_by_variant.items()
        }
        for at in range(count)
    ]
    return pd.concat(frame_of(f"b{at}", **each) for at, each in enumerate(runs)).assign(unit="s")


def shown(table, **options):
    return rubylab.show(rubylab.compare(table, **options)).grid


@pytest.mark.parametrize(
    ("factors", "answer"),
    [
        ({"new": [0.5, 0.125]}, "new is faster than old on both benchmarks, by 2.00x to 8.00x, and 4.00x overall."),
        (
            {"new": [2, 2, 0.5, 1]},
            "new is slower than old on 2 of 4 benchmarks, by 2.00x, but is faster on b2, by 2.00x; overall that is "
            "1.19x slower. The two are equivalent on b3.",
        ),
        ({"new": [1, 1]}, "new is equivalent to old on both benchmarks, within 2%."),
        (
            {"new": [1, None]},
            "new was not shown to differ from old: the two are equivalent on b0, and the answer is open on b1.",
        ),
        (
            {"worse": [3], "best": [0.25], "good": [0.5]},
            "On b0, best is 4.00x faster than old (95% CI 3.99-4.01). Of the others, worse regressed (3.00x slower); "
            "good improved (2.00x faster).",
        ),
    ],
)
def test_the_answer_comes_first(factors, answer):
    assert shown(frame(**factors)).headlines == [answer]


def test_the_last_release_leads_also_against_the_one_before_it():
    table = frame(**{"1.1": [0.5], "1.2": [1.5]}).replace({"variant": {"old": "1.0"}})
    assert shown(table, baseline="previous").headlines[0].startswith("On b0, 1.2 is 3.00x slower than 1.1")


def test_a_column_has_the_name_of_the_variant_whose_values_it_holds():
    table = frame(after=[0.5]).replace({"variant": {"old": "before"}})
    grid = shown(table, baseline="after")
    assert dict(zip(grid.header, grid.rows[0], strict=True)).items() >= {"after": "500 ms", "before": "1.00 s"}.items()
    assert shown(frame(verdict=[0.5])).header[1:4] == ["candidate", "old", "candidate value"]


def test_each_cause_of_doubt_is_said_once():
    grid = shown(frame(new=[None] * 5))
    assert {row[-1] for row in grid.rows[:5]} == {"inconclusive [1]"} and len(grid.notes) == 1


def test_a_shared_note_does_not_call_a_leaking_side_level():
    grid = shown(rubylab.load(RECORDED / "json-leak.json.gz"))
    assert "[1]" in grid.rows[-1][-1] and grid.notes[0].startswith("[1] A variant that shows 0 B stayed level")


def test_no_mean_hides_a_change_from_nothing():
    parts = [frame_of(name, a=[3, 3], b=[3, 3]) for name in "xy"] + [frame_of("z", a=[0, 0], b=[5, 5])]
    assert stats.geometric_mean(rubylab.compare(pd.concat(parts).assign(metric="allocations"))).empty
