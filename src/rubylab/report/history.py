"""What `rubylab.history` gives, and `rubylab history` prints."""

import math

import pandas as pd
from matplotlib.axes import Axes

from rubylab import notes, plots, wording
from rubylab.notes import Severity
from rubylab.report.blocks import Picture, Prose
from rubylab.report.search_views import SearchReport, skipped_section, steps_table
from rubylab.report.section import Block, Section
from rubylab.searching.journal import Row
from rubylab.searching.searches import Timeline

MAX_FIGURES = 100
# Laying a figure out again for a phone takes as long as drawing it.
MAX_FOR_PHONES = 12
DPI = 100
# These notes say that the answer is incomplete, and so come before its table.
_LEADING = ("leak", "search_unfinished", "too_few_nights", "latest_unsettled")


class History(SearchReport):
    """`points` has a row for each benchmark and measured revision, and `steps` one for each lasting change."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.points, self.steps, self.notes = timeline.course
        self.skipped = pd.DataFrame(timeline.skipped, columns=["revision", "subject", "benchmark", "reason"])
        self.title = f"History of {timeline.journal.scope['range']}" if timeline.journal else "Nightly history"
        self.subject = "history", timeline.origin

    def to_dict(self) -> Row:
        return self._timeline.to_dict()

    def plot(self, benchmark: str | None = None, *, ax: Axes | None = None) -> Axes:
        return plots.history(self.points, benchmark, steps=self.steps, ax=ax)

    def sections(self, *, figures: bool) -> list[Section]:
        steps = [{str(name): value for name, value in row.items()} for row in self.steps.to_dict("records")]
        first = [note for note in self.notes if note["code"] in _LEADING or note["severity"] == Severity.NO_EVIDENCE]
        leading = notes.messages(first)
        others = notes.messages(note for note in self.notes if note not in first)
        blocks: list[Block] = [Prose([self._summary(steps), *leading]), steps_table(steps)]
        blocks.append(Prose([], others, marks_code=True))
        found = [Section("", [block for block in blocks if block])]
        return found + (self._figures(steps) if figures else []) + skipped_section(self._timeline.skipped)

    def _summary(self, steps: list[Row]) -> str:
        what = "revision" if self._timeline.journal else "night"
        measured = f"{_counted(self.points['benchmark'].nunique(), 'benchmark')} over "
        measured += _counted(self.points["place"].nunique(), f"measured {what}")
        if not steps:
            return f"No step was found in {measured}."
        regressions = [row for row in steps if row["verdict"] == "regressed"]
        worst = max(regressions or steps, key=lambda row: abs(math.log(row["ratio"])) if row["ratio"] > 0 else math.inf)
        creeps = sum(row["kind"] == "spread" for row in steps)
        found = [_counted(len(steps) - creeps, "step")] * (creeps < len(steps)) + ["creep"] * bool(creeps)
        return (
            f"Found {' and '.join(found)} in {measured}. The largest{' regression' * bool(regressions)} is "
            f"on {worst['benchmark']}, {wording.step(worst)}."
        )

    def _figures(self, steps: list[Row]) -> list[Section]:
        """Benchmarks with steps come first."""
        names = list(dict.fromkeys([*(row["benchmark"] for row in steps), *self.points["benchmark"].unique()]))
        blocks: list[Block] = [
            Picture.of(self.plot(name), f"{name} over time", DPI, for_phones=number < MAX_FOR_PHONES)
            for number, name in enumerate(names[:MAX_FIGURES])
        ]
        text = "Each dot is a measurement, and the dark line is the level that the steps give."
        text += f" Only the first {MAX_FIGURES} benchmarks are drawn." if len(names) > MAX_FIGURES else ""
        return [Section("Over time", [Prose([text]), *blocks])] if blocks else []


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
