"""Widgets over `load`, `compare` and the forest plot, for the notebook "Bring your own results"."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import ipywidgets
import pandas as pd

from rubylab import plots, readers, stats
from rubylab.errors import InputError
from rubylab.report.blocks import Block, Picture, Prose, Table
from rubylab.report.tables import show, values_grid

MAIN_METRIC = "(main)"


class Workbench:
    """`frame` and `comparisons` always hold what is on screen, for the cells below."""

    def __init__(self, choices: Iterable[str | Path], first: str | Path) -> None:
        self.frame, self.comparisons = pd.DataFrame(), pd.DataFrame()
        wide = {"width": "95%"}
        self.files = ipywidgets.SelectMultiple(
            options=[*map(str, choices)], value=[str(first)], description="Files", rows=6, layout=wide
        )
        hint = "or type a file, a folder, or old=a/*.txt; new=b/*.txt, and press Enter"
        self.typed = ipywidgets.Text(description="Paths", placeholder=hint, continuous_update=False, layout=wide)
        self.baseline = ipywidgets.Dropdown(description="Baseline")
        self.metric = ipywidgets.Dropdown(description="Metric")
        self.margin = ipywidgets.BoundedFloatText(2, min=0, max=99, step=0.5, description="Margin (%)")
        self.output = ipywidgets.HTML()
        self._loading = False
        for control in (self.files, self.typed):
            control.observe(self._load, "value")
        for control in (self.baseline, self.metric, self.margin):
            control.observe(self._judge, "value")
        self._load(None)
        choices_row = ipywidgets.HBox([self.baseline, self.metric, self.margin], layout={"flex_flow": "row wrap"})
        self.widget = ipywidgets.VBox([self.files, self.typed, choices_row, self.output])

    def _load(self, _change: Any) -> None:
        inputs = [part.strip() for part in self.typed.value.split(";") if part.strip()] or self.files.value
        try:
            self.frame = readers.load(*inputs)
        except InputError as error:
            self.frame = self.comparisons = pd.DataFrame()
            self._show([Prose([str(error)])])
            return
        # Setting a menu fires its observer, which must wait for the other menu.
        self._loading = True
        self.baseline.options, self.metric.options = (
            self.frame.attrs["variants"],
            [MAIN_METRIC, *self.frame["metric"].unique()],
        )
        self.baseline.index = self.metric.index = 0
        self._loading = False
        self._judge(None)

    def _judge(self, _change: Any) -> None:
        if self._loading or self.frame.empty:
            return
        # The first variant is the default, which lets benchmarks that lack it use their own first.
        baseline = self.baseline.value if self.baseline.index else None
        options = baseline, None if self.metric.value == MAIN_METRIC else self.metric.value, self.margin.value / 100
        self.comparisons = stats.compare(self.frame, *options)
        if self.comparisons.empty:
            self._show([Table(values_grid(self.frame, options[1], self.comparisons.attrs["warnings"]))])
        else:
            self._show([show(self.comparisons), Picture.of(plots.forest(self.frame, *options), "Forest plot", dpi=90)])

    def _show(self, blocks: list[Block]) -> None:
        self.output.value = (
            f'<div class="jp-RenderedHTMLCommon">{"".join(block._repr_html_() for block in blocks)}</div>'
        )
