"""How many more rounds a benchmark needs, for `--precision` and `--fail-on`.

A gate looks at its verdict up to a number of times that is fixed beforehand, and every look is that many times as
strict (Bonferroni), so that all together raise no more false alarms than one plain test. The sizes of its stages depend
on the time that is left, and never on the ratio. A precision stops on the interval's width alone, which says nothing
of the ratio's direction, so it needs no such correction.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from rubylab import notes
from rubylab.wording import Row

# An interval from fewer rounds is too often narrow by luck to stop on.
MIN_ROUNDS_FOR_PRECISION = 10
# The next stage aims a little past the precision, and multiplies the rounds by a factor between these two.
PRECISION_SLACK = 1.15
MIN_GROWTH, MAX_GROWTH = 1.3, 4.0


class Stage(NamedTuple):
    """Where one benchmark stands."""

    rounds: int
    # How many more rounds the time allows.
    affordable: int
    # The looks that a gate has left after this one. None without a gate.
    looks_left: int | None


def shortfall(comparisons: Iterable[Row], rounds: int, precision: float | None, *, gate: bool) -> float | None:
    """Of one benchmark's comparisons: the factor by which its rounds should grow, or None if it needs no more."""
    factors = []
    for row in comparisons:
        is_hopeless = notes.has(row["notes"], "both_at_floor") or notes.has(row["notes"], "slows_down")
        if row["verdict"] == "invalid" or is_hopeless or row["test"] == "exact":
            continue
        if gate and row["verdict"] == "inconclusive":
            factors.append(MAX_GROWTH)
        if precision is not None:
            factors.append(_growth_for_precision(row["low"], row["high"], rounds, precision))
    return max((factor for factor in factors if factor > 1), default=None)


def _growth_for_precision(low: float, high: float, rounds: int, precision: float) -> float:
    if not low > 0:
        return MAX_GROWTH
    excess = math.log(high / low) / 2 / math.log1p(precision)
    if excess > 1:
        return PRECISION_SLACK * excess**2
    return MIN_ROUNDS_FOR_PRECISION / rounds


def more_rounds(stage: Stage, growth: float) -> int:
    if stage.looks_left is None:
        wanted = math.ceil(stage.rounds * (min(max(growth, MIN_GROWTH), MAX_GROWTH) - 1))
        return min(wanted, stage.affordable)
    if not stage.looks_left:
        return 0
    # The stages grow by one factor, such that the last one uses up the time.
    factor: float = ((stage.rounds + stage.affordable) / stage.rounds) ** (1 / stage.looks_left)
    return min(math.ceil(stage.rounds * (factor - 1)), stage.affordable)
