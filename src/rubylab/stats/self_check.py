"""A run's check of itself: would older processes, longer slices or a quieter machine have given another ratio?

Each run's time comes with factors for parts of that run. The machine moves both sides' factors alike, so only the
difference between the sides says something about the ratio.
"""

import math

import numpy as np

from rubylab import notes, schema
from rubylab.notes import judging as says
from rubylab.stats import intervals
from rubylab.stats.contrasts import Contrast
from rubylab.stats.estimate import Estimate
from rubylab.stats.groups import Floats

# Four checks run on every comparison, so each must be surer than a verdict.
ALPHA = 0.005
# Few rounds have both quick and slow moments, and with the level above most real shifts would be missed.
MACHINE_ALPHA = 0.02
# A smaller shift of the log ratio is not worth a headline, however sure it is.
MIN_SHIFT = 0.02
# The later half and the long slices lie only part of the way toward a process that runs alone for ever.
EXTRAPOLATION = 1.5
MIN_ROUNDS = 3
MIN_SHARE_FROM_AGEING = 0.5


def allow_for_doubts(contrast: Contrast, found: Estimate) -> None:
    """Widens the interval to cover each ratio that a check points to, and adds the notes that say so."""
    if not (contrast.paired and contrast.positive and found.low > 0):
        return
    threshold = max(MIN_SHIFT, math.log(found.high / found.low) / 2)
    late, long = (_differences(contrast, name) for name in ("late_factor", "long_factor"))
    shifts = [0.0]
    if _is_real(late, threshold):
        found.warnings.append(says.changes_with_age(ratio=found.ratio, late_ratio=found.ratio * math.exp(late.mean())))
        shifts.append(EXTRAPOLATION * late.mean())
    elif len(late) and _is_unsteady(contrast):
        shifts.append(EXTRAPOLATION * late.mean())
    if _is_real(long, threshold):
        long_ratio = found.ratio * math.exp(long.mean())
        found.warnings.append(says.depends_on_slice_length(ratio=found.ratio, long_ratio=long_ratio))
        shifts.append(EXTRAPOLATION * long.mean())
    if old_ratio := _dissenting_witness(contrast, threshold):
        found.warnings.append(says.witness_disagrees(ratio=found.ratio, old_ratio=old_ratio))
        shifts.append(math.log(old_ratio / found.ratio))
    if by_moment := _shifts_with_machine(contrast, found.ratio, threshold):
        quick_ratio, slow_ratio = (found.ratio * math.exp(shift) for shift in by_moment)
        found.warnings.append(says.depends_on_machine(quick_ratio=quick_ratio, slow_ratio=slow_ratio))
        shifts += by_moment
    if any(shifts):
        widen(found, min(shifts), max(shifts))


def _is_unsteady(contrast: Contrast) -> bool:
    return notes.has([*contrast.baseline.warnings, *contrast.candidate.warnings], "no_steady_state")


def _log_factors(contrast: Contrast, name: str) -> Floats:
    """For each round, how far that part's log ratio lies from the round's own. NaN where the round has no such part."""
    if name not in contrast.baseline.factors:
        return np.full(len(contrast.baseline.values), np.nan)
    return np.log(contrast.candidate.factors[name] / contrast.baseline.factors[name])


def _differences(contrast: Contrast, name: str) -> Floats:
    differences = _log_factors(contrast, name)
    return differences[np.isfinite(differences)]


def _is_real(differences: Floats, threshold: float) -> bool:
    if len(differences) < MIN_ROUNDS or abs(differences.mean()) <= threshold:
        return False
    return intervals.paired_t(differences).p < ALPHA


def _dissenting_witness(contrast: Contrast, threshold: float) -> float | None:
    """The ratio in the witness's old age, if it is no likely value for an ordinary round and age made it so."""
    ageing = _log_factors(contrast, "old_factor")
    is_witness = np.isfinite(ageing)
    others = contrast.log_ratios[~is_witness]
    if not is_witness.any() or len(others) < MIN_ROUNDS:
        return None
    old = float((contrast.log_ratios + _log_factors(contrast, "late_factor"))[is_witness].mean())
    gap = old - float(others.mean())
    # A process that was odd from its start is only an unlucky one, which the interval already allows for.
    if not abs(gap) > threshold or ageing[is_witness].mean() / gap < MIN_SHARE_FROM_AGEING:
        return None
    noise = float(others.std(ddof=1)) * math.sqrt(1 / is_witness.sum() + 1 / len(others))
    return math.exp(old) if intervals.student(gap, noise, len(others) - 1).p < ALPHA else None


def _shifts_with_machine(contrast: Contrast, ratio: float, threshold: float) -> list[float]:
    """How far the log ratio lay from the whole run's while the machine was quick and slow, if that really moved it."""
    quick, slow = (contrast.log_ratios + _log_factors(contrast, name) - math.log(ratio) for name in schema.MOMENTS)
    # A round may have had only one kind of moment, so the two are not paired.
    quick, slow = quick[np.isfinite(quick)], slow[np.isfinite(slow)]
    if min(len(quick), len(slow)) < MIN_ROUNDS:
        return []
    shifts = [float(quick.mean()), float(slow.mean())]
    return shifts if max(map(abs, shifts)) > threshold and intervals.welch(quick, slow).p < MACHINE_ALPHA else []


def widen(found: Estimate, down: float, up: float) -> None:
    width = math.log(found.high / found.low)
    found.widened = True
    found.low *= math.exp(down)
    found.high *= math.exp(up)
    found.sign = (found.low > 1) - (found.high < 1)
    # So that a geometric mean over this comparison is wider too.
    found.se = found.se * (width + up - down) / width if width else (up - down) / 2
