"""A run's notes as cells of its row: `warning` and `invalid` for people, and `notes_json` with the codes and fields."""

import functools
from typing import NamedTuple

import orjson

from rubylab import notes, upgrade
from rubylab.notes import Note, Severity

_SEPARATOR = "\n\n"


class Cells(NamedTuple):
    warning: str | None
    invalid: str | None
    notes_json: str | None


def write(warnings: list[Note], invalid: Note | None = None) -> Cells:
    if not warnings and not invalid:
        return Cells(None, None, None)
    stored = orjson.dumps({"warnings": warnings, "invalid": invalid}, option=orjson.OPT_SERIALIZE_NUMPY)
    sentences = _SEPARATOR.join(notes.messages(warnings))
    return Cells(sentences or None, invalid["message"] if invalid else None, stored.decode())


def read(cells: Cells) -> tuple[list[Note], Note | None]:
    """The warnings, and why the run is invalid. A user may set or clear the two text cells, and those then hold."""
    stored_warnings, stored_invalid = _parse(cells.notes_json or "")
    warnings = list(stored_warnings)
    if (cells.warning or "") != _SEPARATOR.join(notes.messages(warnings)):
        sentences = [part for part in (cells.warning or "").split(_SEPARATOR) if part]
        warnings = notes.behind(sentences, warnings)
    if not cells.invalid:
        return warnings, None
    return warnings, notes.behind([cells.invalid], stored_invalid, Severity.INVALID)[0]


@functools.lru_cache(maxsize=256)
def _parse(notes_json: str) -> tuple[list[Note], list[Note]]:
    """A cell that a spreadsheet has cut short loses only the codes: the sentences are in their own cells."""
    try:
        stored = orjson.loads(notes_json)
        invalid = [stored["invalid"]] if stored["invalid"] else []
        return [notes.stored(upgrade.note(each)) for each in stored["warnings"]], [
            notes.stored(upgrade.note(each, is_failure=True)) for each in invalid
        ]
    except (ValueError, KeyError, TypeError):
        return [], []
