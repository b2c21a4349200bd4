"""Verdict tables: each candidate against its baseline, corrected for asking many questions at once."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rubylab import units
from rubylab.errors import InputError
from rubylab.stats import intervals, seeds, verdicts
from rubylab.stats.contrasts import Contrast, Side, contrasts, groups
from rubylab.stats.estimate import Estimate, estimate
from rubylab.stats.tidy import Metric, tidy
from rubylab.thresholds import DEFAULT_MARGIN, parse_margin

FIELDS = (
    *("benchmark", "metric", "unit", "better", "baseline", "candidate", "baseline_value", "candidate_value"),
    *("ratio", "low", "high", "p", "n", "verdict", "warnings", "p_holm", "method", "se", "df"),
)
# Code that takes no more than this is mostly our loop: a multiple of the empty loop, and about one method call.
FLOOR_FACTOR, FLOOR_SLACK = 2.5, 2e-9
NO_WINNER = "Both sides are at the harness's floor, the cost of an empty loop, so there is no winner; time more work."


def compare(
    frame: pd.DataFrame,
    baseline: str | None = None,
    metric: Metric = None,
    margin: float | str = DEFAULT_MARGIN,
    *,
    paired: bool | None = None,
    method: str = "t",
) -> pd.DataFrame:
    """One row for each benchmark, metric and candidate, with `ratio` = candidate / baseline and its 95% interval.

    `baseline` defaults to the first variant, and `metric` to each benchmark's main one ("all" gives every one).
    Changes within `margin` count as equivalent. Runs are paired if they were measured together; `paired=True` pairs
    them by `round`. `method` is "t", "rank", "permutation" or "trimmed". `attrs["warnings"]` holds what concerns no
    single row.
    """
    if method not in intervals.METHODS:
        raise InputError(f"there is no method {method!r}; choose from {', '.join(intervals.METHODS)}")
    share = parse_margin(margin)
    warnings = list(frame.attrs.get("warnings", []))
    rows = [_contrast_row(contrast, method, share) for contrast in contrasts(frame, baseline, metric, paired, warnings)]
    return _table(rows, share, warnings)


def _contrast_row(contrast: Contrast, method: str, margin: float) -> dict[str, Any]:
    found = estimate(contrast, method)
    sides = contrast.baseline, contrast.candidate
    row = _row(contrast.labels, (sides[0].typical, sides[1].typical), found, margin, paired=contrast.paired)
    at_floor = [side.name for side in sides if _at_floor(side, contrast.metric)]
    if contrast.invalid:
        row |= {"verdict": "invalid", "warnings": contrast.invalid}
    elif len(at_floor) == 2:
        row |= {"verdict": "inconclusive", "warnings": [NO_WINNER]}
    elif at_floor:
        row["warnings"].append(
            f'variant "{at_floor[0]}" is at the harness\'s floor, so the ratio understates the change.'
        )
    notes = [*row["warnings"], *contrast.warnings, *seeds.warnings(contrast), *sides[0].warnings, *sides[1].warnings]
    return row | {"warnings": list(dict.fromkeys(notes))}


def _at_floor(side: Side, metric: str) -> bool:
    return metric in ("time", "wall_time", "cpu_time") and side.typical <= FLOOR_FACTOR * side.floor + FLOOR_SLACK


def _row(
    labels: dict[str, str], values: tuple[float, float], found: Estimate, margin: float, *, paired: bool = False
) -> dict[str, Any]:
    verdict = verdicts.judge(found, labels["better"], margin)
    is_open = verdict == "inconclusive" and found.low >= 0
    open_question = [verdicts.what_is_open(found, labels, margin, paired=paired)] if is_open else []
    figures = {"baseline_value": values[0], "candidate_value": values[1], "verdict": verdict, "p_holm": math.nan}
    return labels | vars(found) | figures | {"warnings": found.warnings + open_question}


def _table(rows: list[dict[str, Any]], margin: float, warnings: list[str]) -> pd.DataFrame:
    for metric in {row["metric"] for row in rows}:
        _correct([row for row in rows if row["metric"] == metric and row["p"] >= 0])
    table = pd.DataFrame(rows, columns=list(FIELDS))
    table.attrs = {"warnings": list(dict.fromkeys(warnings)), "margin": margin}
    return table


def _correct(family: list[dict[str, Any]]) -> None:
    """Holm's method over the comparisons of one metric. Written out, as statsmodels is slow to import."""
    adjusted = 0.0
    for rank, row in enumerate(sorted(family, key=lambda row: row["p"])):
        row["p_holm"] = adjusted = min(1.0, max(adjusted, (len(family) - rank) * row["p"]))
        if row["verdict"] in ("improved", "regressed") and adjusted > intervals.ALPHA:
            row["warnings"].append(
                f"Alone this would be `{row['verdict']}`, but it loses that to Holm's correction for {len(family)} "
                "comparisons; measure it again by itself."
            )
            row["verdict"] = "inconclusive"


