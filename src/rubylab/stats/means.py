"""One ratio for a candidate over all benchmarks."""

import math

import numpy as np
import pandas as pd

from rubylab import notes
from rubylab.notes import cautions
from rubylab.notes import judging as says
from rubylab.stats import intervals, verdict_table
from rubylab.stats.estimate import Estimate, Test
from rubylab.thresholds import DEFAULT_MARGIN

TITLE = "geometric mean"


def geometric_mean(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Each candidate's mean ratio, over only those benchmarks for which every candidate has one.

    The sizes of one benchmark are left out. Their ratios can cross, and a mean would depend on which sizes were run.
    The interval covers the noise of measuring. It says nothing of benchmarks that were not run. These rows have
    `test` "mean", and their `n` counts benchmarks.
    """
    comparisons = verdict_table.completed(comparisons)
    label = _unused_label(set(comparisons["benchmark"]))
    rows = []
    for _, family in comparisons.groupby(["metric", "better", "baseline"], sort=False):
        if (family["verdict"].isin(["improved", "regressed"]) & ~(family["ratio"] > 0)).any():
            # A change from nothing or to nothing has no ratio, and a mean of the rest would hide it.
            continue
        common = _common_to_all_candidates(family)
        left_out = [name for name in family["benchmark"].unique() if name not in set(common["benchmark"])]
        for _, own in common.groupby("candidate", sort=False):
            row = _mean_row(own, label)
            row["replicates"] = "benchmarks"
            row["notes"] = [says.left_out_of_mean(benchmarks=left_out)] if left_out else []
            rows.append(row)
    margin = float(comparisons["margin"].min()) if len(comparisons) else DEFAULT_MARGIN
    return verdict_table.table(rows, margin, [])


def _unused_label(benchmarks: set[str]) -> str:
    """A reader must be able to tell the mean from a benchmark of the same name."""
    label = TITLE
    while label in benchmarks:
        label += " (overall)"
    return label


def _common_to_all_candidates(family: pd.DataFrame) -> pd.DataFrame:
    has_no_winner = family["notes"].map(lambda own: notes.has(own, "both_at_floor") or cautions.is_ambiguous(own))
    usable = family[(family["ratio"] > 0) & ~has_no_winner & ~family["is_size"].eq(True)]
    candidates = usable.groupby("benchmark")["candidate"].transform("size")
    return usable[candidates == usable["candidate"].nunique()]


def _mean_row(own: pd.DataFrame, label: str) -> verdict_table.Row:
    center = float(np.log(own["ratio"]).mean())
    shift = intervals.Shift(center)
    is_apart = own["notes"].map(lambda each: notes.has(each, "not_interleaved"))
    if own["se"].notna().all() and (is_apart | (own["replicates"] == "blocks")).any():
        # One load moves all of these at once, so their errors do not cancel.
        shift = intervals.student(center, float(own["se"].mean()), float(own["df"].min()))
    elif own["se"].notna().all():
        shift = intervals.combine(center, list((own["se"] / len(own)) ** 2), list(own["df"]))
    found = Estimate.from_logs(shift, len(own), Test("mean", TITLE))
    # Where tables with different margins or units were joined, the minimum is the same in any order of rows.
    labels = {name: own[name].min() for name in ("metric", "unit", "better", "baseline", "candidate")}
    return verdict_table.row(labels | {"benchmark": label}, (math.nan, math.nan), found, float(own["margin"].min()))
