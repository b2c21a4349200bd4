"""The first thing that a notebook shows of a result, in Ruby and in the workbench alike."""

from typing import Any

import pandas as pd

from rubylab import plots
from rubylab.report import growth, headline, sample_views, summary
from rubylab.report.blocks import Block, Picture, Prose, Table
from rubylab.report.tables import lone_answer, rows_of, show, values_grid
from rubylab.stats import sizes
from rubylab.stats.ordering import variant_order

DPI = 90
MAX_CURVES = 3
TITLES: dict[object, str] = {plots.forest: "Forest plot", plots.trend: "Speed by release", plots.scaling: "Growth"}


def verdicts(frame: pd.DataFrame, comparisons: pd.DataFrame, judging: dict[str, Any]) -> list[Block]:
    """The answer, its figure and the table. `judging` has the options of `compare` that gave the comparisons."""
    if comparisons.empty:
        values = values_grid(frame, judging.get("metric"), comparisons.attrs["warnings"], answer=False)
        lone = lone_answer(frame, judging.get("metric"))
        return [
            *[Prose(lone)] * bool(lone),
            *_scaling(frame, comparisons, judging),
            Table(values),
            *_live_memory(frame),
        ]
    answer = summary.answer(comparisons, summary.of_other_metrics(frame, comparisons, **judging))
    figures = _scaling(frame, comparisons, judging)
    if not figures or not comparisons["is_size"].all():
        figures += _figures(frame, comparisons, judging)
    return [answer, *figures, show(comparisons, answer=False)]


def scaling_options(frame: pd.DataFrame, comparisons: pd.DataFrame, judging: dict[str, Any]) -> list[dict[str, Any]]:
    """Those of `plots.scaling`, for each curve that deserves a figure."""
    curves = growth.curves_of(frame, rows_of(comparisons), judging.get("metric"))
    metrics = {curve.benchmark: curve.metric for curve in reversed(curves) if sizes.spans_sizes(curve)}
    return [
        {"benchmark": name, "metric": metrics[name], "baseline": judging.get("baseline")}
        for name in dict.fromkeys(curve.benchmark for curve in curves)
        if name in metrics
    ]


def _scaling(frame: pd.DataFrame, comparisons: pd.DataFrame, judging: dict[str, Any]) -> list[Block]:
    wanted = scaling_options(frame, comparisons, judging)[:MAX_CURVES]
    return [Picture.of(plots.scaling(frame, **options), TITLES[plots.scaling], DPI) for options in wanted]


def _figures(frame: pd.DataFrame, comparisons: pd.DataFrame, judging: dict[str, Any]) -> list[Block]:
    if has_trend(frame, comparisons):
        ax = plots.trend(frame, judging.get("baseline"), comparisons["metric"].iloc[0])
        return [Picture.of(ax, TITLES[plots.trend], DPI)]
    if has_ratios(comparisons):
        return [Picture.of(plots.forest(frame, **judging), TITLES[plots.forest], DPI)]
    return _live_memory(frame)


def has_trend(frame: pd.DataFrame, comparisons: pd.DataFrame) -> bool:
    """Whether these are the times of three releases or more, against the first, on several benchmarks."""
    rows = rows_of(comparisons)
    are_times = all(row["metric"] == "time" and row["verdict"] != "invalid" and row["ratio"] > 0 for row in rows)
    is_many = comparisons["candidate"].nunique() > 1 and comparisons["benchmark"].nunique() > 1
    return (
        is_many
        and are_times
        and headline.are_releases(rows)
        and set(comparisons["baseline"]) == {variant_order(frame)[0]}
    )


def has_ratios(comparisons: pd.DataFrame) -> bool:
    """A leak is usually set against no leak, which gives no ratio. Its curve is shown instead."""
    return bool(((comparisons["verdict"] != "invalid") & (comparisons["metric"] != "retained_bytes")).any())


def _live_memory(frame: pd.DataFrame) -> list[Block]:
    samples = (
        sample_views.of_frame(frame) if "metric" in frame and (frame["metric"] == "retained_bytes").any() else None
    )
    if samples is None:
        return []
    names = samples.loc[samples["metric"] == "live_memory", "benchmark"].unique()[:MAX_CURVES]
    return [Picture.of(plots.memory(samples, benchmark=name), "Live memory", DPI) for name in names]
