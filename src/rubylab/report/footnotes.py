"""The notes under a table, with each cause said once."""

from collections.abc import Sequence
from typing import NamedTuple

from rubylab import notes
from rubylab.notes import Note, together
from rubylab.wording import Row


class Footnotes(NamedTuple):
    # For each row, such as " [1] [3]".
    marks: list[str]
    texts: list[str]


def of(rows: Sequence[Row]) -> Footnotes:
    own = [[note for note in notes.behind(row["warnings"], row["notes"]) if note["message"]] for row in rows]
    by_cause: dict[str, list[Note]] = {}
    for note in (note for each in own for note in each):
        by_cause.setdefault(together.cause(note), []).append(note)
    numbers = {cause: number for number, cause in enumerate(by_cause, 1)}
    marks = ["".join(dict.fromkeys(f" [{numbers[together.cause(note)]}]" for note in each)) for each in own]
    return Footnotes(marks, [f"[{numbers[cause]}] {together.sentence(alike)}" for cause, alike in by_cause.items()])
