"""The noise inside a round's processes, which no interval may be narrower than.

A few rounds can agree by luck. The quarters of each round show how closely they could have been expected to.
"""

import math

import numpy as np

from rubylab import schema
from rubylab.stats.contrasts import Contrast
from rubylab.stats.intervals import Shift, student


def allow_for(contrast: Contrast, shift: Shift, alpha: float) -> Shift:
    """`shift` is that of the log ratio."""
    if not contrast.paired or schema.QUARTERS[0] not in contrast.baseline.factors:
        return shift
    baseline, candidate = contrast.baseline.factors, contrast.candidate.factors
    quarters = np.log([candidate[name] / baseline[name] for name in schema.QUARTERS])
    quarters = quarters[:, np.isfinite(quarters).all(axis=0)]
    parts, rounds_with_parts = quarters.shape
    if not rounds_with_parts:
        return shift
    variance_of_a_round = float(quarters.var(axis=0, ddof=1).mean()) / parts
    error = math.sqrt(variance_of_a_round / len(contrast.baseline.values))
    least = student(shift.estimate, error, (parts - 1) * rounds_with_parts, alpha)
    return least if least.high - least.low > shift.high - shift.low else shift
