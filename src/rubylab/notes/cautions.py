"""The notes that a reader must see before any verdict, each with a short form for a headline."""

from collections.abc import Iterable, Mapping
from typing import Any

from rubylab.notes import Note
from rubylab.wording import some_of

_OTHER_WORK = "so later calls do other work than the first; `before_each:` gives each call a fresh input"
_WIDENED = "and the interval was widened for that"
# With one of these, it is not known what the numbers mean, so a comparison gets no verdict.
AMBIGUITIES = {
    "different_code_pooled": "runs of different code have one label, so there is no verdict",
    "folders_pooled": "runs from different folders have one label, so there is no verdict",
    "repeats_disagree": "reports with the same labels may not be repeats, so there is no verdict",
    "direction_unknown": "nothing says whether more is better, so there is no verdict",
    "memory_of_all_children": "hyperfine's memory is not each command's own, so there is no verdict",
}
HEADLINES = AMBIGUITIES | {
    "direction_contrary": "`better` disagrees with the unit",
    "input_grows": f"the code grows its input, {_OTHER_WORK}",
    "input_used_up": f"the code uses up its input, {_OTHER_WORK}",
    "input_changed": f"the code changes its input, {_OTHER_WORK}",
    "value_changes": "the code returns another value from call to call, so later calls may do other work",
    "slows_down": "the code gets slower from call to call",
    "speeds_up": "the code gets faster from call to call",
    "different_value": "the variants return different values",
    "setting_not_carried": "the blocks ran without a setting that you gave a library; repeat it in `setup:`",
    "value_not_comparable": "the return values could not be compared",
    "value_too_large": "the return values were only partly compared",
    "setup_in_block": "the time includes setup inside a report's block",
    "variable_withheld": "the code ran without a variable that you have set; `--env` passes it on",
    "held_reports": "the script's `hold!` expects another run for each report, but all ran the same code",
    "lab_gem": "a gem was the lab's own copy, and may not be the version that you use",
    # This is a failure now, and a caution only in results of format 1.
    "borrowed_sources": "a commit ran with generated sources of the working copy, so a change to them is not measured",
    "schema_differs": "the schemas differ, but every variant got the working copy's database",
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
    return any(note["code"] in AMBIGUITIES for note in notes)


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
