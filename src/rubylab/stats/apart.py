"""Sides that were measured at different times. All the runs of one result share the machine's speed of that minute."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from rubylab import notes, units
from rubylab.notes import judging as says
from rubylab.stats import self_check
from rubylab.stats.contrasts import Contrast
from rubylab.stats.estimate import Estimate
from rubylab.stats.groups import Side
from rubylab.thresholds import MACHINE_FACTOR

# With so many results on each side, their spread says how far the machine moves. Fewer leave Student's t too wide.
MIN_RESULTS = 3


def as_replicates(contrast: Contrast) -> Contrast:
    """Where there are enough results, each becomes one value."""
    sides = contrast.baseline, contrast.candidate
    if not _rests_on_the_machine(contrast) or min(len(set(side.sources)) for side in sides) < MIN_RESULTS:
        return contrast
    return replace(contrast, baseline=_by_result(contrast.baseline), candidate=_by_result(contrast.candidate))


def allow_for_machine(contrast: Contrast, found: Estimate) -> None:
    """Too few results cannot show how far the machine has moved, so the interval covers as much as it is known to."""
    is_known = found.test.replicates == "results" or found.test.code == "exact"
    if _rests_on_the_machine(contrast) and found.low > 0 and not is_known:
        shift = math.log(MACHINE_FACTOR)
        self_check.widen(found, down=-shift, up=shift)
        found.warnings.append(says.too_few_results(factor=MACHINE_FACTOR, needed=MIN_RESULTS))


def _rests_on_the_machine(contrast: Contrast) -> bool:
    own = [*contrast.warnings, *contrast.baseline.warnings, *contrast.candidate.warnings]
    is_apart = not contrast.paired and notes.has(own, "not_interleaved")
    return is_apart and contrast.positive and units.follows_speed(contrast.unit)


def _by_result(side: Side) -> Side:
    result, _ = pd.factorize(side.sources)
    means = np.exp(np.bincount(result, weights=np.log(side.values)) / np.bincount(result))
    first_rows = np.unique(result, return_index=True)[1]
    # A result's mean is over all its seeds.
    return replace(side.take(first_rows), values=means, seeds=np.full(len(means), "", dtype=object), merged="results")
