"""Which sizes of a `scale:` to measure beside its round ones: those round a crossing, a bend or a cliff.

The gem times a few sizes roughly whenever we ask, and then asks again with all its looks so far. So the search is
written as if it could wait for each, and starts over when it needs one that it has not got. It imports no statistics,
which would sit in memory beside the run.
"""

import itertools
import math
import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

from rubylab.judging import Judging

# Rough times differ by less than these without a cause.
MIN_BEND = math.log(1.17)
MIN_LEAD = math.log(1.04)
# A cliff is followed down to neighbouring sizes, or to this factor between them.
CLIFF_PRECISION = 1.002
AROUND_A_CROSSING = (0.87, 1.0, 1.15)
MOST_OF_A_KIND = 3

# The logarithm of a call's cost, by variant.
Costs = dict[str, float]


class _NotSeenError(Exception):
    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = list(sizes)


class _Half(NamedTuple):
    """Between two sizes, one variant's cost rises by this logarithm."""

    low: int
    high: int
    rise: float

    @property
    def width(self) -> float:
        return math.log(self.high / self.low)

    @property
    def slope(self) -> float:
        return self.rise / self.width

    def excess(self, slope: float) -> float:
        return abs(self.rise - slope * self.width)


class _Looks:
    def __init__(self, looks: list[dict[str, Any]], *, counts_objects: bool) -> None:
        self._counts_objects = counts_objects
        self.seen = {tuple(look["sizes"]): list(map(self._costs, look["times"])) for look in looks}

    def _costs(self, times: list[dict[str, Any]]) -> Costs:
        if self._counts_objects:
            return {each["variant"]: math.log(max(each["objects"], 1)) for each in times}
        return {each["variant"]: math.log(max(statistics.median(each["seconds"]), 1e-10)) for each in times}

    def halves(self, low: int, high: int) -> dict[str, tuple[_Half, _Half]]:
        """By variant. There are none between neighbours, or where the code failed."""
        if high - low < 2:
            return {}
        middle = min(max(round(math.sqrt(low * high)), low + 1), high - 1)
        if (low, middle, high) not in self.seen:
            raise _NotSeenError([low, middle, high])
        first, second, third = self.seen[low, middle, high] or ({}, {}, {})
        return {
            name: (_Half(low, middle, second[name] - first[name]), _Half(middle, high, third[name] - second[name]))
            for name in first
        }


def advise_sizes(sizes: list[int], looks: list[dict[str, Any]], judging: dict[str, Any]) -> dict[str, list[int]]:
    """Either the sizes to `look` at next, or all the `sizes` to measure."""
    judged = Judging.of(judging)
    known = _Looks(looks, counts_objects=judged.metric in ("allocations", "allocated_bytes"))
    try:
        added = _at_bends(sizes, known) + _at_crossings(known, judged.baseline)
    except _NotSeenError as wanted:
        return {"look": wanted.sizes}
    return {"sizes": sorted({*sizes, *(size for size in added if sizes[0] < size < sizes[-1])})}


def _at_bends(sizes: list[int], looks: _Looks) -> list[int]:
    """A straight line on log scales rises alike in both halves of a step."""
    by_step = [looks.halves(low, high) for low, high in itertools.pairwise(sizes)]
    bends = []
    for at, halves in enumerate(by_step):
        for variant, (first, second) in halves.items():
            if (bend := min(first.excess(second.slope), second.excess(first.slope))) > MIN_BEND:
                near = [half.slope for step in by_step[max(at - 1, 0) : at + 2] for half in step.get(variant, ())]
                bends.append((bend, variant, first, second, statistics.median(near)))
    cliffs: dict[tuple[int, int], None] = {}
    middles = []
    for _, variant, first, second, slope in sorted(bends, reverse=True)[: 2 * MOST_OF_A_KIND]:
        if cliff := _cliff(looks, variant, (first, second), slope):
            cliffs[cliff.low, cliff.high] = None
        else:
            middles.append(first.high)
    return [size for ends in list(cliffs)[:MOST_OF_A_KIND] for size in ends] + middles[:MOST_OF_A_KIND]


def _cliff(looks: _Looks, variant: str, halves: tuple[_Half, _Half], slope: float) -> _Half | None:
    """A smooth bend fades as the step is halved, and a cliff stays whole in one of the halves."""
    while True:
        steeper = max(halves, key=lambda half: half.excess(slope))
        if steeper.excess(slope) < MIN_BEND:
            return None
        if steeper.high < CLIFF_PRECISION * steeper.low or steeper.high - steeper.low == 1:
            return steeper
        if variant not in (finer := looks.halves(steeper.low, steeper.high)):
            return None
        halves = finer[variant]


def _at_crossings(looks: _Looks, baseline: str | None) -> list[int]:
    by_size: dict[int, list[Costs]] = {}
    for sizes, costs in looks.seen.items():
        for size, own in zip(sizes, costs, strict=False):
            by_size.setdefault(size, []).append(own)
    variants = list(next(iter(by_size.values()))[0])
    base = baseline if baseline in variants else variants[0]
    crossings = []
    for variant in variants:
        leads = [
            (size, statistics.median(own[variant] - own[base] for own in by_size[size])) for size in sorted(by_size)
        ]
        clear = [(math.log(size), lead) for size, lead in leads if abs(lead) > MIN_LEAD]
        for (low, before), (high, after) in itertools.pairwise(clear):
            if before * after < 0:
                crossings.append((abs(before - after), math.exp(low + (high - low) * before / (before - after))))
    clearest = [size for _, size in sorted(crossings, reverse=True)[:MOST_OF_A_KIND]]
    return [int(float(f"{round(size * factor):.2g}")) for size in clearest for factor in AROUND_A_CROSSING]
