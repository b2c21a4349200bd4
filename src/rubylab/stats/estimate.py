"""From a contrast to a ratio with its interval. Chooses the test that the data can bear, and says which."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from rubylab import units
from rubylab.notes import Note
from rubylab.notes import judging as says
from rubylab.stats import inner_noise
from rubylab.stats.contrasts import Contrast
from rubylab.stats.groups import Floats
from rubylab.stats.intervals import ALPHA, METHODS, Shift

# Under this many seeds, Student's t makes the interval very wide.
MIN_COMFORTABLE_SEEDS = 4
# Two runs that differ wildly can give an interval beyond any float, so its logarithm is held to this.
_MAX_LOG = 700

Replicates = Literal["seeds", "rounds", "runs", "blocks", "results"]


class Test(NamedTuple):
    """How an estimate was made."""

    # For code: a key of METHODS, "exact", "mean" or "none".
    code: str
    # For people, such as "Welch's t".
    title: str
    # What `n` counts.
    replicates: Replicates = "runs"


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
    test: Test = field(default=Test("none", "none"))
    sign: int = 0
    # The interval also covers a bias, which more replicates would not remove.
    widened: bool = False
    warnings: list[Note] = field(default_factory=list)

    @classmethod
    def from_logs(cls, shift: Shift, n: int, test: Test) -> "Estimate":
        ratio, low, high = (float(np.exp(np.clip(end, -_MAX_LOG, _MAX_LOG))) for end in shift[:3])
        return cls(ratio, low, high, shift.p, shift.se, shift.df, n, test, sign=(low > 1) - (high < 1))


def estimate(contrast: Contrast, method: str = "t") -> Estimate:
    baseline, candidate = contrast.baseline.values, contrast.candidate.values
    n = min(len(baseline), len(candidate))
    if contrast.invalid:
        return Estimate(n=min(int(np.isfinite(baseline).sum()), int(np.isfinite(candidate).sum())))
    if n < 2:
        remedy = says.one_round() if contrast.paired else says.one_process()
        return Estimate(_plain_ratio(contrast), n=n, test=Test("none", "none", _counted(contrast)), warnings=[remedy])
    if not np.ptp(baseline) and not np.ptp(candidate):
        return _exact(contrast, n)
    found = _on_logs(contrast, method) if contrast.positive else _on_differences(contrast, method)
    if found.test.replicates == "seeds" and found.n < MIN_COMFORTABLE_SEEDS:
        found.warnings.append(says.few_seeds(seeds=found.n))
    if math.isnan(found.low) and not found.sign and contrast.baseline.typical:
        found.warnings.append(says.too_few_runs(method=found.test.title))
    return found


def _counted(contrast: Contrast) -> Replicates:
    return "rounds" if contrast.paired else contrast.baseline.merged or "runs"


def _plain_ratio(contrast: Contrast) -> float:
    baseline, candidate = contrast.baseline.typical, contrast.candidate.typical
    if baseline:
        return candidate / baseline
    return math.nan if candidate else 1.0


def _exact(contrast: Contrast, n: int) -> Estimate:
    """Neither side varies at all, as with a count of allocations."""
    baseline, candidate = contrast.baseline.typical, contrast.candidate.typical
    ratio = _plain_ratio(contrast)
    found = Estimate(ratio, ratio, ratio, p=float(baseline == candidate), se=0.0, df=n - 1, n=n)
    found.test = Test("exact", "exact", _counted(contrast))
    found.sign = int(np.sign(candidate - baseline))
    if contrast.unit == "s" and baseline:
        found.warnings.append(says.coarse_clock())
    return found


def _shift(contrast: Contrast, code: str, scale: Callable[[Floats], Floats]) -> tuple[Shift, int, Test]:
    """The shift on that scale, the number of replicates behind it, and the test."""
    looks = max(contrast.baseline.planned_looks, contrast.candidate.planned_looks)
    shift, n, test = _one_look(contrast, code, scale, ALPHA / looks)
    if scale is np.log:
        shift = inner_noise.allow_for(contrast, shift, ALPHA / looks)
    if looks == 1:
        return shift, n, test
    # The run could have stopped at any of its looks. `stats.sequential` says why each is this much stricter.
    corrected = shift._replace(p=min(shift.p * looks, 1.0))
    return corrected, n, test._replace(title=f"{test.title}, corrected for {looks} looks")


def _one_look(
    contrast: Contrast, code: str, scale: Callable[[Floats], Floats], alpha: float
) -> tuple[Shift, int, Test]:
    method = METHODS[code]
    sides, seeds = (contrast.baseline, contrast.candidate), contrast.crossed_seeds
    baseline, candidate = (scale(side.values) for side in sides)
    if len(seeds) not in (0, len(baseline), len(candidate)):
        # Rounds of one seed share its data, so a claim about other data can rest only on the seeds.
        means = [np.array([scale(side.values[side.seeds == seed]).mean() for seed in seeds]) for side in sides]
        test = Test(code, f"{method.paired_name} on seed means", "seeds")
        return method.paired(means[1] - means[0], alpha), len(seeds), test
    if contrast.paired:
        return method.paired(candidate - baseline, alpha), len(baseline), Test(code, method.paired_name, "rounds")
    return (
        method.unpaired(baseline, candidate, alpha),
        min(len(baseline), len(candidate)),
        Test(code, method.unpaired_name, _counted(contrast)),
    )


def _on_logs(contrast: Contrast, method: str) -> Estimate:
    return Estimate.from_logs(*_shift(contrast, method, np.log))


def _on_differences(contrast: Contrast, method: str) -> Estimate:
    """Zeros have no logarithm, so the difference is tested, and shown against the baseline's mean."""
    mean = contrast.baseline.values.mean()
    shift, n, test = _shift(contrast, method, np.asarray)
    ratio, low, high = (max(1 + end / mean, 0) if mean and not math.isnan(end) else math.nan for end in shift[:3])
    found = Estimate(ratio, low, high, shift.p, n=n, test=test._replace(title=f"{test.title}, of differences"))
    found.sign = (shift.low > 0) - (shift.high < 0)
    # No leak is a true zero, and not a value too small for the clock.
    if contrast.unit not in units.COUNTS and contrast.metric != "retained_bytes":
        found.warnings.append(says.zero_values())
    return found
