"""`rubylab compare`, and the judging and the gate that `run` and `report` share with it."""

import sys
from argparse import Namespace
from typing import Any

import pandas as pd

from rubylab import notes, readers, stats
from rubylab.errors import InputError
from rubylab.notes import Note, cautions
from rubylab.report import sections, tables
from rubylab.stats import gate
from rubylab.wording import printable, sentence

GATE_FAILED = 1
INVALID = 3


def main(arguments: Namespace) -> int:
    return print_verdicts(load(arguments), arguments)


def load(arguments: Namespace) -> pd.DataFrame:
    return readers.load(*arguments.inputs, **reading_options(arguments))


def reading_options(arguments: Namespace) -> dict[str, Any]:
    names = ("unit", "paired", "better", "variants_from", "pool")
    return {"columns": dict(arguments.column)} | {name: getattr(arguments, name) for name in names}


def judging_options(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("baseline", "metric", "margin", "method")}


def judge(frame: pd.DataFrame, arguments: Namespace) -> pd.DataFrame:
    return stats.compare(frame, **judging_options(arguments))


def print_verdicts(frame: pd.DataFrame, arguments: Namespace) -> int:
    comparisons = judge(frame, arguments)
    sys.stdout.write(tables.render(frame, comparisons, arguments.format, arguments.metric))
    # A CSV has no place for what concerns no row, nor for a caution.
    if arguments.format == "csv":
        for text in [*cautions.headlines(comparisons.to_dict("records")), *comparisons.attrs["warnings"]]:
            print(f"rubylab: {printable(text)}", file=sys.stderr)
    # Markdown is pasted where the reader has nothing else to go by.
    if arguments.format == "markdown" and any(frame.attrs["environments"].values()):
        sys.stdout.write(f"\n{sections.environment(frame).markdown()}")
    return exit_status(frame, comparisons, arguments.fail_on)


def exit_status(frame: pd.DataFrame, comparisons: pd.DataFrame, fail_on: list[str]) -> int:
    if frame["invalid"].notna().any():
        return INVALID
    if fail_on and comparisons.empty:
        raise InputError("--fail-on has nothing to judge: no benchmark has two variants")
    failed = comparisons[comparisons["verdict"].isin(fail_on)].to_dict("records")
    for row in failed:
        print(f"rubylab: gate failed, {row['verdict']}. {printable(sentence(row))}", file=sys.stderr)
    if failed:
        return GATE_FAILED
    if fail_on and any(map(cautions.is_ambiguous, comparisons["notes"])):
        raise InputError("--fail-on cannot pass a comparison whose input is ambiguous; its note names the flag to give")
    return lacking_evidence(gate.gaps(comparisons), fail_on)


def lacking_evidence(gaps: list[Note], fail_on: list[str]) -> int:
    """The status of a gate that has found none of its verdicts."""
    if "regressed" not in fail_on or not gaps:
        return 0
    for message in notes.messages(gaps):
        print(f"rubylab: gate failed, for lack of evidence. {printable(message)}", file=sys.stderr)
    return INVALID
