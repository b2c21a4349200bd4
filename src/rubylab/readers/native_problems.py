"""The notes that the gem wrote into a result: its `problem` and `left_out` records."""

import re

from rubylab import notes
from rubylab.notes import Note
from rubylab.notes import measuring as says
from rubylab.readers.native_processes import Record, RecordsByType

# The wrong thing was measured. A run now mends or refuses that, where format 1 only noted it.
_CAUTIONS_IN_FORMAT_1 = (
    *("input_grows", "input_used_up", "input_changed", "setting_not_carried", "held_reports", "variable_withheld"),
    *("lab_gem", "borrowed_sources", "schema_differs", "allocator_unsupported"),
)
# By the field that holds an excerpt of the user's data: where its message begins to quote that. Reports get published.
_QUOTED_IN_FORMAT_1 = {"actual": re.compile(r":\n"), "later": re.compile(r" \(first ")}


def note_of(record: Record) -> Note:
    """rubylab 0.1 wrote only the message."""
    if "code" not in record:
        return notes.text(record["message"])
    variant = {"variant": record["variant"]} if record["variant"] else {}
    quoting = _QUOTED_IN_FORMAT_1.keys() & record["fields"].keys()
    message = _QUOTED_IN_FORMAT_1[min(quoting)].split(record["message"])[0] if quoting else record["message"]
    return Note(code=record["code"], fields=variant | record["fields"], message=message)


def _voids(problem: Record) -> bool:
    return bool(problem["invalid"] or problem.get("code") in _CAUTIONS_IN_FORMAT_1)


def failure(records: RecordsByType, variant: str) -> Note | None:
    return next((note_of(problem) for problem in _about(records, variant) if _voids(problem)), None)


def warnings(records: RecordsByType, variant: str) -> list[Note]:
    problems = [problem for problem in _about(records, variant) if not _voids(problem)]
    found = [note_of(problem) for problem in problems]
    # A report must know of this one finding. Where the file has no codes, the pilots' fingerprints show it.
    if any("code" not in problem for problem in problems) and _returned_another_value(records["check"], variant):
        found.append(Note(code="different_value", fields={"variant": variant}, message=""))
    return found


def rounds_left_out(records: RecordsByType) -> list[Note]:
    # A resumed run measures a round again if its worker had been killed.
    measured = {record["round"] for record in records["round"]}
    lost = [
        says.LostRound(
            round=each["round"], variant=each["variant"], code=note_of(each)["code"], message=each["message"]
        )
        for each in records["left_out"]
        if each["round"] not in measured
    ]
    return [says.rounds_left_out(lost=lost, rounds=len(lost) + len(records["round"]))] if lost else []


def _about(records: RecordsByType, variant: str) -> list[Record]:
    """A problem that names no variant concerns them all."""
    return [problem for problem in records["problem"] if problem["variant"] in (variant, None)]


def _returned_another_value(checks: list[Record], variant: str) -> bool:
    """Under each seed, every pilot is held against the first."""
    expected: dict[str, str | None] = {}
    for check in checks:
        expected.setdefault(check["seed"], check["output"])
    return any(check["output"] != expected[check["seed"]] for check in checks if check["variant"] == variant)
