"""A comparison that was read from our own printed table, which has its interval and none of its runs."""

import math

from rubylab.notes import Note
from rubylab.notes.reading import is_stated
from rubylab.stats import verdict_table
from rubylab.stats.contrasts import Contrast
from rubylab.stats.estimate import Estimate, Test
from rubylab.stats.groups import Side
from rubylab.stats.intervals import error_behind
from rubylab.thresholds import is_default_margin, margin_for

_TURNED = {"improved": "regressed", "regressed": "improved"}


def row(contrast: Contrast, chosen_margin: float | str) -> verdict_table.Row | None:
    """None unless one table states just this pair, in either direction."""
    baseline, candidate = contrast.baseline, contrast.candidate
    forward, backward = _about(candidate, baseline, contrast.metric), _about(baseline, candidate, contrast.metric)
    if not (note := forward or backward) or contrast.invalid:
        return None
    stated = note["fields"]
    margin = margin_for(contrast.metric, chosen_margin)
    margin = stated["margin"] if is_default_margin(chosen_margin) and stated["margin"] is not None else margin
    ratio, low, high = (math.nan if each is None else each for each in stated["ratios"])
    if not forward:
        ratio, low, high = (1 / each if each else math.nan for each in (ratio, high, low))
    found = Estimate(ratio, low, high, n=stated["n"], test=Test("stated", "as stated", stated["of"]))
    if 0 < low <= high and stated["n"] > 1:
        # For a mean of several benchmarks.
        found.df = stated["n"] - 1
        found.se = error_behind(low, high, found.df)
    # The table's verdict may have allowed for what its interval does not show, such as many comparisons.
    if stated["verdict"] in ("improved", "regressed"):
        is_better = (stated["verdict"] == "improved") == bool(forward)
        found.sign = -1 if is_better == (contrast.better == "lower") else 1
    elif stated["verdict"] == "equivalent":
        found.sign = (low > 1) - (high < 1)
    judged = verdict_table.row(contrast.labels, (baseline.typical, candidate.typical), found, margin)
    if stated["margin"] is not None and math.isclose(stated["margin"], margin):
        # The rounded ends of an interval could fall on the other side of the margin.
        judged["verdict"] = stated["verdict"] if forward else _TURNED.get(stated["verdict"], stated["verdict"])
    return judged | {"notes": [note]}


def _about(side: Side, other: Side, metric: str) -> Note | None:
    if len(side.values) > 1 or len(other.values) > 1:
        return None
    stated = {(note["fields"]["baseline"], note["fields"]["metric"]): note for note in filter(is_stated, side.warnings)}
    return stated.get((other.name, metric))
