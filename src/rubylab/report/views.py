"""The first thing that a notebook shows of a result, in Ruby and in the workbench alike."""

from typing import Any

import pandas as pd

from rubylab import plots
from rubylab.report import sample_views
from rubylab.report.blocks import Block, Picture, Table
from rubylab.report.tables import show, values_grid

DPI = 90
MAX_CURVES = 3


def verdicts(frame: pd.DataFrame, comparisons: pd.DataFrame, judging: dict[str, Any]) -> list[Block]:
    """The table and the forest plot. `judging` has the options of `compare` that gave the comparisons."""
    table = (
        Table(values_grid(frame, judging.get("metric"), comparisons.attrs["warnings"]))
        if comparisons.empty
        else show(comparisons)
    )
    if not has_ratios(comparisons):
        return [table, *_live_memory(frame)]
    return [table, Picture.of(plots.forest(frame, **judging), "Forest plot", DPI)]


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
