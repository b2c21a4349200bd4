"""The notes that a reader must see before any verdict, each with a short form for a headline."""

from collections.abc import Iterable, Mapping
from typing import Any

from rubylab.notes import Note
from rubylab.wording import some_of

_WIDENED = "and the interval was widened for that"
# With one of these, it is not known what the numbers mean, so a comparison gets no interval and no verdict.
AMBIGUITIES = {
    "different_code_pooled": "runs of different code have one label, so there is no verdict",
    "repeats_unclear": "runs with one label may not be repeats of one thing, so there is no verdict",
    "sections_not_compared": "the titles may be sides or benchmarks, so there is no verdict",
    "rows_may_be_grouped": "another column may group the rows, so there is no verdict",
    "memory_of_all_children": "hyperfine's memory is not each command's own, so there is no verdict",
}
# With one of these, the ratio and its interval hold, but not whether that is a gain or a loss.
QUESTIONS = {
    "direction_unknown": "nothing says whether more is better, so there is no verdict",
    "baseline_unknown": "nothing says which side is the baseline, so there is no verdict",
}
HEADLINES = {
    **AMBIGUITIES,
    **QUESTIONS,
    "direction_contrary": "`better` disagrees with the unit",
    "slows_down": "the code gets slower from call to call, so there is no verdict",
    "speeds_up": "the code gets faster from call to call",
    "different_value": "the variants return different values",
    "value_not_comparable": "the return values could not be compared",
    "value_too_large": "the return values were only partly compared",
    "setup_in_block": f"the time includes setup inside a report's block, {_WIDENED}",
    "shared_database": "the variants share a database, so what one writes can change the other's time",
    "no_steady_state": "a process never reached its steady state, so a long run may give another ratio",
    "changes_with_age": f"the ratio changes as the processes get older, {_WIDENED}",
    "witness_disagrees": f"a pair of older processes gave another ratio, {_WIDENED}",
    "depends_on_slice_length": f"long slices gave another ratio than short ones, {_WIDENED}",
    "uncounted_time": "much of the time goes to what a count of instructions misses",
    "few_rounds": "the budget had room for too few rounds for the run to check itself",
    "out_of_time": "the time ran out before the answer was as sure as was asked for",
}
_MAX_NAMED = 6


def is_ambiguous(notes: Iterable[Note]) -> bool:
    """Whether the user must say more about the input before there can be a verdict."""
    return any(note["code"] in AMBIGUITIES or note["code"] in QUESTIONS for note in notes)


def first(notes: list[Note]) -> list[Note]:
    return sorted(notes, key=lambda note: note["code"] not in HEADLINES)


def headlines(rows: Iterable[Mapping[Any, Any]]) -> list[str]:
    """A sentence for each kind of caution among these comparisons. An invalid one has no verdict to be careful of."""
    valid = [row for row in rows if row["verdict"] != "invalid"]
    benchmarks: dict[str, dict[str, None]] = {}
    for row in valid:
        for note in row.get("notes", []):
            if note["code"] in HEADLINES:
                benchmarks.setdefault(note["code"], {})[row["benchmark"]] = None
    return _unreached(valid) + [
        f"Take care: on {some_of(list(names), _MAX_NAMED)}, {HEADLINES[code]}." for code, names in benchmarks.items()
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
