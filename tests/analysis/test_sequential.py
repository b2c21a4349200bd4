"""Seeded simulations of whole runs that add rounds: a gate keeps its false-alarm rate, and a precision its coverage.

Each look uses the product's own interval, verdict and choice of the next stage.
"""

import numpy as np
import pandas as pd
import pytest

from rubylab.stats import sequential, verdict_table
from rubylab.stats.contrasts import Contrast, Side
from rubylab.stats.estimate import estimate

LOOKS, MARGIN = 4, 0.02


def look(log_ratios, planned_looks):
    blank = np.array([""] * len(log_ratios), dtype=object)
    sides = [
        Side("", values, blank, blank, blank, blank, np.nan, [], [], planned_looks=planned_looks)
        for values in (np.ones(len(log_ratios)), np.exp(log_ratios))
    ]
    contrast = Contrast("b", "time", "s", "lower", *sides, True)
    return verdict_table.row(contrast.labels, (1.0, 1.0), estimate(contrast, "t"), MARGIN)


def simulate(log_ratios, first_rounds, *, precision=None, planned_looks=1):
    """The last look of a run that has time for all of `log_ratios`."""
    rounds, gate = first_rounds, precision is None
    for number in range(1, 100):
        row = look(log_ratios[:rounds], planned_looks)
        growth = sequential.shortfall([row], rounds, precision, gate=gate)
        stage = sequential.Stage(rounds, len(log_ratios) - rounds, LOOKS - number if gate else None)
        more = growth and sequential.more_rounds(stage, growth)
        if not more:
            return row | {"looks": number}
        rounds += more
    raise AssertionError("it never stopped")


def gates(true_ratio, spread, count, planned_looks=LOOKS):
    random = np.random.default_rng(1)
    draws = random.normal(np.log(true_ratio), spread, (count, 18))
    return pd.DataFrame(simulate(each, 3, planned_looks=planned_looks) for each in draws)


def test_a_gate_raises_no_more_false_alarms_than_one_plain_test():
    corrected, uncorrected = gates(1, 0.1, 600), gates(1, 0.1, 200, planned_looks=1)
    alarms = [runs["verdict"].isin(["improved", "regressed"]).mean() for runs in (corrected, uncorrected)]
    assert alarms[0] <= 0.06 and alarms[1] > 0.1 and corrected["looks"].max() == LOOKS


def test_a_gate_finds_a_large_slowdown_that_three_noisy_rounds_miss():
    random = np.random.default_rng(2)
    at_three = [look(random.normal(np.log(3.5), 0.6, 3), 1)["verdict"] for _ in range(100)]
    assert at_three.count("inconclusive") > 30
    assert (gates(3.5, 0.6, 100)["verdict"] == "regressed").all()


@pytest.mark.parametrize("spread", [0.015, 0.04])
def test_a_run_to_a_precision_is_that_narrow_and_still_covers_the_truth(spread):
    draws = np.random.default_rng(3).normal(0, spread, (400, 400))
    runs = pd.DataFrame(simulate(each, 4, precision=0.01) for each in draws)
    assert (runs["high"] / runs["low"] <= 1.01**2).all()
    assert ((runs["low"] <= 1) & (runs["high"] >= 1)).mean() >= 0.92
