"""An interval, by default of 95%, and a p-value for the shift between two samples, by each named method.

A paired method takes the differences, and an unpaired one the baseline's and the candidate's values.
"""

import bisect
import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy  # its `stats` loads on first use, which takes as long as all the rest of `rubylab compare`
from scipy import special

from rubylab.stats.groups import Floats

ALPHA = 0.05
# An interval at that level reaches so many standard errors, where the spread is known.
Z = 1.96
TRIM = 0.2
RESAMPLES = 9999
# Fixed, and apart from the seeds of the data and the schedule, so that one file always gives one answer.
ANALYSIS_SEED = 20240


class Shift(NamedTuple):
    estimate: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    se: float = math.nan
    df: float = math.nan


def student(estimate: float, se: float, df: float, alpha: float = ALPHA) -> Shift:
    """Also for samples without spread, where SciPy's tests give NaN."""
    if se < 1e-13:
        return Shift(estimate, estimate, estimate, 1.0 if abs(estimate) < 1e-12 else 0.0, 0.0, df)
    half = float(special.stdtrit(df, 1 - alpha / 2)) * se
    return Shift(estimate, estimate - half, estimate + half, float(2 * special.stdtr(df, -abs(estimate) / se)), se, df)


def combine(estimate: float, variances: list[float], dfs: list[float], alpha: float = ALPHA) -> Shift:
    """For an estimate whose variance is a sum of independent parts (Welch and Satterthwaite)."""
    total = sum(variances)
    spread = sum(variance**2 / df for variance, df in zip(variances, dfs, strict=True))
    return student(estimate, math.sqrt(total), total**2 / spread if spread else sum(dfs), alpha)


def paired_t(differences: Floats, alpha: float = ALPHA) -> Shift:
    return student(
        float(differences.mean()),
        float(differences.std(ddof=1)) / math.sqrt(len(differences)),
        len(differences) - 1,
        alpha,
    )


def welch(baseline: Floats, candidate: Floats, alpha: float = ALPHA) -> Shift:
    variances = [float(sample.var(ddof=1)) / len(sample) for sample in (baseline, candidate)]
    return combine(float(candidate.mean() - baseline.mean()), variances, [len(baseline) - 1, len(candidate) - 1], alpha)


def _trimmed(sample: Floats) -> tuple[float, float, int]:
    """The trimmed mean, its variance after Yuen, and its degrees of freedom."""
    kept = len(sample) - 2 * int(TRIM * len(sample))
    winsorized = np.asarray(scipy.stats.mstats.winsorize(sample, (TRIM, TRIM)))
    return (
        float(scipy.stats.trim_mean(sample, TRIM)),
        float(winsorized.var()) * len(sample) / (kept * (kept - 1)),
        kept - 1,
    )


def paired_trimmed(differences: Floats, alpha: float = ALPHA) -> Shift:
    mean, variance, df = _trimmed(differences)
    return student(mean, math.sqrt(variance), df, alpha)


def yuen(baseline: Floats, candidate: Floats, alpha: float = ALPHA) -> Shift:
    base, other = _trimmed(baseline), _trimmed(candidate)
    return combine(other[0] - base[0], [base[1], other[1]], [base[2], other[2]], alpha)


def _invert(steps: Floats, p_at: Callable[[float], float], alpha: float = ALPHA) -> Shift:
    """Hodges and Lehmann: a rank test's p-value changes only at `steps`, so its interval ends on two of them."""
    estimate, steps = float(np.median(steps)), np.unique(steps)
    if len(steps) == 1:
        return student(estimate, 0, math.nan)
    between = np.concatenate([[steps[0] - 1], (steps[:-1] + steps[1:]) / 2, [steps[-1] + 1]])
    middle = int(np.searchsorted(between, estimate))
    first = bisect.bisect_left(range(middle), True, key=lambda at: p_at(float(between[at])) > alpha)
    beyond = middle + bisect.bisect_left(
        range(middle, len(between)), True, key=lambda at: p_at(float(between[at])) <= alpha
    )
    if first == 0 or beyond == len(between):
        return Shift(estimate, p=p_at(0))
    return Shift(estimate, float(steps[first - 1]), float(steps[beyond - 1]), p_at(0))


