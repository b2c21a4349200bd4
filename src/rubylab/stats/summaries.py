"""From runs to one summary for each variant, and from published summaries to verdicts."""

import math

import numpy as np
import pandas as pd

from rubylab import units
from rubylab.errors import InputError
from rubylab.notes import judging as says
from rubylab.stats import intervals, verdict_table
from rubylab.stats.contrasts import contrasts
from rubylab.stats.estimate import Estimate, Test
from rubylab.stats.groups import Floats, groups
from rubylab.stats.ordering import MetricChoice
from rubylab.stats.tidy import tidy
from rubylab.thresholds import DEFAULT_MARGIN, parse_margin


def summarize(frame: pd.DataFrame, metric: MetricChoice = None) -> pd.DataFrame:
    """Each variant by itself: its typical `value` (the geometric mean of its runs), `median`, range and `n`."""
    rows = [
        {"benchmark": group.benchmark, "metric": group.metric, "unit": group.unit, "variant": side.name}
        | {"value": side.typical, "median": np.median(side.values), "min": side.values.min(), "max": side.values.max()}
        | {"n": int(np.isfinite(side.values).sum()), "shown": units.quantity(side.typical, group.unit)}
        for group in groups(frame, metric)
        for side in group.sides
    ]
    return pd.DataFrame(rows)


def compare_summaries(
    summaries: pd.DataFrame, baseline: str | None = None, margin: float | str = DEFAULT_MARGIN
) -> pd.DataFrame:
    """As `compare`, for published figures: columns `variant`, `mean`, `sd` and `n`, where `n` counts runs.

    Welch's t on the logs, whose standard errors come from the delta method. Without `sd` or `n` there is no interval.
    """
    if missing := [name for name in ("mean", "sd", "n") if name not in summaries]:
        raise InputError(f"the summaries need a column `{missing[0]}`; they have {list(summaries.columns)}")
    if (summaries["mean"] <= 0).any() or (summaries["sd"] < 0).any():
        raise InputError("every `mean` must be above zero, and no `sd` below it")
    share = parse_margin(margin)
    frame = summaries.assign(value=summaries["mean"])
    labels = tidy(frame)[["benchmark", "metric", "variant"]].itertuples(index=False, name=None)
    places = {label: at for at, label in enumerate(labels)}
    variances = ((summaries["sd"] / summaries["mean"]) ** 2 / summaries["n"]).to_numpy(dtype=float)
    sizes = summaries["n"].to_numpy(dtype=float)
    rows = []
    for contrast in contrasts(frame, baseline, "all"):
        sides = contrast.baseline, contrast.candidate
        if any(len(side.values) > 1 for side in sides):
            raise InputError(f"give one summary for each variant of {contrast.benchmark!r}")
        at = [places[contrast.benchmark, contrast.metric, side.name] for side in sides]
        values = contrast.baseline.typical, contrast.candidate.typical
        found = _estimate(math.log(values[1] / values[0]), variances[at], sizes[at])
        rows.append(verdict_table.row(contrast.labels, values, found, share))
    return verdict_table.table(rows, share, [])


def _estimate(log_ratio: float, variances: Floats, sizes: Floats) -> Estimate:
    if not np.isfinite(variances).all() or not (sizes > 1).all():
        return Estimate(math.exp(log_ratio), warnings=[says.summary_without_spread()])
    shift = intervals.combine(log_ratio, list(variances), list(sizes - 1))
    return Estimate.from_logs(shift, int(sizes.min()), Test("t", "Welch's t on summaries"))
