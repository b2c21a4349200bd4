"""The notes that a reader must see before quoting a verdict."""

from collections.abc import Iterable, Sequence

from rubylab.notes import Note, Severity
from rubylab.wording import Row, some_of

_MAX_NAMED = 6
# The interval has been widened for these, so the verdict can be quoted without them.
_ALLOWED_FOR = ("changes_with_age", "depends_on_slice_length", "depends_on_machine")


def is_ambiguous(notes: Iterable[Note]) -> bool:
    """Whether the user must say more about the input before there can be a verdict."""
    return any(note["severity"] in (Severity.UNCLEAR, Severity.QUESTION) for note in notes)


def first(notes: list[Note]) -> list[Note]:
    return sorted(notes, key=lambda note: not note["headline"])


def headlines(rows: Sequence[Row]) -> list[str]:
    return unreached(rows) + warnings(rows)


def warnings(rows: Sequence[Row]) -> list[str]:
    """A sentence for each kind of caution among these comparisons."""
    benchmarks: dict[str, dict[str, None]] = {}
    for row in _valid(rows):
        for note in row.get("notes", []):
            if note["headline"] and note["code"] not in _ALLOWED_FOR:
                benchmarks.setdefault(note["headline"], {})[row["benchmark"]] = None
    return [f"Take care: on {some_of(list(names), _MAX_NAMED)}, {headline}." for headline, names in benchmarks.items()]


def _valid(rows: Sequence[Row]) -> list[Row]:
    """An invalid one has no verdict to be careful of."""
    return [row for row in rows if row["verdict"] != "invalid"]


def unreached(rows: Sequence[Row]) -> list[str]:
    """A benchmark that ran the same code on both sides says nothing of the change, so this comes first."""
    benchmarks: dict[str, dict[str, None]] = {}
    for row in _valid(rows):
        pair = {row.get("baseline"), row.get("candidate")}
        for fields in (note["fields"] for note in row.get("notes", []) if note["code"] == "change_not_reached"):
            if pair == {fields["variant"], fields["other"]}:
                named = fields["files"][:_MAX_NAMED]
                more = f" and {fields['count'] - len(named)} more" if fields["count"] > len(named) else ""
                benchmarks.setdefault(", ".join(named) + more, {})[row["benchmark"]] = None
    return [
        f"None of the changed code was reached by {some_of(list(names), _MAX_NAMED)}. What changed: {files}."
        for files, names in benchmarks.items()
    ]
