"""Seeds, percentiles, warm-up, variance and trends, on data with a known answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway

import rubylab
from rubylab import stats
from support import frame_of, samples_of


def paired(logs, **columns):
    rounds = {"round": range(len(logs)), "pair": [str(number) for number in range(len(logs))], **columns}
    return pd.concat(
        [
            pd.DataFrame(rounds | {"variant": "a", "value": 1.0}),
            pd.DataFrame(rounds | {"variant": "b", "value": np.exp(logs)}),
        ]
    )


def test_a_winner_that_depends_on_the_seed():
    logs = np.array([-0.2, -0.21, -0.19, 0.1, 0.11, 0.09])
    frame = paired(logs, seed=["01"] * 3 + ["1"] * 3)
    effect, ratios = stats.seed_effect(frame).iloc[0], stats.seed_ratios(frame)
    assert effect["p"] == pytest.approx(f_oneway(logs[:3], logs[3:]).pvalue) and effect["winner_changes"]
    assert dict(zip(ratios["seed"], np.log(ratios["ratio"]), strict=True)) == pytest.approx({"01": -0.2, "1": 0.1})
    assert rubylab.compare(frame)[["n", "verdict"]].iloc[0].tolist() == [2, "inconclusive"]


def test_variance_is_found_where_it_was_put():
    random = np.random.default_rng(1)
    hosts, seeds = np.repeat(np.arange(40), 40), np.tile(np.arange(40), 40)
    by_host, by_seed = random.normal(0, 0.04, 40), random.normal(0, 0.02, 40)
    logs = by_host[hosts] + by_seed[seeds] + random.normal(0, 0.01, 1600)
    parts = stats.variance_components(paired(logs, host=hosts, seed=seeds)).set_index("level")["sd"]
    truth = {"host": by_host.std(ddof=1), "seed": by_seed.std(ddof=1), "round": 0.01}
    assert parts.to_dict() == pytest.approx(truth, rel=0.05)


def test_slice_noise_is_told_from_round_noise():
    random = np.random.default_rng(1)
    runs = {
        (variant, number): 1 + random.normal(0, 0.1, 25 * 4) + random.normal(0, 0.02)
        for variant in "ab"
        for number in range(300)
    }
    frame = paired(np.log([runs["b", number].mean() / runs["a", number].mean() for number in range(300)]))
    parts = stats.variance_components(frame.assign(benchmark="b"), samples_of(runs)).set_index("level")["sd"]
    assert parts.to_dict() == pytest.approx({"round": 0.02 * 2**0.5, "slice": 0.01 * 2**0.5}, rel=0.15)


def test_rounds_needed_matches_the_textbook():
    # An effect of half a standard deviation needs 34 pairs for 80% power.
    logs = np.array([-1.0, 1.0]) / 2**0.5 * 2 * np.log(1.02)
    assert stats.rounds_needed(paired(logs), "2%")["rounds"][0] == 34


def test_percentiles_are_taken_per_run_and_warn_of_thin_tails():
    base = np.arange(1.0, 102)
    runs = {
        (variant, number): base * factor * (1 + number / 100)
        for variant, factor in [("a", 1), ("b", 0.5)]
        for number in range(4)
    }
    table = stats.percentiles(samples_of(runs), [50, 99]).query("variant == 'b'").set_index("percentile")
    assert table.loc[50, ["speedup", "time_saved", "n"]].tolist() == pytest.approx([2, 0.5, 4])
    assert table.loc[50, "verdict"] == "improved" and "needs 368 samples" in table.loc[99, "warnings"][0]


def test_warm_up_shapes_and_drift():
    noise = np.exp(np.random.default_rng(1).normal(0, 0.005, 200))
    curves = {
        "warm-up": np.repeat([5, 1], [40, 160]),
        "slowdown": np.repeat([1, 2], [60, 140]),
        "no steady state": np.geomspace(1, 20, 200),
        "flat": np.linspace(1, 1.03, 200),
    }
    found = stats.warmup(samples_of({(name, 0): curve * noise for name, curve in curves.items()})).set_index("variant")
    assert found["shape"].tolist() == list(curves)
    assert found.loc["warm-up", ["steady_from", "steady_after"]].tolist() == pytest.approx([40, 200], rel=0.02)
    assert found.loc["flat", "drift"] == pytest.approx(0.03, abs=0.005)


def test_break_even_is_where_the_sums_cross():
    # Ten calls at 11 s lose 90 s against calls of 2 s, and calls of 1 s win that back in 90 more.
    runs = {
        ("plain", 0): np.full(200, 2.0),
        ("jit", 0): np.repeat([11.0, 1.0], [10, 190]),
        ("never", 0): np.full(200, 3.0),
    }
    assert stats.break_even(samples_of(runs))["calls"].tolist() == pytest.approx([100, np.nan], abs=0.2, nan_ok=True)


def test_a_speed_index_mixes_times_and_rates():
    frame = pd.concat(
        [
            frame_of("t", old=[8, 8], new=[1, 1]).assign(metric="time", unit="s"),
            frame_of("r", old=[5, 5], new=[10, 10]).assign(metric="fps", unit="frames/s"),
        ]
    )
    index = stats.speed_index(frame, goal=3).query("variant == 'new'").set_index("benchmark")
    assert index["speed"].to_dict() == pytest.approx({"t": 8, "r": 2, "geometric mean": 4})
    assert index["reached"].tolist() == [True, False, True]
