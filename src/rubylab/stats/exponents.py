"""The exponent with which a curve grows at its large end. docs/sizes.md has the method."""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from rubylab.stats import jumps
from rubylab.stats.groups import Floats
from rubylab.stats.intervals import ALPHA
from rubylab.stats.sizes import Curve

# The large end is the sizes within this factor of the largest, and at least two that are this far apart.
LARGE_END, MIN_WIDTH = 10.0, 1.9
# Where the largest value is under this many fixed costs, a cache that overflows looks like the start of any power.
MIN_FIXED_COSTS = 2.0
# Less of a rise than this, over all sizes, is a constant.
MAX_RISE_OF_A_CONSTANT = 1.25
# Over this exponent, a cost for each item is allowed for too, given so many sizes and a leading term of this share.
MIN_STEEP, MIN_SIZES_FOR_ITEMS, MIN_LEADING_SHARE = 1.5, 5, 0.75
# That fit must also lie this close to the sizes' values. Caches that overflow bend a curve in another way.
MAX_MISFIT = 0.08
_POWERS = np.arange(0.05, 6, 0.01)
# The fixed cost is held under this share of the smallest value from which it is taken.
_MAX_FIXED_SHARE = 0.9

# From the logarithms of sizes and values, what is to be taken off all the values or off each.
LesserCosts = Callable[[Floats, Floats], float | Floats]


class Exponent(NamedTuple):
    exponent: float = math.nan
    low: float = math.nan
    high: float = math.nan


def of(whole: Curve) -> Exponent:
    curve = _last_stretch(whole)
    sizes = np.log(curve.column("size"))
    if len(sizes) < 2:
        return Exponent()
    logs = _without_cliffs(curve)
    window = _large_end(sizes, has_replicates=bool(curve.column("df").all()))
    fixed = fixed_cost(sizes, logs)
    if logs[-1] >= math.log(MIN_FIXED_COSTS) + math.log(fixed or math.ulp(0)):
        is_steep = len(sizes) >= MIN_SIZES_FOR_ITEMS and _slope(sizes, logs, window, fixed)[0] > MIN_STEEP
        found = _with_interval(curve, sizes, logs, window, _with_items if is_steep else fixed_cost)
        # Two sizes cannot show a fixed cost, and any would make the exponent larger.
        return found._replace(high=math.inf) if len(sizes) == 2 and not _is_flat(logs) else found
    plain = _with_interval(curve, sizes, logs, window, lambda *_: 0.0)
    return plain if _is_flat(logs) else plain._replace(high=max(plain.high, _slope(sizes, logs, window, fixed)[0]))


def _last_stretch(curve: Curve) -> Curve:
    """What follows its last zero, or a cliff within its large end, if that is long enough for a slope of its own."""
    largest = curve.points[-1].size
    starts = [after.size for before, after in itertools.pairwise(curve.points) if before.value < 1 <= after.value]
    starts = starts if curve.metric == "allocations" else []
    starts += [cliff.after for cliff in jumps.of(curve) if cliff.after * LARGE_END > largest]
    stretches = [curve.from_size(start) for start in sorted(starts, reverse=True) if start * MIN_WIDTH <= largest]
    return next((each for each in stretches if len(each.points) > 2 or curve.metric == "allocations"), curve)


def _is_flat(logs: Floats) -> bool:
    return bool(logs[-1] - logs.min() < math.log(MAX_RISE_OF_A_CONSTANT))


def _without_cliffs(curve: Curve) -> Floats:
    """A cliff is a change of the cost for each item, and not of the law. So what lies before it is moved to meet it."""
    logs = np.log(curve.values)
    for cliff in jumps.of(curve):
        logs[curve.column("size") <= cliff.before] += math.log(cliff.ratio)
    return logs


def _large_end(sizes: Floats, *, has_replicates: bool) -> slice:
    """Without replicates, only a third size can say how good the fit is."""
    near = int(np.searchsorted(sizes, sizes[-1] - math.log(LARGE_END) - 1e-9))
    wide_enough = int(np.searchsorted(sizes, sizes[-1] - math.log(MIN_WIDTH), side="right")) - 1
    return slice(max(min(near, wide_enough, len(sizes) - (2 if has_replicates else 3)), 0), None)


