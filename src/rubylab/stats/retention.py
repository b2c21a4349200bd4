"""The verdict on `retained_bytes`. Its evidence is each side's curves, whose readings say more than two rounds can."""

from typing import NamedTuple

import pandas as pd

from rubylab.notes import Note, Severity
from rubylab.notes import memory as says
from rubylab.stats.contrasts import Contrast
from rubylab.stats.groups import Side, groups
from rubylab.stats.verdict_table import Row, without_interval

# Of Ruby, in bytes.
SMALLEST_OBJECT = 40
METHOD = "ranges of the memory curves"
_CODES = ("no_leak", "leak", "memory_unsettled")


class Growth(NamedTuple):
    """What a side's notes say of all its rounds, with the range of its bytes per call."""

    is_level: bool
    leaks: bool
    low: float
    high: float


def judge(row: Row, contrast: Contrast, margin: float) -> Row:
    """`row` has the verdict of the rounds' own test, and all its notes."""
    if contrast.metric != "retained_bytes" or row["n"] < 2:
        return row
    baseline, candidate = _growth(contrast.baseline), _growth(contrast.candidate)
    if not baseline or not candidate or (baseline.is_level and candidate.is_level):
        return row
    if baseline.is_level or candidate.is_level:
        return _decided(row, "regressed") if candidate.leaks else _decided(row, "improved") if baseline.leaks else row
    if candidate.leaks and _is_clearly_more(candidate, baseline, margin):
        return _decided(row, "regressed")
    # A cache that is filling and a leak have the same curve, so equal or less growth says nothing of how it ends.
    return row | {"notes": [*row["notes"], says.both_growing()]}


def of_levels(verdict: str, metric: str, values: tuple[float, float]) -> str:
    """For a change in a history that rests on values alone. Without the curves, only growth against none is telling."""
    return verdict if metric != "retained_bytes" or 0 in values else "inconclusive"


def gaps(points: pd.DataFrame) -> list[Note]:
    """A leak that all of a history has makes no step, and could hide another."""
    latest = points[points["metric"] == "retained_bytes"].drop_duplicates("benchmark", keep="last")
    return [
        says.latest_still_grows(benchmark=point["benchmark"], size=point["value"])
        for point in latest.to_dict("records")
        if point["value"] > 0
    ]


def leaks(frame: pd.DataFrame) -> dict[tuple[str, str], float]:
    """The bytes per call of each benchmark and variant that has this metric. Zero where no leak was shown."""
    if not (frame["metric"] == "retained_bytes").any():
        return {}
    sides = {(group.benchmark, side.name): side for group in groups(frame, "retained_bytes") for side in group.sides}
    return {key: side.typical if (found := _growth(side)) and found.leaks else 0.0 for key, side in sides.items()}


def _is_clearly_more(one: Growth, other: Growth, margin: float) -> bool:
    """Two boots of one server can differ by some bytes a request, which neither's own readings show."""
    return one.low > min(2 * other.high, other.high + max(SMALLEST_OBJECT / 2, margin * other.high))


def _growth(side: Side) -> Growth | None:
    """None for values that came without curves."""
    found = [note for note in side.warnings if note["code"] in _CODES]
    if not found:
        return None
    lows, highs = zip(*map(_range, found), strict=True)
    codes = {note["code"] for note in found}
    return Growth(codes == {"no_leak"}, codes == {"leak"}, min(lows), max(highs))


def _range(note: Note) -> tuple[float, float]:
    if note["code"] == "no_leak":
        return 0.0, 0.0
    size, error = note["fields"]["size"], note["fields"]["error"]
    return size - error, size + error


def _decided(row: Row, verdict: str) -> Row:
    kept = [_as_remark(note) for note in row["notes"] if note["code"] != "still_open"]
    if row["verdict"] == verdict and kept == row["notes"]:
        return row
    # The rounds' own interval did not give this verdict, so it is not shown beside it.
    return without_interval(row) | {"verdict": verdict, "test": "none", "method": METHOD, "notes": kept}


def _as_remark(note: Note) -> Note:
    """A side's uneven growth no longer stands in the way of a verdict."""
    if note["code"] != "memory_unsettled":
        return note
    return note | {"severity": Severity.REMARK.value, "headline": ""}
