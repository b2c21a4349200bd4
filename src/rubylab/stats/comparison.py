"""`compare`: each candidate's runs against its baseline's."""

import pandas as pd

from rubylab import metrics, notes, schema
from rubylab.errors import InputError
from rubylab.notes import Severity
from rubylab.notes import judging as says
from rubylab.notes import memory as says_of_memory
from rubylab.notes.reading import is_stated
from rubylab.stats import apart, biases, intervals, retention, seeds, self_check, sizes, stated, suspects, verdict_table
from rubylab.stats.contrasts import Contrast, contrasts
from rubylab.stats.estimate import estimate
from rubylab.stats.groups import Side
from rubylab.stats.ordering import MetricChoice
from rubylab.thresholds import DEFAULT_MARGIN, margin_for, parse_margin

# Code that takes no more than this is mostly our loop: a multiple of the empty loop, and about one method call.
FLOOR_FACTOR, FLOOR_SLACK = 2.5, 2e-9


def compare(
    frame: pd.DataFrame,
    baseline: str | None = None,
    metric: MetricChoice = None,
    margin: float | str = DEFAULT_MARGIN,
    *,
    paired: bool | None = None,
    method: str = "t",
) -> pd.DataFrame:
    """One row for each benchmark, metric and candidate, with `ratio` = candidate / baseline and its 95% interval.

    `baseline` defaults to the variant that was loaded first; "previous" compares each with the one before it. `metric`
    defaults to each benchmark's main one, and "all" gives every one. Changes within `margin` count as equivalent; for
    instructions its default is 0.2%. Runs are paired if they were measured together; `paired=True` pairs them by
    `round`. `method` is "t", "rank", "permutation" or "trimmed".

    A row's `warnings` are sentences, and its `notes` are the same with their codes and fields. `attrs` has both for
    what concerns no single row.
    """
    if method not in intervals.METHODS:
        raise InputError(f"there is no method {method!r}; choose from {', '.join(intervals.METHODS)}")
    share = parse_margin(margin)
    warnings = list(notes.behind(list(frame.attrs.get("warnings", [])), frame.attrs.get("notes", [])))
    found = contrasts(frame, baseline, metric, paired, warnings)
    margins = [margin_for(each.metric, suspects.margin_for(each, margin)) for each in found]
    rows = [stated.row(each, margin) or _row(each, method, own) for each, own in zip(found, margins, strict=True)]
    rows = list(map(suspects.judge, rows))
    places = sizes.places(frame)
    rows = [row | _of_a_size(each, places.get(each.benchmark)) for row, each in zip(rows, found, strict=True)]
    if places and frame["variant"].nunique() == 1:
        # Such a curve is an answer by itself.
        warnings = [note for note in warnings if note["fields"].get("case") != "single_variant"]
    table = verdict_table.table(rows, max((row["margin"] for row in rows), default=share), warnings)
    table.attrs["runs_are"] = frame.attrs.get("replicates", "rows")
    return table


def _of_a_size(contrast: Contrast, place: sizes.Place | None) -> verdict_table.Row:
    """With these, the rows of a curve say all that its exponents and crossovers rest on."""
    if not place:
        return {}
    errors = {f"{side}_error": sizes.error_of(getattr(contrast, side)) for side in schema.SIDES}
    return {"is_size": True, "on_curve": place, **errors}


def _row(contrast: Contrast, method: str, margin: float) -> verdict_table.Row:
    contrast = apart.as_replicates(contrast)
    baseline, candidate = contrast.baseline, contrast.candidate
    values = baseline.typical, candidate.typical
    found = estimate(contrast, method)
    self_check.allow_for_doubts(contrast, found)
    biases.allow_for_setup(contrast, found)
    apart.allow_for_machine(contrast, found)
    row = verdict_table.row(contrast.labels, values, found, margin)
    if biases.may_turn(contrast, row["verdict"], found):
        row["verdict"] = "inconclusive"
    if biases.lower_peak_caught_up(contrast, row["verdict"], margin):
        row["notes"].append(says_of_memory.peak_still_rising())
    at_floor = [side.name for side in (baseline, candidate) if _at_floor(side, contrast.metric)]
    if contrast.invalid:
        row |= {"verdict": "invalid", "notes": contrast.invalid}
    elif len(at_floor) == 2:
        row |= {"verdict": "inconclusive", "notes": [says.both_at_floor()]}
    elif at_floor:
        row["notes"].append(says.one_at_floor(variant=at_floor[0]))
    own = [note for note in (*baseline.warnings, *candidate.warnings) if not is_stated(note)]
    row["notes"] += [*contrast.warnings, *seeds.warnings(contrast), *own]
    return row if contrast.invalid else _without_a_guess(retention.judge(row, contrast, margin), contrast)


def _without_a_guess(row: verdict_table.Row, contrast: Contrast) -> verdict_table.Row:
    severities = {note["severity"] for note in row["notes"]}
    if Severity.UNCLEAR in severities or biases.depends_on_run_length(contrast):
        # An interval would be read as a verdict all the same.
        row = verdict_table.without_interval(row)
    elif Severity.QUESTION not in severities:
        return row
    elif row["verdict"] == "equivalent":
        # That holds whichever way is better, and whichever side comes first.
        return row | {"notes": [note for note in row["notes"] if note["severity"] != Severity.QUESTION]}
    return row | {"verdict": "inconclusive", "notes": [note for note in row["notes"] if note["code"] != "still_open"]}


def _at_floor(side: Side, metric: str) -> bool:
    return metric in metrics.of_kind("call time") and side.typical <= FLOOR_FACTOR * side.floor + FLOOR_SLACK
