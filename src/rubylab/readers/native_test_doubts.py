"""What a test's metrics leave out: its first run, and the collector. `stats.suspects` decides where that matters."""

import statistics
from collections.abc import Iterable

from rubylab.notes import Note
from rubylab.notes import measuring as says
from rubylab.readers.native_processes import Record
from rubylab.readers.native_tests import series_of, when_repeated

# Of what the later runs gain, the first run must gain this share.
MIN_SHARE_OF_GAIN = 0.5
MORE_OBJECTS = 1.05

# A variant's runs of one metric in one round, and the other variant's.
Pair = tuple[list[int], list[int]]


def of(variant: str, rounds: list[Record]) -> list[Note]:
    """From one test's rounds, the reasons to doubt that this variant is the better one."""
    doubts = [says.suspect()]
    for metric in ("time", "queries", "allocations"):
        if _gains_only_later(_pairs(filter(_has_first_runs, rounds), variant, metric)):
            doubts.append(says.gain_only_when_repeated(variant=variant, metric=metric))
    if _has_more(_pairs(rounds, variant, "allocations")):
        doubts.append(says.more_garbage(variant=variant))
    return doubts


def _has_first_runs(record: Record) -> bool:
    return all(len(each["runs"]["own_ns"]) > 1 and not each["first_loads"] for each in record["processes"])


def _pairs(rounds: Iterable[Record], variant: str, metric: str) -> list[Pair]:
    pairs = []
    for record in rounds:
        sides = {process["variant"] == variant: series_of(process).get(metric) for process in record["processes"]}
        if (own := sides.get(True)) and (other := sides.get(False)):
            pairs.append((own, other))
    return pairs


def _gains_only_later(pairs: list[Pair]) -> bool:
    if not pairs:
        return False
    at_first = statistics.median(other[0] - own[0] for own, other in pairs)
    later = statistics.median(when_repeated(other) - when_repeated(own) for own, other in pairs)
    return later > 0 and at_first < MIN_SHARE_OF_GAIN * later


def _has_more(pairs: list[Pair]) -> bool:
    return 2 * sum(when_repeated(own) > MORE_OBJECTS * when_repeated(other) for own, other in pairs) > len(pairs)
