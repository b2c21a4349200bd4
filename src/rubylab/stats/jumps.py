"""Cliffs: lasting jumps of a curve between two sizes that lie close together."""

import math
from typing import NamedTuple

import numpy as np

from rubylab.stats.groups import Floats
from rubylab.stats.intervals import ALPHA, combine
from rubylab.stats.sizes import Curve

# Between sizes that are further apart, a jump cannot be told from a bend.
MAX_STEP = 1.26
# The slope on either side is taken over at least this factor, or it would be mostly noise.
MIN_STEP_OF_A_SLOPE = 1.3
# With a larger difference between the two slopes, one of the sizes is an odd one out.
MAX_CHANGE_OF_SLOPE = 1.5
MIN_JUMP, MIN_SURE_JUMP = 1.2, 1.05


class Cliff(NamedTuple):
    """`ratio` is the jump beyond what the slope on either side accounts for."""

    before: float
    after: float
    ratio: float
    low: float
    high: float


def of(curve: Curve) -> list[Cliff]:
    sizes, logs = np.log(curve.column("size")), np.log(curve.values)
    close = [int(at) for at in np.flatnonzero(np.diff(sizes) <= math.log(MAX_STEP))]
    found = []
    for at in close:
        pair = curve.points[at : at + 2]
        if not all(point.df for point in pair) or not (jump := _lasting_jump(sizes, logs, at)):
            continue
        noise = [point.error**2 for point in pair], [point.df for point in pair]
        # Whether it is there at all is asked once for each close pair.
        strict, usual = combine(abs(jump), *noise, ALPHA / len(close)), combine(jump, *noise)
        if abs(jump) >= math.log(MIN_JUMP) and strict.low >= math.log(MIN_SURE_JUMP):
            found.append(Cliff(pair[0].size, pair[1].size, *map(math.exp, usual[:3])))
    return found


def _lasting_jump(sizes: Floats, logs: Floats, at: int) -> float:
    """As a logarithm. It is 0 unless the sizes further out show most of it too, which one odd size would not."""
    step = math.log(MIN_STEP_OF_A_SLOPE)
    left = max(int(np.searchsorted(sizes, sizes[at] - step, side="right")) - 1, 0)
    right = min(int(np.searchsorted(sizes, sizes[at + 1] + step)), len(sizes) - 1)
    if left == at or right == at + 1:
        return 0.0

    def beyond(first: int, last: int, slope: float) -> float:
        return float(logs[last] - logs[first] - slope * (sizes[last] - sizes[first]))

    before = float((logs[at] - logs[left]) / (sizes[at] - sizes[left]))
    after = float((logs[right] - logs[at + 1]) / (sizes[right] - sizes[at + 1]))
    jump = min(beyond(at, at + 1, before), beyond(at, at + 1, after), key=abs)
    if not jump or abs(before - after) > MAX_CHANGE_OF_SLOPE:
        return 0.0
    # A table that has just grown is often level for a while, so the slope that favours the jump is taken.
    slope = max((min if jump > 0 else max)(before, after), 0)
    return jump if min(beyond(left, at + 1, slope) / jump, beyond(at, right, slope) / jump) > 1 / 2 else 0.0
