"""The first thing that a notebook shows of a result, in Ruby and in the workbench alike."""

from typing import Any

import pandas as pd

from rubylab import plots
from rubylab.report.blocks import Block, Picture, Table
from rubylab.report.tables import show, values_grid

DPI = 90


def verdicts(frame: pd.DataFrame, comparisons: pd.DataFrame, judging: dict[str, Any]) -> list[Block]:
    """The table and the forest plot. `judging` has the options of `compare` that gave the comparisons."""
    if comparisons.empty:
        return [Table(values_grid(frame, judging.get("metric"), comparisons.attrs["warnings"]))]
    if (comparisons["verdict"] == "invalid").all():
        return [show(comparisons)]
    return [show(comparisons), Picture.of(plots.forest(frame, **judging), "Forest plot", DPI)]
