"""What `rubylab.bisect` gives, and `rubylab bisect` prints."""

import pandas as pd
from matplotlib.axes import Axes

from rubylab import notes, plots, schema, terms, wording
from rubylab.errors import InputError
from rubylab.notes import cautions
from rubylab.report import recipe, tables
from rubylab.report.blocks import Picture, Prose
from rubylab.report.comment import Comment, split, where
from rubylab.report.markup import Grid
from rubylab.report.search_views import DPI, SearchReport, skipped_section, steps_table
from rubylab.report.section import Block, Section
from rubylab.report.sections import measured_with
from rubylab.searching.journal import Row
from rubylab.wording import listed

MAX_CANDIDATES = 8
MAX_NAMED = 3
METHOD = (
    "Each revision that was tried ran beside both ends of the range, in fresh processes that took turns. The likeliest "
    "one was then measured against its parent in a new run, which alone gives its ratio and 95% interval."
)
_WITHOUT_A_SEARCH = {
    "same_code": "The ends hold the same code, so nobody is named. `rubylab history` finds changes that were undone.",
    "no_difference": (
        "The ends were not shown to differ, so nobody is named. A larger `--budget` or a smaller `--margin` finds "
        "smaller changes, and `rubylab history` finds those that were undone."
    ),
    "unusable_end": "An end of the range cannot be measured, so nobody is named. Choose ends that both work.",
}
_UNNAMED = {
    "hidden": "The change is hidden among skipped revisions. It is one of these",
    "spread": "No one revision accounts for the change: it is spread over several. It was found in these",
    "open": "The search could not narrow the change to one revision. It lies among these",
}


class Bisect(SearchReport):
    """`culprit` is a full commit id, a version or None. `candidates` is filled where it could not narrow to one.

    `points` has a row for each revision of the range that was tried, as a history's has.
    """

    def __init__(self, answer: Row, points: pd.DataFrame | None = None) -> None:
        self.points = pd.DataFrame(columns=list(schema.POINTS)) if points is None else points
        self._answer = answer
        self.subject = "bisect", [(row["benchmark"], row["baseline"], row["candidate"]) for row in answer["ends"]]
        self.outcome: str = answer["outcome"]
        self.culprit: str | None = answer["culprit"]
        self.candidates: list[str] = answer["candidates"]
        self.ratio, self.low, self.high = (answer[name] for name in ("ratio", "low", "high"))
        self.skipped: list[Row] = answer["skipped"]
        named = [row | {side: wording.revision(row[side]) for side in schema.SIDES} for row in answer["ends"]]
        self._ends = [
            row for row in named if self.outcome == "no_difference" or row["benchmark"] == answer["benchmark"]
        ]
        self.title = self._title()

    def to_dict(self) -> Row:
        return self._answer

    def plot(self, benchmark: str | None = None, *, ax: Axes | None = None) -> Axes:
        if self.points.empty:
            raise InputError("this bisection searched for no step, so there is nothing to draw")
        return plots.history(
            self.points, benchmark, steps=pd.DataFrame(self._answer["steps"], columns=list(schema.STEPS)), ax=ax
        )

    def sections(self, *, figures: bool) -> list[Section]:
        answer = self._answer
        blocks: list[Block] = [Prose(self._opening(), marks_code=self.outcome in _WITHOUT_A_SEARCH)]
        if figures and not self.points.empty:
            blocks.append(Picture.of(self.plot(), "The revisions that were tried", DPI))
        if len(answer["steps"]) > bool(self.culprit):
            blocks.append(steps_table(answer["steps"]))
        blocks.append(
            Prose(
                [f"Over the whole range: {wording.sentence(row)}" for row in self._ends] + notes.advice(answer["notes"])
            )
        )
        if answer["command"]:
            blocks.append(
                Prose(["To see why:" if terms.is_shell() else "To see why, in a terminal:"], code=answer["command"])
            )
        found = [Section("", [block for block in blocks if block]), *skipped_section(self.skipped)]
        if figures:
            found.append(Section("Method", [Prose([METHOD, measured_with(answer["setting"])], code=answer["search"])]))
        return found

    def comment(self) -> Comment:
        """Its table has the ends of the range, and each step between them."""
        answer = self._answer
        steps = [
            row | {"baseline": wording.revision(row["parent"]), "candidate": wording.revision(row["revision"])}
            for row in answer["steps"]
            if row["kind"] != "spread"
        ]
        rows = list({(row["benchmark"], row["baseline"], row["candidate"]): row for row in steps + self._ends}.values())
        grid = tables.grid_of(rows)
        shown, rest = split(grid, list(range(len(rows))))
        commands = Prose([], code="\n".join(filter(None, [answer["search"], answer["command"]])))
        script = recipe.of_search(answer["definition"])
        details: list[Grid | Prose] = [rest, Prose([], grid.notes + answer["warnings"]), script, commands]
        labels = [row["benchmark"] for row in rows] + [row["subject"] for row in answer["steps"] + answer["merges"]]
        return Comment(self._opening(), shown, where(answer["setting"]), details, labels)

    def _title(self) -> str:
        if not self._ends:
            return "Which revision changed it?"
        names = listed([row["benchmark"] for row in self._ends], MAX_NAMED)
        return f"What changed {names} between {self._ends[0]['baseline']} and {self._ends[0]['candidate']}?"

    def _opening(self) -> list[str]:
        return [" ".join(self._conclusion()), *cautions.headlines([*self._ends, *self._answer["steps"]])]

    def _conclusion(self) -> list[str]:
        if self.outcome in _WITHOUT_A_SEARCH:
            return [terms.said(_WITHOUT_A_SEARCH[self.outcome])]
        if not self.culprit:
            names = [wording.revision(each) for each in self.candidates]
            is_short = len(names) <= MAX_CANDIDATES
            listed = ", ".join(names) if is_short else f"{len(names)} revisions, from {names[0]} to {names[-1]}"
            return [f"{_UNNAMED[self.outcome]}: {listed}."] if names else ["The ends have not been compared yet."]
        step = next(row for row in self._answer["steps"] if row["revision"] == self.culprit)
        measured = step | {"candidate": wording.revision(self.culprit), "baseline": wording.revision(step["parent"])}
        return [
            f"{'The gain came with' if step['verdict'] == 'improved' else 'The culprit is'} {_titled(step)}",
            *(f"It came in with the merge {_titled(merge)}" for merge in self._answer["merges"]),
            wording.sentence(measured),
        ]


def _titled(row: Row) -> str:
    subject = f' ("{row["subject"]}")' if row["subject"] else ""
    return f"{wording.revision(row['revision'])}{subject}."
