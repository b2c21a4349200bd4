"""The notes that the gem wrote into a result: its `problem` and `left_out` records."""

from rubylab import notes
from rubylab.notes import Note
from rubylab.notes import measuring as says
from rubylab.readers.native_processes import Record, RecordsByType


def note_of(record: Record) -> Note:
    variant = {"variant": record["variant"]} if record["variant"] else {}
    return notes.stored(record, **variant)


def failure(records: RecordsByType, variant: str) -> Note | None:
    return next((note_of(problem) for problem in _about(records, variant) if problem["invalid"]), None)


def warnings(records: RecordsByType, variant: str) -> list[Note]:
    return [note_of(problem) for problem in _about(records, variant) if not problem["invalid"]]


def rounds_left_out(records: RecordsByType) -> list[Note]:
    # A resumed run measures a round again if its worker had been killed.
    measured = {record["round"] for record in records["round"]}
    lost = [
        says.LostRound(
            round=each["round"],
            variant=each["variant"],
            code=each["code"],
            fields=each["fields"],
            message=each["message"],
        )
        for each in records["left_out"]
        if each["round"] not in measured
    ]
    return [says.rounds_left_out(lost=lost, rounds=len(lost) + len(records["round"]))] if lost else []


def _about(records: RecordsByType, variant: str) -> list[Record]:
    """A problem that names no variant concerns them all."""
    return [problem for problem in records["problem"] if problem["variant"] in (variant, None)]
