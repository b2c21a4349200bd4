"""Change along an ordered axis: over releases, and against a parameter."""

import math

import numpy as np
import pandas as pd
import scipy

from rubylab.errors import InputError
from rubylab.stats.comparison import compare
from rubylab.stats.intervals import Shift, student
from rubylab.stats.means import geometric_mean
from rubylab.stats.ordering import choose_metrics, means_previous, variant_order
from rubylab.stats.tidy import tidy


def speed_index(
    frame: pd.DataFrame, baseline: str | None = None, goal: float | None = None, metric: str | None = None
) -> pd.DataFrame:
    """How many times as fast as the baseline each variant is, per benchmark and as their geometric mean.

    `is_mean` marks the rows of the mean. With a `goal`, such as 3 for Ruby 3x3, `reached` says whether the whole
    interval is at or above it.
    """
    if means_previous(baseline, variant_order(frame)):
        raise InputError('a speed index has one baseline throughout, so it cannot take "previous"')
    # One base throughout: a benchmark that lacks it is left out, and not measured against a later release.
    found = compare(frame, baseline or variant_order(frame)[0], metric)
    if found.empty:
        raise InputError("a speed index needs two variants or more")
    if found["benchmark"].nunique() > 1:
        # As times, so that a rate and a time can share one mean.
        flip = found["better"] == "higher"
        as_times = found.assign(ratio=found["ratio"].where(~flip, 1 / found["ratio"]), metric="time", better="lower")
        found = pd.concat([found, geometric_mean(as_times)], ignore_index=True)
    ends = found[["ratio", "low", "high"]].to_numpy(dtype=float)
    speeds = np.where((found["better"] == "lower").to_numpy()[:, None], 1 / ends[:, [0, 2, 1]], ends)
    index = pd.DataFrame(speeds, columns=["speed", "low", "high"])
    index.insert(0, "benchmark", found["benchmark"])
    index.insert(1, "variant", found["candidate"])
    index["is_mean"] = found["test"] == "mean"
    ones = index.drop_duplicates("benchmark").assign(variant=found["baseline"], speed=1.0, low=1.0, high=1.0)
    index = pd.concat([ones, index]).sort_index(kind="stable").reset_index(drop=True)
    return index if goal is None else index.assign(goal=goal, reached=index["low"] >= goal)


def by_parameter(frame: pd.DataFrame, parameter: str, metric: str | None = None) -> pd.DataFrame:
    """The runs that have the parameter, with it as a number and their benchmark's `family`."""
    if parameter not in frame.columns:
        raise InputError(f"there is no parameter {parameter!r}; the columns are {', '.join(frame.columns)}")
    rows = choose_metrics(tidy(frame[frame[parameter].notna()]), metric)
    rows = rows[rows["invalid"] == ""].assign(**{parameter: pd.to_numeric(rows[parameter], errors="coerce")})
    if not (rows[parameter] > 0).all():
        raise InputError(f"{parameter!r} must hold numbers above zero")
    if "family" not in rows:
        varies_within = rows.groupby("benchmark")[parameter].nunique().max() > 1
        rows = rows.assign(family=rows["benchmark"] if varies_within else "benchmark")
    return rows


def growth(frame: pd.DataFrame, parameter: str, metric: str | None = None) -> pd.DataFrame:
    """The `exponent` k of value ~ parameter ** k, with its 95% interval: 1 is linear and 2 quadratic.

    The fit is to one mean per size, so the interval also widens where the growth is no power law.
    """
    found = []
    for keys, rows in by_parameter(frame, parameter, metric).groupby(["family", "metric", "variant"], sort=False):
        means = rows[rows["value"] > 0].groupby(parameter)["value"].agg(lambda values: np.log(values).mean())
        shift = Shift(math.nan)
        if len(means) > 1:
            fit = scipy.stats.linregress(np.log(means.index.to_numpy(dtype=float)), means.to_numpy(dtype=float))
            shift = student(fit.slope, fit.stderr, len(means) - 2) if len(means) > 2 else Shift(fit.slope)
        labels = dict(zip(["benchmark", "metric", "variant"], keys, strict=True))
        found.append(labels | {"exponent": shift.estimate, "low": shift.low, "high": shift.high, "sizes": len(means)})
    return pd.DataFrame(found)
