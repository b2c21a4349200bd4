"""What `rubylab.history` gives, and `rubylab history` prints."""

import math

import pandas as pd
from matplotlib.axes import Axes

from rubylab import notes, plots, wording
from rubylab.notes import Severity, cautions
from rubylab.report import headline, recipe, sections
from rubylab.report.blocks import Picture, Prose
from rubylab.report.comment import Comment, split, where
from rubylab.report.markup import Grid
from rubylab.report.search_views import DPI, SearchReport, skipped_section, steps_table
from rubylab.report.section import Block, Section
from rubylab.searching.answers import search_command
from rubylab.searching.journal import Row
from rubylab.searching.searches import Timeline
from rubylab.wording import counted, listed

MAX_FIGURES = 100
MAX_TOTALS = 4
# These notes say that the answer is incomplete, and so come before its table.
_LEADING = ("search_unfinished", "too_few_nights", "latest_unsettled")
_HOW_REVISIONS_ARE_MEASURED = (
    "Revisions were measured beside each other, in fresh processes that took turns. Where two seemed to differ, a "
    "bisection found the step, and a new run of the revisions before and after it gave its ratio and 95% interval. "
    "The dots are chained from short runs, so they serve the picture and give no verdict."
)
_HOW_NIGHTS_ARE_JUDGED = (
    "Each night's runs were reduced to their mean, and lone outliers were set aside. A step is a change of level that "
    "lasts, tested against the scatter of the nights round it, with a 95% interval. Unless every night also measured "
    "an unchanged variant, a machine that stays slower looks like a step."
)


class History(SearchReport):
    """`points` has a row for each benchmark and measured revision, and `steps` one for each lasting change."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.points, self.steps, self.notes = timeline.course
        self.skipped = pd.DataFrame(timeline.skipped, columns=["revision", "subject", "benchmark", "reason"])
        self.subject = "history", timeline.origin
        self._largest_first: list[Row] = sorted(
            ({str(name): value for name, value in row.items()} for row in self.steps.to_dict("records")),
            key=lambda row: -headline.size(row),
        )
        self.title = self._title()

    def to_dict(self) -> Row:
        return self._timeline.to_dict()

    def plot(self, benchmark: str | None = None, *, ax: Axes | None = None) -> Axes:
        return plots.history(self.points, benchmark, steps=self.steps, ax=ax)

    def sections(self, *, figures: bool) -> list[Section]:
        pictures = self._figures() if figures else []
        opening, remarks = self._paragraphs()
        blocks: list[Block] = [Prose(opening), *pictures[:1], steps_table(self._largest_first)]
        blocks.append(Prose([], remarks, marks_code=True))
        found = [Section("", [block for block in blocks if block])]
        found += [Section("The other benchmarks", pictures[1:])] if pictures[1:] else []
        return found + skipped_section(self._timeline.skipped) + (self._method() if figures else [])

    def comment(self) -> Comment:
        opening, remarks = self._paragraphs()
        grid = steps_table(self._largest_first).grid
        shown, rest = split(grid, list(range(len(grid.rows))))
        details: list[Grid | Prose] = [rest, Prose([], grid.notes + remarks), *self._repeating()]
        return Comment(opening, shown, where(self._timeline.setting), details, list(self.points["benchmark"].unique()))

    def _title(self) -> str:
        names = list(self.points["benchmark"].unique())
        subject = names[0] if len(names) == 1 else counted(len(names), "benchmark")
        if journal := self._timeline.journal:
            return f"{subject} over {journal.scope['range']}"
        revisions = self.points.sort_values("place")["revision"]
        return f"{subject} from {wording.revision(revisions.iloc[0])} to {wording.revision(revisions.iloc[-1])}"

    def _paragraphs(self) -> tuple[list[str], list[str]]:
        """The answer with what must be known beside it, and the other notes."""
        first = [note for note in self.notes if note["code"] in _LEADING or note["severity"] == Severity.NO_EVIDENCE]
        others = notes.advice(note for note in self.notes if note not in first)
        return [self._answer(), *notes.advice(first), *cautions.headlines(self._largest_first)], others

    def _answer(self) -> str:
        steps = self._largest_first
        what = "revision" if self._timeline.journal else "night"
        measured = counted(self.points["place"].nunique(), f"measured {what}")
        benchmarks = self.points["benchmark"].nunique()
        measured = f"{counted(benchmarks, 'benchmark')} over {measured}" if benchmarks > 1 else measured
        if not steps and notes.has(self.notes, "search_unfinished"):
            return f"There is no answer yet, after {measured}."
        if not steps:
            return f"No lasting change was found in {measured}."
        found = f"There {'is' if len(steps) == 1 else 'are'} {counted(len(steps), 'lasting change')} in {measured}"
        totals = self._totals() if len(steps) > len({row["benchmark"] for row in steps}) else []
        sentences = [f"{found}, which together leave {listed(totals, MAX_TOTALS)}." if totals else f"{found}."]
        # The largest change comes first, whichever way it goes.
        for verdict in dict.fromkeys(row["verdict"] for row in steps if row["verdict"] in headline.MOVED):
            largest, *others = (row for row in steps if row["verdict"] == verdict)
            noun = f"{'largest ' * bool(others)}{'gain' if verdict == 'improved' else 'regression'}"
            named = f"on {largest['benchmark']}, " * (benchmarks > 1)
            sentences.append(f"The {noun} is {named}{wording.step(largest)}.")
        return " ".join(sentences)

    def _totals(self) -> list[str]:
        """What the changes of each benchmark come to, the largest first."""
        totals: dict[str, Row] = {}
        for row in (row for row in self._largest_first if row["verdict"] in headline.MOVED):
            ratio = totals.get(row["benchmark"], {"ratio": 1})["ratio"] * row["ratio"]
            totals[row["benchmark"]] = row | {"ratio": ratio, "low": math.nan, "high": math.nan}
        rows = sorted((row for row in totals.values() if row["ratio"] > 0), key=headline.size, reverse=True)
        return [f"{row['benchmark']} {wording.change(row, interval=False)}" for row in rows]

    def _figures(self) -> list[Block]:
        """Benchmarks with the largest steps come first."""
        with_steps = (row["benchmark"] for row in self._largest_first)
        names = list(dict.fromkeys([*with_steps, *self.points["benchmark"].unique()]))
        blocks: list[Block] = [Picture.of(self.plot(name), f"{name} over time", DPI) for name in names[:MAX_FIGURES]]
        return blocks + [Prose([f"Only the first {MAX_FIGURES} benchmarks are drawn."])] * (len(names) > MAX_FIGURES)

    def _method(self) -> list[Section]:
        how = _HOW_REVISIONS_ARE_MEASURED if self._timeline.journal else _HOW_NIGHTS_ARE_JUDGED
        figure = "In a figure, each dot is a measurement, and the dark line is the level that the steps give."
        environment = Prose([sections.measured_with(self._timeline.setting)])
        found = [Section("Method", [Prose([how, figure])]), Section("Environment", [environment])]
        return found + ([Section("Repeating it", [*blocks])] if (blocks := self._repeating()) else [])

    def _repeating(self) -> list[Prose]:
        if not (journal := self._timeline.journal):
            return []
        blocks = [recipe.of_search(journal.scope.get("definition")), Prose([], code=search_command(journal))]
        return [block for block in blocks if block]
