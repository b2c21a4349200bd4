"""What a command prints of a result, and the status with which it then ends."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from rubylab import notes, stats
from rubylab.judging import Judging
from rubylab.notes import Note, cautions
from rubylab.report import comment, growth, sections, tables
from rubylab.stats import gate, scaling
from rubylab.suites.answer import record_of
from rubylab.wording import printable, sentence

if TYPE_CHECKING:
    from rubylab.report.suite import Suite

GATE_FAILED, BAD_INPUT, INVALID = 1, 2, 3


class Answer(NamedTuple):
    status: int = 0
    # For standard error.
    remarks: tuple[str, ...] = ()
    text: str = ""


def of(frame: pd.DataFrame, judging: Judging, form: str) -> Answer:
    if record_of(frame):
        from rubylab.report.suite import Suite  # noqa: PLC0415 -- it draws, which other results need not wait for

        return of_suite(Suite(frame, judging), judging.fail_on, form)
    comparisons = stats.compare(frame, **judging.of_compare)
    if form == "comment":
        text = comment.of(frame, comparisons, judging)
    else:
        text = tables.render(frame, comparisons, form, judging.metric)
    # Markdown is pasted where the reader has nothing else to go by.
    if form == "markdown" and any(frame.attrs["environments"].values()):
        text += f"\n{sections.environment(frame).markdown()}"
    ending = of_gate(frame, comparisons, judging.fail_on)
    remarks = list(ending.remarks)
    # A CSV has no place for what concerns no row, nor for a caution.
    if form == "csv":
        remarks[:0] = [*cautions.headlines(comparisons.to_dict("records")), *comparisons.attrs["warnings"]]
    return Answer(ending.status, tuple(map(printable, remarks)), text)


def of_suite(suite: "Suite", fail_on: Collection[str], form: str | None) -> Answer:
    """Without a `form`, it is only the gate's."""
    text = suite.render(form) if form else ""
    rows = [row for row in tables.rows_of(suite.comparisons) if row["verdict"] in fail_on]
    if rows:
        return Answer(GATE_FAILED, tuple(f"gate failed, {row['verdict']}. {sentence(row)}" for row in rows), text)
    if "regressed" in fail_on and suite.gaps:
        return Answer(INVALID, tuple(f"gate failed, for lack of evidence. {gap}" for gap in suite.gaps), text)
    return Answer(0, tuple(suite.gaps) if form == "csv" else (), text)


def of_gate(frame: pd.DataFrame, comparisons: pd.DataFrame, fail_on: Collection[str]) -> Answer:
    if frame["invalid"].notna().any():
        return Answer(INVALID)
    if not fail_on:
        return Answer()
    if comparisons.empty:
        return Answer(BAD_INPUT, ("--fail-on has nothing to judge: no benchmark has two variants",))
    rows = tables.rows_of(comparisons)
    worse = scaling.worse_growth(rows) if "regressed" in fail_on else []
    failures = [f"regressed. {growth.worse_sentence(row)}" for row in worse]
    failures += [f"{row['verdict']}. {sentence(row)}" for row in rows if row["verdict"] in fail_on]
    if failures:
        return Answer(GATE_FAILED, tuple(f"gate failed, {text}" for text in failures))
    if any(map(cautions.is_ambiguous, comparisons["notes"])):
        remark = "--fail-on cannot pass a comparison whose input is ambiguous; its note names the flag to give"
        return Answer(BAD_INPUT, (remark,))
    return of_gaps(gate.gaps(comparisons), fail_on)


def of_gaps(gaps: list[Note], fail_on: Collection[str]) -> Answer:
    """For a gate that has found none of its verdicts."""
    if "regressed" not in fail_on or not gaps:
        return Answer()
    return Answer(INVALID, tuple(f"gate failed, for lack of evidence. {text}" for text in notes.messages(gaps)))
