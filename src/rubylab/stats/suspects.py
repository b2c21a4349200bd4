"""How a test of a suite is judged. Two copies of a whole project differ in more than the code that a test calls, as
in how their heaps are laid out, and among hundreds of tests some will always feel that."""

from rubylab import notes
from rubylab.notes import Note
from rubylab.stats.contrasts import Contrast
from rubylab.stats.verdict_table import Row
from rubylab.thresholds import is_default_margin

MARGIN = 0.05
# A first run also pays for cold caches and fresh pages.
OWN_MARGINS = {"first_time": 0.25}
MOVED = ("regressed", "improved")
TIMES = ("time", "first_time")
# The collector is taken to cost a test at most as much again as its own code.
MAX_COLLECTOR_FACTOR = 2


def margin_for(contrast: Contrast, margin: float | str) -> float | str:
    is_ours = is_default_margin(margin) and notes.has(contrast.candidate.warnings, "suspect")
    return OWN_MARGINS.get(contrast.metric, MARGIN) if is_ours else margin


def judge(row: Row) -> Row:
    """A reader gives a test every doubt that could matter. Only those that take away its verdict are kept."""
    others = [note for note in row["notes"] if note["code"] != "suspect"]
    has_moved = row["verdict"] in MOVED
    reasons = [note for note in row["notes"] if note["code"] == "suspect" and has_moved and _matters(note, row)]
    return row | {"verdict": "inconclusive" if reasons else row["verdict"], "notes": others + notes.distinct(reasons)}


def _matters(doubt: Note, row: Row) -> bool:
    fields = doubt["fields"]
    if "variant" not in fields:
        return bool(row["low"] <= 1 + row["margin"] and row["high"] >= 1 / (1 + row["margin"]))
    if fields["case"] == "gain_only_when_repeated":
        # The loss of a cache keeps its verdict, since the suite's other tests may have had the use of it.
        is_own_gain = row["verdict"] == "improved" and fields["variant"] == row["candidate"]
        return bool(is_own_gain and fields["metric"] == row["metric"])
    faster = row["candidate"] if row["verdict"] == "improved" else row["baseline"]
    is_within_reach = 1 / MAX_COLLECTOR_FACTOR < row["ratio"] < MAX_COLLECTOR_FACTOR
    return bool(row["metric"] in TIMES and fields["variant"] == faster and is_within_reach)
