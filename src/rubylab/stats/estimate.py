"""From a contrast to a ratio with its interval. Chooses the test that the data can bear, and says which."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from rubylab import units
from rubylab.stats.contrasts import Contrast, Floats
from rubylab.stats.intervals import METHODS, Method, Shift

ONE_PROCESS = (
    "One process on a side gives a ratio but no interval, since processes differ by more than their own samples "
    "show. Run the script with `rubylab run`, or repeat it and compare the files: old='old/*' new='new/*'."
)


@dataclass
class Estimate:
    """`se` and `df` are those of the log ratio. `sign` is the direction of a real change, or 0 if none is shown."""

    ratio: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    se: float = math.nan
    df: float = math.nan
    n: int = 0
    method: str = "none"
    sign: int = 0
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def from_logs(cls, shift: Shift, n: int, method: str) -> "Estimate":
        # Two runs that differ wildly can give an interval beyond any float.
        ratio, low, high = (float(np.exp(np.clip(end, -700, 700))) for end in shift[:3])
        return cls(ratio, low, high, shift.p, shift.se, shift.df, n, method, (low > 1) - (high < 1))


def estimate(contrast: Contrast, method: str = "t") -> Estimate:
    ours, theirs = contrast.baseline.values, contrast.candidate.values
    n = min(len(ours), len(theirs))
    if contrast.invalid:
        return Estimate(n=min(int(np.isfinite(ours).sum()), int(np.isfinite(theirs).sum())))
    base, other = contrast.baseline.typical, contrast.candidate.typical
    ratio = other / base if base else 1.0 if not other else math.nan
    if n < 2:
        remedy = "One round gives a ratio but no interval; run more rounds (--rounds, --budget)."
        return Estimate(ratio, n=n, warnings=[remedy if contrast.paired else ONE_PROCESS])
    if not np.ptp(ours) and not np.ptp(theirs):
        exact = Estimate(ratio, ratio, ratio, float(base == other), 0.0, n - 1, n, "exact", int(np.sign(other - base)))
        if contrast.unit == "s" and base:
            exact.warnings.append(
                "Every run has the same value, so the clock may be too coarse; time more work per run."
            )
        return exact
    found = _on_logs(contrast, METHODS[method]) if contrast.positive else _on_differences(contrast, METHODS[method])
    if "seed means" in found.method and found.n < 4:
        found.warnings.append(f"The interval rests on {found.n} seed means and so is wide; use 5 seeds or more.")
    if math.isnan(found.low) and not found.sign and base:
        found.warnings.append(
            f"{found.method} cannot give a 95% interval from so few runs; run 6 or more, or use the t method."
        )
    return found


def _shift(contrast: Contrast, method: Method, scale: Callable[[Floats], Floats]) -> tuple[Shift, int, str]:
    """The shift on that scale, the number of replicates behind it, and the test's name."""
    sides, seeds = (contrast.baseline, contrast.candidate), contrast.crossed_seeds
    ours, theirs = (scale(side.values) for side in sides)
    if len(seeds) not in (0, len(ours), len(theirs)):
        # Rounds of one seed share its data, so a claim about other data can rest only on the seeds.
        ours, theirs = (np.array([scale(side.values[side.seeds == seed]).mean() for seed in seeds]) for side in sides)
        return method.paired(theirs - ours), len(seeds), f"{method.paired_name} on seed means"
    if contrast.paired:
        return method.paired(theirs - ours), len(ours), method.paired_name
    return method.unpaired(ours, theirs), min(len(ours), len(theirs)), method.unpaired_name


def _on_logs(contrast: Contrast, method: Method) -> Estimate:
    return Estimate.from_logs(*_shift(contrast, method, np.log))


def _on_differences(contrast: Contrast, method: Method) -> Estimate:
    """Zeros have no logarithm, so the difference is tested, and shown against the baseline's mean."""
    ours = contrast.baseline.values
    shift, n, name = _shift(contrast, method, np.asarray)
    ratio, low, high = (
        max(1 + end / ours.mean(), 0) if ours.any() and not math.isnan(end) else math.nan for end in shift[:3]
    )
    found = Estimate(ratio, low, high, shift.p, n=n, method=f"{name}, of differences")
    found.sign = (shift.low > 0) - (shift.high < 0)
    if contrast.unit not in units.COUNTS:
        found.warnings.append(
            "Some runs are zero, so the difference was tested and the ratio's interval is approximate."
        )
    return found
