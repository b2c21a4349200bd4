"""Widgets over `load`, `compare` and `write_report`, for the notebook "Bring your own results"."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets
import pandas as pd
from traitlets import TraitError

from rubylab import plots, readers, stats, terms
from rubylab.errors import InputError, UnknownFormatError
from rubylab.readers.inputs import Input, column_titles
from rubylab.readers.options import Options
from rubylab.report import summary, views
from rubylab.report.blocks import Block, Picture, Prose, Table
from rubylab.report.markup import Grid
from rubylab.report.writing import write_report
from rubylab.report.written import Written
from rubylab.stats.ordering import PREVIOUS
from rubylab.workbench.columns import AUTOMATIC, Columns
from rubylab.workbench.panel import Panel
from rubylab.workbench.sides import Names, Sides
from rubylab.workbench.sources import Sources

__all__ = ["Workbench"]

MAIN_METRIC = "(main)"
MAX_FIGURES_OF_RUNS = 6
SMALL_CHANGE = "1%"
_WRAPPING = {"flex_flow": "row wrap"}


class _Choices(NamedTuple):
    """What the user had chosen for some inputs: the sides, and the value of each control."""

    sides: Names
    values: dict[Any, Any]


class Workbench:
    """`widget` has the controls and the verdicts. The panels `answer`, `runs` and `rounds` follow it, and so does
    `report`. `frame`, `comparisons` and `judging`, the options of `compare`, always hold what is on screen.

    Uploaded and pasted results are kept under `uploads`, or else in a temporary folder.
    """

    def __init__(self, choices: Iterable[str | Path], first: str | Path, uploads: Path | None = None) -> None:
        self.frame, self.comparisons = pd.DataFrame(), pd.DataFrame()
        self.judging: dict[str, Any] = {}
        self._is_setting_menus = False
        self._inputs: tuple[Input, ...] = ()
        self._earlier: dict[tuple[Input, ...], _Choices] = {}
        self.sources = Sources(choices, first, uploads, self._take_inputs)
        self.sides = Sides(self._load)
        self.files, self.typed = self.sources.files, self.sources.typed
        self.columns = Columns(self._load)
        self.baseline = ipywidgets.Dropdown(description="Baseline")
        self.metric = ipywidgets.Dropdown(description="Metric")
        self.margin = ipywidgets.BoundedFloatText(2, min=0, max=99, step=0.5, description="Margin (%)")
        for control in (self.baseline, self.metric, self.margin):
            control.observe(lambda _: self._judge(), "value")
        self.output, self.answer, self.runs, self.rounds, self._written = (Panel() for _ in range(5))
        menus = ipywidgets.HBox([self.baseline, self.metric, self.margin], layout=_WRAPPING)
        self.widget = ipywidgets.VBox([self.sources.widget, self.sides.widget, self.columns.widget, menus, self.output])
        self.report_name = ipywidgets.Text("report.html", description="File")
        self.write = ipywidgets.Button(description="Write the report", button_style="primary")
        self.write.on_click(lambda _: self._write_report())
        self.replace = ipywidgets.Checkbox(description="Replace an existing file", indent=False)
        writing = ipywidgets.HBox([self.report_name, self.write, self.replace], layout=_WRAPPING)
        self.report = ipywidgets.VBox([writing, self._written])
        self._take_inputs()

    @contextlib.contextmanager
    def _setting_menus(self) -> Iterator[None]:
        """Setting a menu fires its observer, which must wait for the other menus."""
        self._is_setting_menus = True
        try:
            yield
        finally:
            self._is_setting_menus = False

    def _take_inputs(self) -> None:
        """Choices hold for the inputs that they were made for, and for a part of those."""
        controls = [*self.columns.controls, self.baseline, self.metric]
        latest = self._earlier[self._inputs] = _Choices(self.sides.given, {each: each.value for each in controls})
        before, self._inputs = set(self._inputs), tuple(self.sources.inputs())
        now = set(self._inputs)
        kept = self._earlier.get(self._inputs, _Choices({}, {}))
        if now and now <= before:
            kept = latest
        elif before and before < now:
            # Names apply only where they are found again, but a unit or a tick would be taken for any new file.
            by_name = [*self.columns.mapped.values(), self.baseline, self.metric]
            kept = _Choices(latest.sides, {control: latest.values[control] for control in by_name})
        titles: list[str] = []
        with contextlib.suppress(InputError):
            titles = column_titles([*self._inputs])
        self.sides.start(kept.sides)
        with self._setting_menus():
            self.columns.offer(titles)
            _restore(self.columns.controls, kept.values)
        self._load(kept.values)

    @terms.of(terms.Caller.WORKBENCH)
    def _load(self, chosen: dict[Any, Any] | None = None) -> None:
        """The baseline and the metric stay as they are, or as they were `chosen`, if the results still have them."""
        if self._is_setting_menus:
            return
        menus = [self.baseline, self.metric]
        chosen = {menu: menu.value for menu in menus} if chosen is None else chosen
        self.frame = pd.DataFrame()
        self._show_nothing("Reading..." if self._inputs else "There are no results to show: nothing is chosen yet.")
        try:
            if self._inputs:
                options = Options(
                    **self.columns.options(), sides=self.sides.of_blocks(), are_ordered=self.sources.are_typed
                )
                self.frame = readers.load_with(self.sides.named([*self._inputs]), options)
        except InputError as error:
            self._explain(error)
        self.sides.show(self.frame)
        variants = self.frame.attrs.get("variants", [])
        steps = [("(each with the one before it)", PREVIOUS)] if len(variants) > 2 and PREVIOUS not in variants else []
        with self._setting_menus():
            self.baseline.options = [AUTOMATIC, *zip(variants, variants, strict=True), *steps] if variants else []
            self.metric.options = [MAIN_METRIC, *self.frame["metric"].unique()] if variants else []
            self.baseline.index = self.metric.index = 0 if variants else None
            _restore(menus, chosen)
        self._judge()

    def _explain(self, error: InputError) -> None:
        if isinstance(error, UnknownFormatError) and self.columns.titles:
            self.columns.widget.selected_index = 0
            titles = ", ".join(self.columns.titles)
            self._show_nothing(f"Say which columns hold the variant and the value. This table has {titles}.")
        else:
            self._show_nothing(f"There are no results to show: {error}")
            self.columns.open_if_named_in(str(error))

    @terms.of(terms.Caller.WORKBENCH)
    def _judge(self) -> None:
        if self._is_setting_menus or self.frame.empty:
            return
        # Whatever fails from here on, no earlier answer is left standing.
        self._show_nothing("Comparing...")
        self.judging = {
            "baseline": self.baseline.value,
            "metric": None if self.metric.value == MAIN_METRIC else self.metric.value,
            "margin": self.margin.value / 100,
        }
        try:
            self.comparisons = stats.compare(self.frame, **self.judging)
        except InputError as error:
            self._show_nothing(f"These results cannot be compared: {error}")
            return
        self.write.disabled = False
        _fill(self.output, lambda: views.verdicts(self.frame, self.comparisons, self.judging))
        self.columns.open_if_named_in(repr(self.output))
        _fill(self.answer, self._answer)
        _fill(self.runs, self._figures_of_runs)
        _fill(self.rounds, self._rounds_needed)

    def _show_nothing(self, reason: str) -> None:
        self.comparisons = pd.DataFrame()
        self.write.disabled = True
        self.output.show([Prose(reason.splitlines(), marks_code=True)])
        self._written.show([])
        for panel in (self.answer, self.runs, self.rounds):
            panel.show([Prose(["There is nothing to show yet."])])

    def _answer(self) -> list[Block]:
        others = summary.of_other_metrics(self.frame, self.comparisons, **self.judging)
        return [block for tell in (summary.answer, summary.other_changes) if (block := tell(self.comparisons, others))]

    def _figures_of_runs(self) -> list[Block]:
        rows = self.comparisons[self.comparisons["verdict"] != "invalid"]
        # Regressions come first, so that the limit cannot hide one behind a gain.
        names = list(
            rows.sort_values("verdict", key=lambda own: own != "regressed", kind="stable")["benchmark"].unique()
        )
        options = self.judging["baseline"], self.judging["metric"]
        blocks: list[Block] = [
            Picture.of(plots.runs(self.frame, *options, benchmark=name), f"The runs of {name}", views.DPI)
            for name in names[:MAX_FIGURES_OF_RUNS]
        ]
        if len(names) > MAX_FIGURES_OF_RUNS:
            blocks.append(Prose([f"These are {MAX_FIGURES_OF_RUNS} of {len(names)} benchmarks, regressions first."]))
        return blocks or [Prose(["There is no valid comparison to draw."])]

    def _rounds_needed(self) -> list[Block]:
        options = {name: self.judging[name] for name in ("baseline", "metric")}
        needed = stats.rounds_needed(self.frame, SMALL_CHANGE, **options)
        names = ["benchmark", "baseline", "candidate"]
        rows = [
            [*(row[name] for name in names), f"{row['sd']:.1%}", f"{row['rounds']:,}"]
            for row in needed.to_dict("records")
        ]
        if not rows:
            return [Prose(["This needs two runs or more of each side, to see their noise."])]
        return [Table(Grid([*names, "noise", "rounds"], rows, frozenset({"noise", "rounds"})))]

    @terms.of(terms.Caller.WORKBENCH)
    def _write_report(self) -> None:
        # Its readers have no workbench.
        @terms.of(terms.Caller.SHELL)
        def write() -> list[Written]:
            name = self.report_name.value.strip()
            return [Written(write_report(self.frame, name, **self.judging, overwrite=self.replace.value))]

        _fill(self._written, write)


def _restore(controls: list[Any], values: dict[Any, Any]) -> None:
    for control in (control for control in controls if control in values):
        # A menu refuses a value that it no longer offers.
        with contextlib.suppress(TraitError):
            control.value = control.value if values[control] is None else values[control]


def _fill(panel: Panel, blocks: Callable[[], Sequence[Block | Written]]) -> None:
    try:
        panel.show(blocks())
    except InputError as error:
        panel.show([Prose([f"Not possible here: {terms.said(str(error))}."], marks_code=True)])