def fixed_cost(sizes: Floats, logs: Floats) -> float:
    """The c of c + a * size ** k that has the least relative errors, from logarithms. For each k, the fit is linear."""
    if len(sizes) < 3:
        return 0.0
    ones = np.exp(logs[-1] - logs)
    powers = np.exp(np.outer(_POWERS, sizes - sizes[-1])) * ones
    # The normal equations, solved for all k at once.
    cc, ca, aa = ones @ ones, powers @ ones, np.einsum("ij,ij->i", powers, powers)
    c1, a1 = ones.sum(), powers.sum(axis=1)
    fixed = np.maximum((c1 * aa - a1 * ca) / np.maximum(cc * aa - ca**2, math.ulp(0)), 0)
    factor = (a1 - fixed * ca) / aa
    misfit = ((np.outer(fixed, ones) + factor[:, None] * powers - 1) ** 2).sum(axis=1)
    best = int(np.argmin(misfit))
    return float(fixed[best] * math.exp(logs[-1])) if factor[best] > 0 else 0.0


def _with_items(sizes: Floats, logs: Floats) -> float | Floats:
    """The c + b * size of c + b * size + a * size ** k at each size, where the last term is most of the largest value.

    Quadratic code also does something once for each item, which would hold its exponent down for a long way.
    """
    relative = np.exp(logs[-1] - logs)
    powers = _POWERS[_POWERS > MIN_STEEP]
    exponents = np.stack([np.zeros_like(powers), np.ones_like(powers), powers], axis=1)
    terms = np.exp(exponents[:, None, :] * (sizes - sizes[-1])[None, :, None]) * relative[None, :, None]
    # The normal equations, for all k at once. Columns of one length keep them well conditioned.
    lengths = np.linalg.norm(terms, axis=1)
    unit = terms / lengths[:, None, :]
    factors = np.linalg.solve(unit.mT @ unit, unit.sum(axis=1)[:, :, None])[:, :, 0] / lengths
    misfit = ((np.einsum("kij,kj->ki", terms, factors) - 1) ** 2).sum(axis=1)
    fixed, per_item, leading = factors[np.argmin(misfit)]
    # The fit has four parameters.
    fits = math.sqrt(misfit.min() / (len(sizes) - 4)) <= MAX_MISFIT
    if per_item <= 0 or leading < MIN_LEADING_SHARE or not fits:
        return fixed_cost(sizes, logs)
    lesser: Floats = math.exp(logs[-1]) * (max(fixed, 0) + per_item * np.exp(sizes - sizes[-1]))
    return lesser


def within(values: Floats, fixed: float) -> float:
    """As much of the fixed cost as can be taken from each of the values."""
    return min(fixed, _MAX_FIXED_SHARE * float(values.min()))


def _slope(sizes: Floats, logs: Floats, window: slice, lesser: float | Floats) -> tuple[float, Floats]:
    """With the residuals, as shares of the whole values."""
    values = np.exp(logs[window])
    if isinstance(lesser, np.ndarray):
        growing = values - np.minimum(lesser[window], _MAX_FIXED_SHARE * values)
    else:
        growing = values - within(values, lesser)
    # What is left of a value that is mostly fixed cost is mostly noise.
    weights = growing / values
    slope, level = np.polyfit(sizes[window], np.log(growing), 1, w=weights)
    return float(slope), (np.log(growing) - level - slope * sizes[window]) * weights


def _with_interval(curve: Curve, sizes: Floats, logs: Floats, window: slice, lesser: LesserCosts) -> Exponent:
    """Each value's error is carried through the whole fit. It is at least what the large end lacks of a line."""

    def fit(some_logs: Floats) -> tuple[float, Floats]:
        return _slope(sizes, some_logs, window, lesser(sizes, some_logs))

    exponent, residuals = fit(logs)
    spare = len(residuals) - 2
    misfit = math.sqrt(residuals @ residuals / spare) if spare else 0.0
    errors = np.fmax(curve.column("error"), misfit)
    df = spare + float(curve.column("df")[window].sum())
    if not df:
        return Exponent(exponent)
    moves = [(fit(logs + step)[0] - fit(logs - step)[0]) / 2 for step in np.diag(errors)]
    half = float(special.stdtrit(df, 1 - ALPHA / 2)) * math.hypot(*moves)
    return Exponent(exponent, exponent - half, exponent + half)
