"""Seeded simulations: each interval covers the truth, and each test keeps its false-alarm rate.

The bounds are about three standard errors of the simulation away from 5%.
"""

import numpy as np
import pandas as pd
import pytest

import rubylab
from rubylab import stats
from rubylab.stats import intervals, seeds, verdicts
from rubylab.stats.contrasts import Contrast, Side
from rubylab.stats.estimate import estimate
from support import frame_of, samples_of

NOISES = {
    "normal": lambda random, size: random.normal(0, 0.02, size),
    "skewed": lambda random, size: random.exponential(0.02, size),
    "spiky": lambda random, size: random.normal(0, 0.01, size) + 0.3 * (random.random(size) < 0.05),
}


@pytest.fixture(params=NOISES)
def noise(request):
    random = np.random.default_rng(1)
    return lambda size: NOISES[request.param](random, size)


def contrast(baseline, candidate, paired, labels=None):
    labels = np.array([""] * len(baseline) if labels is None else labels, dtype=object)
    sides = [Side("", np.exp(logs), labels, labels, labels, labels, np.nan, [], []) for logs in (baseline, candidate)]
    return Contrast("b", "time", "s", "lower", *sides, paired)


def misses(rows, truth):
    return np.mean([not row["low"] <= truth <= row["high"] for row in rows])


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("method", intervals.METHODS)
def test_each_method(noise, method, paired):
    count, size = (1000, 10) if method == "t" else (250, 10 if paired else 7)
    found = [vars(estimate(contrast(noise(size), noise(size), paired), method)) for _ in range(count)]
    bound = 0.05 + 3 * np.sqrt(0.05 * 0.95 / count)
    assert 0 < misses(found, 1) < bound and np.mean([row["p"] < 0.05 for row in found]) < bound
    assert misses(found, 1.5) > 0.9


@pytest.mark.parametrize("paired", [True, False])
def test_the_seed_test_and_the_headline_over_seeds(noise, paired):
    labels, random = np.repeat(list("abcde"), 4), np.random.default_rng(2)
    alarms = [bool(seeds.warnings(contrast(noise(20), noise(20), paired, labels))) for _ in range(500)]
    varied = [
        contrast(noise(20), noise(20) + np.repeat(random.normal(0, 0.2, 5), 4), paired, labels) for _ in range(500)
    ]
    assert np.mean(alarms) < 0.08 and np.mean([bool(seeds.warnings(each)) for each in varied]) > 0.85
    assert misses([vars(estimate(each)) for each in varied], 1) < 0.08


def test_holm_and_the_geometric_mean(noise):
    tables = [
        rubylab.compare(pd.concat(frame_of(str(n), a=np.exp(noise(8)), b=np.exp(noise(8))) for n in range(6)), margin=0)
        for _ in range(100)
    ]
    assert np.mean([(table["verdict"] != "inconclusive").any() for table in tables]) < 0.115
    assert misses([stats.geometric_mean(table).iloc[0] for table in tables], 1) < 0.115


def test_summaries_percentiles_and_growth(noise):
    def summary(name):
        runs = np.exp(noise(10))
        return {"benchmark": name[0], "variant": name[1], "mean": runs.mean(), "sd": runs.std(ddof=1), "n": 10}

    table = stats.compare_summaries(pd.DataFrame(summary((str(n), variant)) for n in range(300) for variant in "ab"))
    assert misses(table.to_dict("records"), 1) < 0.088

    # The requests of a run share its luck, which a test on pooled requests would miss.
    def study(name):
        runs = {(variant, number): np.exp(5 * noise(100) + noise(1)) for variant in "ab" for number in range(6)}
        return samples_of(runs).assign(benchmark=name)

    table = stats.percentiles(pd.concat(study(str(n)) for n in range(150)), [90]).query("variant == 'b'")
    assert misses(table.to_dict("records"), 1) < 0.103

    sizes = np.repeat([10, 100, 1000, 10_000, 100_000], 3)
    runs = pd.concat(
        pd.DataFrame({"variant": str(n), "size": sizes, "value": sizes**1.5 * np.exp(noise(15))}) for n in range(200)
    )
    assert misses(stats.growth(runs, "size").to_dict("records"), 1.5) < 0.096


def test_a_flat_process_is_seldom_called_anything_else(noise):
    shapes = stats.warmup(samples_of({("a", number): np.exp(noise(200)) for number in range(60)}))["shape"]
    assert (shapes != "flat").mean() <= 0.05


@pytest.mark.parametrize("rounds", [2, 6])
@pytest.mark.parametrize("truth", [0, 0.01, 0.02])
def test_the_advised_number_of_rounds_settles_an_open_answer(rounds, truth):
    random = np.random.default_rng(3)

    def run(count):
        found = estimate(contrast(np.zeros(count), random.normal(truth, 0.04, count), paired=True))
        return found, verdicts.judge(found, "lower", 0.02)

    still_open = [found for found, verdict in map(run, [rounds] * 300) if verdict == "inconclusive"]
    advised = [verdicts.what_is_open(found, "s", "lower", 0.02)["fields"]["needed"] for found in still_open]
    assert np.mean([run(count)[1] != "inconclusive" for count in advised]) > 0.85