def geometric_mean(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Each candidate's mean ratio, over only those benchmarks for which every candidate has one.

    The interval covers the noise of measuring. It says nothing of benchmarks that were not run.
    """
    margin = comparisons.attrs.get("margin", DEFAULT_MARGIN)
    rows = []
    for _, family in comparisons.groupby(["metric", "baseline"], sort=False):
        usable = family[(family["ratio"] > 0) & ~family["warnings"].map(lambda notes: NO_WINNER in notes)]
        counts = usable.groupby("benchmark")["candidate"].transform("size")
        common = usable[counts == usable["candidate"].nunique()]
        left_out = [name for name in family["benchmark"].unique() if name not in set(common["benchmark"])]
        for _, own in common.groupby("candidate", sort=False):
            center = float(np.log(own["ratio"]).mean())
            shift = intervals.Shift(center)
            if own["se"].notna().all():
                shift = intervals.combine(center, list((own["se"] / len(own)) ** 2), list(own["df"]))
            found = Estimate.from_logs(shift, len(own), "geometric mean")
            labels = {name: own[name].iloc[0] for name in ("metric", "unit", "better", "baseline", "candidate")}
            row = _row(labels | {"benchmark": "geometric mean"}, (math.nan, math.nan), found, margin)
            notes = [
                f"The geometric mean leaves out {', '.join(left_out)}, which lack a usable ratio for some variant."
            ]
            rows.append(row | {"warnings": notes if left_out else []})
    return _table(rows, margin, [])


def compare_summaries(
    summaries: pd.DataFrame, baseline: str | None = None, margin: float | str = DEFAULT_MARGIN
) -> pd.DataFrame:
    """As `compare`, for published figures: columns `variant`, `mean`, `sd` and `n`, where `n` counts runs.

    Welch's t on the logs, whose standard errors come from the delta method. Without `sd` or `n` there is no interval.
    """
    for name in {"mean", "sd", "n"} - set(summaries.columns):
        raise InputError(f"the summaries need a column `{name}`; they have {list(summaries.columns)}")
    if (summaries["mean"] <= 0).any() or (summaries["sd"] < 0).any():
        raise InputError("every `mean` must be above zero, and no `sd` below it")
    share, rows = parse_margin(margin), []
    frame = summaries.assign(value=summaries["mean"])
    labels = tidy(frame)[["benchmark", "metric", "variant"]].itertuples(index=False, name=None)
    places = {label: at for at, label in enumerate(labels)}
    variances = ((summaries["sd"] / summaries["mean"]) ** 2 / summaries["n"]).to_numpy(dtype=float)
    for contrast in contrasts(frame, baseline, "all"):
        sides = contrast.baseline, contrast.candidate
        if any(len(side.values) > 1 for side in sides):
            raise InputError(f"give one summary for each variant of {contrast.benchmark!r}")
        at = [places[contrast.benchmark, contrast.metric, side.name] for side in sides]
        sizes = summaries["n"].to_numpy(dtype=float)[at]
        center = math.log(sides[1].typical / sides[0].typical)
        found = Estimate(
            math.exp(center), warnings=["Without an SD and two runs or more on each side there is no interval."]
        )
        if np.isfinite(variances[at]).all() and (sizes > 1).all():
            shift = intervals.combine(center, list(variances[at]), list(sizes - 1))
            found = Estimate.from_logs(shift, int(sizes.min()), "Welch's t on summaries")
        rows.append(_row(contrast.labels, (sides[0].typical, sides[1].typical), found, share))
    return _table(rows, share, [])


def summarize(frame: pd.DataFrame, metric: Metric = None) -> pd.DataFrame:
    """Each variant by itself: its typical `value` (the geometric mean of its runs), `median`, range and `n`."""
    rows = [
        {"benchmark": group.benchmark, "metric": group.metric, "unit": group.unit, "variant": side.name}
        | {"value": side.typical, "median": np.median(side.values), "min": side.values.min(), "max": side.values.max()}
        | {"n": int(np.isfinite(side.values).sum()), "shown": units.quantity(side.typical, group.unit)}
        for group in groups(frame, metric)
        for side in group.sides
    ]
    return pd.DataFrame(rows)
