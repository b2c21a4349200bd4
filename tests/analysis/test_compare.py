"""Verdicts on samples small enough to check by hand, or against SciPy and statsmodels."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats as scipy_stats
from statsmodels.stats.multitest import multipletests

import rubylab
from rubylab import InputError, stats, wording
from support import codes, frame_of, notes

A = np.array([10.0, 10.4, 9.7, 10.9, 9.9, 10.2, 10.1, 9.5])
B = np.array([10.6, 11.3, 10.2, 11.4, 10.7, 10.5, 11.0, 9.9])


def one(frame, **options):
    return rubylab.compare(frame, **options).iloc[0]


def test_paired_t_by_hand():
    # Log ratios of 0.1, 0.2 and 0.3: a mean of 0.2, an SE of 0.1 / sqrt(3), and t(2) = 4.3027.
    row = one(frame_of(a=[1, 2, 4], b=np.array([1, 2, 4]) * np.exp([0.1, 0.2, 0.3])), paired=True)
    assert np.log([row["ratio"], row["low"], row["high"]]) == pytest.approx(
        [0.2, 0.2 - 0.24841, 0.2 + 0.24841], abs=1e-4
    )
    assert (
        row["verdict"] == "inconclusive"
        and "beyond 1.050x faster or 1.57x slower is ruled out" in notes(row)
        and "about 20 such rounds would show a change as large as this one seems" in notes(row)
    )


def test_pairs_are_never_invented_and_go_by_round_not_position():
    frame = frame_of(a=A, b=B)
    welch = scipy_stats.ttest_ind(np.log(B), np.log(A), equal_var=False)
    assert (one(frame)["p"], one(frame)["low"]) == pytest.approx(
        (welch.pvalue, math.exp(welch.confidence_interval().low))
    )
    shuffled = frame.sample(frac=1, random_state=1)
    assert one(shuffled, baseline="a", paired=True)["p"] == pytest.approx(
        scipy_stats.ttest_rel(np.log(B), np.log(A)).pvalue
    )
    assert "1 runs have no partner" in notes(one(frame.iloc[:-1], paired=True))


def test_the_named_methods_agree_with_scipy():
    frame, a, b = frame_of(a=A, b=B + 0.01), np.log(A), np.log(B + 0.01)

    def permuted(kind):
        return scipy_stats.permutation_test(
            (b, a), lambda x, y: x.mean() - y.mean(), permutation_type=kind, n_resamples=np.inf
        ).pvalue

    assert one(frame, method="rank", paired=True)["p"] == pytest.approx(scipy_stats.wilcoxon(b - a).pvalue)
    assert one(frame, method="rank")["p"] == pytest.approx(scipy_stats.mannwhitneyu(b, a).pvalue)
    assert one(frame, method="trimmed")["p"] == pytest.approx(
        scipy_stats.ttest_ind(b, a, equal_var=False, trim=0.2).pvalue
    )
    assert one(frame, method="permutation", paired=True)["p"] == pytest.approx(permuted("samples"))
    assert one(frame, method="permutation")["p"] == pytest.approx(permuted("independent"), abs=0.01)
    assert "so few runs" in notes(one(frame_of(a=A[:5], b=2 * B[:5]), method="rank", paired=True))


@pytest.mark.parametrize(
    ("factor", "unit", "verdict"),
    [
        (0.5, "s", "improved"),
        (1.5, "ms", "regressed"),
        (1.01, "s", "equivalent"),
        (1.5, "req/s", "improved"),
        (1.5, "i/s", "improved"),
    ],
)
def test_verdicts_follow_the_interval_the_margin_and_the_direction(factor, unit, verdict):
    frame = frame_of(a=A, b=A * factor * (1 + B / 1e4)).assign(
        unit=unit, metric="throughput" if unit == "req/s" else "time"
    )
    assert one(frame, paired=True)["verdict"] == verdict


def test_one_process_a_side_gives_a_ratio_and_the_way_to_replicates():
    row = one(frame_of(a=[2], b=[1]))
    assert (
        (row["ratio"], row["verdict"]) == (0.5, "inconclusive") and math.isnan(row["p"]) and "rubylab run" in notes(row)
    )


@pytest.mark.parametrize(
    ("a", "b", "verdict", "words"),
    [
        (1, 0, "improved", "1 object to 0"),
        (0, 1, "regressed", "0 objects to 1 object"),
        (0, 0, "equivalent", "the same"),
        (2, 4, "regressed", "2.00x more (exact)"),
    ],
)
def test_counts_are_exact(a, b, verdict, words):
    row = one(frame_of(a=[a] * 3, b=[b] * 3).assign(metric="allocations", unit="objects"))
    assert row["verdict"] == verdict and words in wording.change(row)


def test_a_row_that_loses_its_verdict_to_holm_says_so():
    frame = pd.concat(
        [frame_of("real", a=A, b=B), *(frame_of(f"null {n}", a=A, b=np.roll(A, n) * 1.001) for n in range(1, 6))]
    )
    table = rubylab.compare(frame)
    assert table["p_holm"].tolist() == pytest.approx(multipletests(table["p"], method="holm")[1])
    assert one(frame_of(a=A, b=B))["verdict"] == "regressed"
    assert table["verdict"][0] == "inconclusive" and "lost_to_holm" in codes(table.iloc[0])


@pytest.mark.parametrize(("values", "means"), [([1, 10, 100], 0), (["1", "10", "100"], 0), (["x", "y", "z"], 1)])
def test_no_mean_is_taken_over_the_sizes_of_one_benchmark(values, means):
    parts = [
        frame_of(f"find {value}", a=[1, 1.01, 1], b=np.multiply([1, 1, 1.01], ratio)).assign(family="find", of=value)
        for value, ratio in zip(values, [2, 2, 0.01], strict=True)
    ]
    assert len(stats.geometric_mean(rubylab.compare(pd.concat(parts)))) == means


def test_the_geometric_mean_covers_only_what_every_variant_has():
    frame = pd.concat(
        [frame_of("x", a=A, b=2 * A, c=A), frame_of("y", a=A, b=8 * A, c=A), frame_of("z", a=A, b=99 * A)]
    )
    mean = stats.geometric_mean(rubylab.compare(frame)).iloc[0]
    assert (mean["ratio"], mean["n"]) == (pytest.approx(4), 2) and "leaves out z" in notes(mean)


def test_rows_of_one_round_are_not_replicates():
    row = one(pd.concat([frame_of(a=A[:3], b=B[:3])] * 30))
    assert row["n"] == 3 and "not independent" in notes(row)


def test_summaries_come_close_to_the_runs_behind_them():
    summaries = pd.DataFrame(
        {"variant": ["a", "b"], "mean": [A.mean(), B.mean()], "sd": [A.std(ddof=1), B.std(ddof=1)], "n": 8}
    )
    row, runs = stats.compare_summaries(summaries).iloc[0], one(frame_of(a=A, b=B))
    assert (row["low"], row["high"]) == pytest.approx((runs["low"], runs["high"]), abs=0.001)


@pytest.mark.parametrize(
    ("frame", "options", "words"),
    [
        (frame_of(a=A, b=B), {"baseline": "z"}, "there are 'a', 'b'"),
        (frame_of(a=A, b=B), {"metric": "joy"}, "these inputs have time"),
        (frame_of(a=A, b=B), {"margin": 2}, "2% or 0.02"),
        (frame_of(a=A, b=[1, np.nan]), {}, "row 9"),
        (frame_of(**{"a\0z": A, "a": B}), {}, "NUL character"),
        (frame_of(a=A).drop(columns="value"), {}, "needs the columns value"),
    ],
)
def test_bad_frames_and_options_are_named(frame, options, words):
    with pytest.raises(InputError, match=words):
        rubylab.compare(frame, **options)


runs = st.lists(st.floats(1e-9, 1e6), min_size=2, max_size=12)


@given(runs, runs)
def test_swapping_the_sides_mirrors_the_answer(a, b):
    there, back = (one(frame_of(a=a, b=b), baseline=name) for name in "ab")
    assert there["ratio"] * back["ratio"] == pytest.approx(1) and there["low"] <= there["ratio"] <= there["high"]
    assert back["verdict"] == {"improved": "regressed", "regressed": "improved"}.get(there["verdict"], there["verdict"])


def test_people_are_shown_a_factor_with_its_interval():
    row = {"ratio": 1 / 1.88, "low": 1 / 1.92, "high": 1 / 1.85, "unit": "s", "better": "lower"}
    assert wording.change(row) == "1.88x faster (95% CI 1.85-1.92)"


def test_the_direction_is_checked_and_seeds_count_beside_zeros():
    assert one(frame_of(a=A, b=2 * B).assign(better="Lower"))["verdict"] == "regressed"
    assert one(frame_of(a=A, b=2 * B).assign(metric="load", unit="req/min"))["verdict"] == "improved"
    with pytest.raises(InputError, match="lower or higher"):
        one(frame_of(a=A, b=B).assign(better="smaller"))
    zeros = frame_of(a=[0, *A[1:]], b=B).assign(metric="gc_time", unit="s", seed=lambda rows: rows["round"] % 4)
    assert one(zeros)["n"] == 4


def test_benchmarks_at_the_floor_stay_out_of_the_mean():
    frame = pd.concat([frame_of("empty", a=A, b=2 * A).assign(floor=100), frame_of("real", a=A, b=A)])
    assert stats.geometric_mean(rubylab.compare(frame))["ratio"].tolist() == [1]


def test_each_variant_can_be_compared_with_the_one_before_it():
    frame = frame_of(a=[1, 1.01], b=[2, 2.02], c=[6, 6.06])
    steps = rubylab.compare(frame, "previous")
    assert list(zip(steps["baseline"], steps["candidate"], steps["ratio"].round(6), strict=True)) == [
        ("a", "b", 2),
        ("b", "c", 3),
    ]
    labels = [text.get_text() for text in rubylab.plots.forest(frame, "previous").get_yticklabels()]
    assert labels == ["b against a", "c against b"]
    assert set(rubylab.compare(frame.replace({"b": "previous"}), "previous")["baseline"]) == {"previous"}
    with pytest.raises(rubylab.InputError, match="one baseline"):
        rubylab.stats.speed_index(frame, "previous")
