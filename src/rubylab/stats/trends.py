"""Change over releases."""

import numpy as np
import pandas as pd

from rubylab.errors import InputError
from rubylab.stats.comparison import compare
from rubylab.stats.means import geometric_mean
from rubylab.stats.ordering import means_previous, variant_order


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