def signed_rank(differences: Floats, alpha: float = ALPHA) -> Shift:
    rows, columns = np.triu_indices(len(differences))
    averages = (differences[rows] + differences[columns]) / 2
    return _invert(averages, lambda shift: float(scipy.stats.wilcoxon(differences - shift).pvalue), alpha)


def rank_sum(baseline: Floats, candidate: Floats, alpha: float = ALPHA) -> Shift:
    gaps = np.subtract.outer(candidate, baseline).ravel()
    return _invert(gaps, lambda shift: float(scipy.stats.mannwhitneyu(candidate - shift, baseline).pvalue), alpha)


def _from_crossings(estimate: float, crossings: Floats, alpha: float = ALPHA) -> Shift:
    """SciPy's permutation test gives no interval. Each rearrangement overtakes the observed statistic at one shift,
    so the interval is two order statistics of those shifts (Hartigan, 1969), and the p-value a count of them."""
    crossings, total = np.sort(crossings), len(crossings) + 1
    p = min(1.0, 2 * (1 + min(int((crossings <= 1e-14).sum()), int((crossings >= -1e-14).sum()))) / total)
    outside = int(total * alpha / 2)
    return (
        Shift(estimate, float(crossings[outside - 1]), float(crossings[-outside]), p)
        if outside
        else Shift(estimate, p=p)
    )


def sign_flips(differences: Floats, alpha: float = ALPHA) -> Shift:
    size = len(differences)
    if 2**size <= RESAMPLES:
        flipped = np.array(list(itertools.product([False, True], repeat=size)))
    else:
        flipped = np.random.default_rng(ANALYSIS_SEED).integers(0, 2, (RESAMPLES, size), dtype=bool)
    flipped = flipped[flipped.any(axis=1)]
    return _from_crossings(float(differences.mean()), flipped @ differences / flipped.sum(axis=1), alpha)


def relabellings(baseline: Floats, candidate: Floats, alpha: float = ALPHA) -> Shift:
    pooled, size = np.concatenate([baseline, candidate]), len(baseline)
    if math.comb(len(pooled), size) <= RESAMPLES:
        chosen = np.array(list(itertools.combinations(range(len(pooled)), size)))
    else:
        everyone = np.tile(np.arange(len(pooled), dtype=np.int32), (RESAMPLES, 1))
        chosen = np.random.default_rng(ANALYSIS_SEED).permuted(everyone, axis=1)[:, :size]
    swapped = (chosen >= size).sum(axis=1)
    gains = pooled[chosen].sum(axis=1) - baseline.sum()
    return _from_crossings(float(candidate.mean() - baseline.mean()), gains[swapped > 0] / swapped[swapped > 0], alpha)


class Method(NamedTuple):
    """One kind of test, with its title and function for pairs and for independent runs."""

    paired_name: str
    paired: Callable[[Floats, float], Shift]
    unpaired_name: str
    unpaired: Callable[[Floats, Floats, float], Shift]


METHODS = {
    "t": Method("paired t", paired_t, "Welch's t", welch),
    "rank": Method("Wilcoxon signed-rank", signed_rank, "Mann-Whitney", rank_sum),
    "permutation": Method("paired permutation", sign_flips, "permutation", relabellings),
    "trimmed": Method("paired 20% trimmed t", paired_trimmed, "Yuen's 20% trimmed t", yuen),
}


def error_behind(low: float, high: float, df: float) -> float:
    """The standard error of a ratio's logarithm that would give this interval."""
    return math.log(high / low) / 2 / float(special.stdtrit(df, 1 - ALPHA / 2))
