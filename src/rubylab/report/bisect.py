"""What `rubylab.bisect` gives, and `rubylab bisect` prints."""

from rubylab import wording
from rubylab.notes import cautions
from rubylab.report.blocks import Prose
from rubylab.report.search_views import SearchReport, skipped_section, steps_table
from rubylab.report.section import Block, Section
from rubylab.searching.journal import Row

MAX_CANDIDATES = 8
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
    """`culprit` is a full commit id, a version or None. `candidates` is filled where it could not narrow to one."""

    title = "Which revision did it?"

    def __init__(self, answer: Row) -> None:
        self._answer = answer
        self.subject = "bisect", [(row["benchmark"], row["baseline"], row["candidate"]) for row in answer["ends"]]
        self.outcome: str = answer["outcome"]
        self.culprit: str | None = answer["culprit"]
        self.candidates: list[str] = answer["candidates"]
        self.ratio, self.low, self.high = (answer[name] for name in ("ratio", "low", "high"))
        self.skipped: list[Row] = answer["skipped"]

    def to_dict(self) -> Row:
        return self._answer

    def sections(self, *, figures: bool) -> list[Section]:  # noqa: ARG002 -- it has none
        answer = self._answer
        ends = [
            row for row in answer["ends"] if self.outcome == "no_difference" or row["benchmark"] == answer["benchmark"]
        ]
        opening = cautions.headlines([*ends, *answer["steps"]])
        blocks: list[Block] = [Prose(opening + self._conclusion(), marks_code=self.outcome in _WITHOUT_A_SEARCH)]
        if len(answer["steps"]) > bool(self.culprit):
            blocks.append(steps_table(answer["steps"]))
        named = [row | {side: wording.revision(row[side]) for side in ("baseline", "candidate")} for row in ends]
        blocks.append(Prose([f"Over the whole range: {wording.sentence(row)}" for row in named] + answer["warnings"]))
        if answer["command"]:
            blocks.append(Prose(["To see why:"], code=answer["command"]))
        return [Section("", [block for block in blocks if block]), *skipped_section(self.skipped)]

    def _conclusion(self) -> list[str]:
        if self.outcome in _WITHOUT_A_SEARCH:
            return [_WITHOUT_A_SEARCH[self.outcome]]
        if not self.culprit:
            names = [wording.revision(each) for each in self.candidates]
            listed = (
                ", ".join(names) if len(names) <= MAX_CANDIDATES else f"{len(names)}, from {names[0]} to {names[-1]}"
            )
            return [f"{_UNNAMED[self.outcome]}: {listed}."] if names else ["The ends have not been compared yet."]
        step = next(row for row in self._answer["steps"] if row["revision"] == self.culprit)
        measured = step | {"candidate": wording.revision(self.culprit), "baseline": wording.revision(step["parent"])}
        return [
            f"{'The gain came with' if step['verdict'] == 'improved' else 'The culprit is'} {_titled(step)}",
            *(f"It came in with the merge {_titled(merge)}" for merge in self._answer["merges"]),
            f"Measured afresh: {wording.sentence(measured)}",
        ]


def _titled(row: Row) -> str:
    return f"{wording.revision(row['revision'])}{row['subject'] and ': '}{row['subject'] or '.'}"
