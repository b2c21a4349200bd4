"""The table of comparisons, with its verdicts corrected for asking many questions at once."""

import math
from typing import Any

import pandas as pd

from rubylab import notes, schema
from rubylab.notes import Note, cautions
from rubylab.notes import judging as says
from rubylab.stats import verdicts
from rubylab.stats.estimate import Estimate
from rubylab.stats.intervals import ALPHA
from rubylab.thresholds import DEFAULT_MARGIN

Row = dict[str, Any]


def row(labels: dict[str, str], values: tuple[float, float], found: Estimate, margin: float) -> Row:
    """`values` are the baseline's and the candidate's."""
    verdict = verdicts.judge(found, labels["better"], margin)
    warnings = list(found.warnings)
    if verdict == "inconclusive" and found.low >= 0:
        warnings.append(verdicts.what_is_open(found, labels["unit"], labels["better"], margin))
    return {
        **labels,
        **{name: getattr(found, name) for name in ("ratio", "low", "high", "p", "n", "se", "df")},
        "baseline_value": values[0],
        "candidate_value": values[1],
        "verdict": verdict,
        "p_holm": math.nan,
        "method": found.test.title,
        "test": found.test.code,
        "replicates": found.test.replicates,
        "notes": warnings,
        "margin": margin,
        "is_size": False,
    }


def without_interval(row: Row) -> Row:
    return row | dict.fromkeys(("low", "high", "p", "se", "df"), math.nan)


def table(rows: list[Row], margin: float, warnings: list[Note]) -> pd.DataFrame:
    for metric in {each["metric"] for each in rows}:
        _correct([each for each in rows if each["metric"] == metric and each["p"] >= 0])
    for each in rows:
        own = notes.distinct(each["notes"])
        # An invalid row starts with its cause, and has no verdict to be careful of.
        each["notes"] = own if each["verdict"] == "invalid" else cautions.first(own)
        each["warnings"] = notes.advice(each["notes"])
    found = pd.DataFrame(rows, columns=list(schema.COMPARISONS))
    found.attrs = {"warnings": notes.advice(warnings), "notes": notes.distinct(warnings), "margin": margin}
    return found


def _correct(family: list[Row]) -> None:
    """Holm's method over the comparisons of one metric. Written out, as statsmodels is slow to import."""
    adjusted = 0.0
    for rank, each in enumerate(sorted(family, key=lambda each: each["p"])):
        adjusted = min(1.0, max(adjusted, (len(family) - rank) * each["p"]))
        each["p_holm"] = adjusted
        if each["verdict"] in ("improved", "regressed") and adjusted > ALPHA:
            each["notes"].append(says.lost_to_holm(verdict=each["verdict"], comparisons=len(family)))
            each["verdict"] = "inconclusive"


def completed(comparisons: pd.DataFrame) -> pd.DataFrame:
    """A user's table may lack the columns that only code reads."""
    defaults: dict[str, Any] = {
        "notes": [[] for _ in range(len(comparisons))],
        "test": "",
        "replicates": "runs",
        "is_size": False,
        "margin": comparisons.attrs.get("margin", DEFAULT_MARGIN),
    }
    return comparisons.assign(**{name: value for name, value in defaults.items() if name not in comparisons})
