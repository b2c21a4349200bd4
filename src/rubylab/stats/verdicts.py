"""The five verdicts, and the advice that goes with an open one."""

import math

from scipy import special

from rubylab.notes import Note
from rubylab.notes import judging as says
from rubylab.stats.estimate import Estimate
from rubylab.stats.intervals import Z

# The spread of a few runs is itself a guess, so advice rests on a spread that the real one exceeds only so often.
_CHANCE_OF_MORE_SPREAD = 0.2
MIN_ADVISED_RUNS = 6
# Student's t needs about this many more runs than the normal approximation says.
_RUNS_FOR_T = 2
# A change that may be large is mentioned apart if it would show in this share of the runs.
_MUCH_FEWER = 0.25


def judge(estimate: Estimate, better: str, margin: float) -> str:
    """The margin is the same factor up and down, so that swapping the sides cannot change `equivalent`."""
    if estimate.low >= 1 / (1 + margin) and estimate.high <= 1 + margin:
        return "equivalent"
    if estimate.sign:
        return "improved" if (estimate.sign < 0) == (better == "lower") else "regressed"
    return "inconclusive"


def what_is_open(estimate: Estimate, unit: str, better: str, margin: float) -> Note:
    needed = _replicates_to_resolve(estimate, math.log1p(margin))
    to_show = _replicates_to_resolve(estimate, abs(math.log(estimate.ratio))) if estimate.ratio > 0 else None
    if needed and to_show and to_show > _MUCH_FEWER * needed:
        to_show = None
    return says.still_open(
        low=estimate.low,
        high=estimate.high,
        unit=unit,
        better=better,
        needed=needed,
        to_show=to_show,
        of=estimate.test.replicates,
    )


def _replicates_to_resolve(estimate: Estimate, log_change: float) -> int | None:
    """Enough for an interval no wider than this change, which then cannot hold both the change and no change."""
    if estimate.widened or not (estimate.se > 0 and estimate.df > 0 and log_change > 0):
        return None
    high_variance = estimate.se**2 * estimate.df / special.chdtri(estimate.df, 1 - _CHANCE_OF_MORE_SPREAD)
    needed = math.ceil(estimate.n * high_variance * (2 * Z / log_change) ** 2) + _RUNS_FOR_T
    return max(needed, estimate.n + 1, MIN_ADVISED_RUNS)
