"""The five verdicts, and the advice that goes with an open one."""

import math
from typing import Any

from rubylab import wording
from rubylab.stats.estimate import Estimate

# The normal quantiles for a two-sided 5% test and for 80% power.
_Z_SUM = 1.96 + 0.84
# The spread of two or three runs is itself a guess.
FEWEST_ADVISED = 6


def judge(estimate: Estimate, better: str, margin: float) -> str:
    """The margin is the same factor up and down, so that swapping the sides cannot change `equivalent`."""
    if estimate.low >= 1 / (1 + margin) and estimate.high <= 1 + margin:
        return "equivalent"
    if estimate.sign:
        return "improved" if (estimate.sign < 0) == (better == "lower") else "regressed"
    return "inconclusive"


def what_is_open(estimate: Estimate, labels: dict[str, str], margin: float, *, paired: bool) -> str:
    ends = [wording.change(labels | _point(end), interval=False) for end in (estimate.low, estimate.high) if end > 0]
    ruled_out = f"Anything beyond {' or '.join(ends)} is ruled out"
    if estimate.high > 100:
        ruled_out = "Next to nothing is ruled out"
    if not estimate.se > 0:
        return f"{ruled_out}; more runs would narrow that."
    # Enough to tell the estimate from no change, or to fit it inside the margin, whichever is nearer.
    size = abs(math.log(estimate.ratio))
    gap = max(size, math.log1p(margin) - size, 1e-4)
    needed = max(math.ceil(estimate.n * (_Z_SUM * estimate.se / gap) ** 2) + 2, estimate.n + 1, FEWEST_ADVISED)
    what = "seeds" if "seed" in estimate.method else "rounds" if paired else "runs a side"
    return f"{ruled_out}; a new run of about {float(f'{needed:.2g}'):,.0f} {what} would settle it."


def _point(ratio: float) -> dict[str, Any]:
    return {"ratio": ratio, "low": math.nan, "high": math.nan}
