"""The five verdicts, and the advice that goes with an open one."""

import math

from rubylab.notes import Note
from rubylab.notes import judging as says
from rubylab.stats.estimate import Estimate

# The normal quantiles for a two-sided 5% test and for 80% power.
_Z_SUM = 1.96 + 0.84
# The spread of two or three runs is itself a guess.
MIN_ADVISED_RUNS = 6
# Student's t needs about this many more runs than the normal approximation says.
_RUNS_FOR_T = 2
_MIN_LOG_GAP = 1e-4


def judge(estimate: Estimate, better: str, margin: float) -> str:
    """The margin is the same factor up and down, so that swapping the sides cannot change `equivalent`."""
    if estimate.low >= 1 / (1 + margin) and estimate.high <= 1 + margin:
        return "equivalent"
    if estimate.sign:
        return "improved" if (estimate.sign < 0) == (better == "lower") else "regressed"
    return "inconclusive"


def what_is_open(estimate: Estimate, unit: str, better: str, margin: float) -> Note:
    needed = _replicates_needed(estimate, margin) if estimate.se > 0 else None
    return says.still_open(
        low=estimate.low, high=estimate.high, unit=unit, better=better, needed=needed, of=estimate.test.replicates
    )


def _replicates_needed(estimate: Estimate, margin: float) -> int:
    """Enough to tell the estimate from no change, or to fit it inside the margin, whichever is nearer."""
    size = abs(math.log(estimate.ratio))
    gap = max(size, math.log1p(margin) - size, _MIN_LOG_GAP)
    needed = math.ceil(estimate.n * (_Z_SUM * estimate.se / gap) ** 2) + _RUNS_FOR_T
    return max(needed, estimate.n + 1, MIN_ADVISED_RUNS)
