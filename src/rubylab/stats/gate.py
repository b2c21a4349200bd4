"""Where a `--fail-on` gate has no evidence that nothing got much worse. Not having shown a slowdown is none."""

import math

import pandas as pd

from rubylab import wording
from rubylab.notes import Note
from rubylab.notes import gates as says
from rubylab.thresholds import gate_limit

# With one of these, some of the evidence is missing.
_INCOMPLETE = ("unfinished_run", "not_compared")


def worst_factor(row: wording.Row) -> float:
    """How much worse the interval allows the candidate to be. It is infinite where there is no interval."""
    if row["better"] == "lower":
        return float(row["high"]) if row["high"] >= 0 else math.inf
    return float(1 / row["low"]) if row["low"] > 0 else math.inf


def of_rows(rows: list[wording.Row]) -> list[Note]:
    found = []
    for row in rows:
        factor, limit = worst_factor(row), gate_limit(row["margin"])
        if row["verdict"] == "inconclusive" and factor > limit:
            found.append(says.not_ruled_out(benchmark=row["benchmark"], metric=row["metric"], factor=factor))
    return found


def incomplete(comparisons: pd.DataFrame) -> list[Note]:
    return [note for note in comparisons.attrs["notes"] if note["code"] in _INCOMPLETE]


def gaps(comparisons: pd.DataFrame) -> list[Note]:
    return of_rows([*comparisons.to_dict("records")]) + incomplete(comparisons)
