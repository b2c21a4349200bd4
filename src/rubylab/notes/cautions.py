"""The notes that a reader must see before any verdict."""

from collections.abc import Iterable, Mapping
from typing import Any

from rubylab.notes import Note, Severity
from rubylab.wording import some_of

_MAX_NAMED = 6


def is_ambiguous(notes: Iterable[Note]) -> bool:
    """Whether the user must say more about the input before there can be a verdict."""
    return any(note["severity"] in (Severity.UNCLEAR, Severity.QUESTION) for note in notes)


def first(notes: list[Note]) -> list[Note]:
    return sorted(notes, key=lambda note: not note["headline"])


def headlines(rows: Iterable[Mapping[Any, Any]]) -> list[str]:
    """A sentence for each kind of caution among these comparisons. An invalid one has no verdict to be careful of."""
    valid = [row for row in rows if row["verdict"] != "invalid"]
    benchmarks: dict[str, dict[str, None]] = {}
    for row in valid:
        for note in row.get("notes", []):
            if note["headline"]:
                benchmarks.setdefault(note["headline"], {})[row["benchmark"]] = None
    return _unreached(valid) + [
        f"Take care: on {some_of(list(names), _MAX_NAMED)}, {headline}." for headline, names in benchmarks.items()
    ]


def _unreached(rows: list[Mapping[Any, Any]]) -> list[str]:
    """A benchmark that ran the same code on both sides says nothing of the change, so this comes first."""
    benchmarks: dict[str, dict[str, None]] = {}
    for row in rows:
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
