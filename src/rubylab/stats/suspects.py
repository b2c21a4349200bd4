"""How a test of a suite is judged. Two copies of a whole project differ in more than the code that a test calls, as
in how their heaps are laid out, and among hundreds of tests some will always feel that."""

from rubylab import notes
from rubylab.notes import measuring as says
from rubylab.stats.contrasts import Contrast
from rubylab.stats.verdict_table import Row
from rubylab.thresholds import is_default_margin

MARGIN = 0.05
# A first run also pays for cold caches and fresh pages.
OWN_MARGINS = {"first_time": 0.25}


def margin_for(contrast: Contrast, margin: float | str) -> float | str:
    is_ours = is_default_margin(margin) and notes.has(contrast.candidate.warnings, "suspect")
    return OWN_MARGINS.get(contrast.metric, MARGIN) if is_ours else margin


def judge(row: Row) -> Row:
    if not notes.has(row["notes"], "suspect"):
        return row
    others = [note for note in row["notes"] if note["code"] != "suspect"]
    reaches_margin = row["low"] <= 1 + row["margin"] and row["high"] >= 1 / (1 + row["margin"])
    if row["verdict"] in ("improved", "regressed") and reaches_margin:
        return row | {"verdict": "inconclusive", "notes": [*others, says.suspect()]}
    return row | {"notes": others}
