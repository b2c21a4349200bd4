"""Where a series of log values moves to another level for good. ruptures proposes places, and each is tested."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from rubylab.stats import creep, intervals
from rubylab.stats.groups import Floats

MIN_NIGHTS = 6
# The chance of any false step in all series together.
ALPHA = 0.01
# A night that lies this many standard deviations from its neighbours is a mishap, unless it lasts.
OUTLIER_Z = 4.0
_PENALTY_IN_LOGS = 3.0
_NEAR_NIGHTS = 15
_MAX_BLOCK, _MIN_BLOCKS = 20, 12
# The 75th percentile and the median of the absolute difference of two standard normal values.
_UPPER_QUARTILE, _MEDIAN = 1.627, 0.954


class Cut(NamedTuple):
    """A step before the night at `place`. It is `gradual` if a short slope fits the nights round it better."""

    place: int
    shift: intervals.Shift
    gradual: bool


class Levels(NamedTuple):
    cuts: list[Cut]
    # For each night.
    level: Floats
    # The standard deviation of one night about its level.
    noise: float
    # How many of the latest nights lie off the last level, too few to be called a step.
    unsettled: int
    creeps: list[creep.Creep]


def find(logs: Floats, margin: float, *, least_nights: int, series: int) -> Levels:
    """A level lasts at least `least_nights`. `series` is how many such searches share the chance of a false step."""
    smallest = math.log1p(margin)
    alpha = ALPHA / (len(logs) * series)
    creeps = _creeps(logs, smallest, alpha)
    slope = sum((each.course(len(logs)) for each in creeps), np.zeros(len(logs)))
    logs = logs - slope
    noise = _noise(np.diff(logs), smallest)
    is_outlier, cleaned = _without_outliers(logs, noise)
    lasting = max(least_nights, _longest_mishap(float(is_outlier.mean()), len(logs) * series))
    places = _without_short_levels(cleaned, _proposals(cleaned, noise), lasting, least_nights)
    cuts = _tested(cleaned, places, smallest, alpha)
    level = _levels(cleaned, [cut.place for cut in cuts])
    is_off = np.abs(logs - level) > max(OUTLIER_Z * noise, smallest)
    steps = [cut for cut in cuts if not cut.gradual]
    creeps += _of_stairs(cuts, len(logs))
    return Levels(steps, level + slope, noise, unsettled=int(np.argmin(is_off[::-1])), creeps=creeps)


def _of_stairs(cuts: list[Cut], nights: int) -> list[creep.Creep]:
    """A slope that is too short or too faint to be found as one has been cut into stairs."""
    found = []
    for (is_gradual, _), group in itertools.groupby(cuts, lambda cut: (cut.gradual, cut.shift[0] > 0)):
        stairs = list(group)
        if is_gradual:
            error = math.hypot(stairs[0].shift.se, stairs[-1].shift.se) if stairs[1:] else stairs[0].shift.se
            total = intervals.student(sum(cut.shift[0] for cut in stairs), error, stairs[0].shift.df)
            found.append(creep.Creep(max(stairs[0].place - 2, 0), min(stairs[-1].place + 1, nights - 1), total))
    return found


def _noise(differences: Floats, smallest: float) -> float:
    return max(float(np.quantile(np.abs(differences), 0.75)) / _UPPER_QUARTILE, smallest / 20, 1e-9)


def _without_outliers(logs: Floats, noise: float) -> tuple[NDArray[np.bool_], Floats]:
    from scipy import ndimage  # noqa: PLC0415 -- slow to import, and no verdict needs it

    usual = ndimage.median_filter(logs, size=5, mode="mirror")
    is_outlier = np.abs(logs - usual) > OUTLIER_Z * noise
    return is_outlier, np.where(is_outlier, usual, logs)


def _creeps(logs: Floats, smallest: float, alpha: float) -> list[creep.Creep]:
    """The usual difference between two nights is taken off first, or a slope would count as noise."""
    differences = np.diff(logs)
    usual = float(np.median(differences))
    noise = _noise(differences - usual, smallest)
    trend = usual * np.arange(len(logs))
    return creep.find(_without_outliers(logs - trend, noise)[1] + trend, noise, smallest, alpha)


def _proposals(values: Floats, noise: float) -> list[int]:
    import ruptures  # noqa: PLC0415 -- slow to import, and no verdict needs it

    scaled = ((values - values.mean()) / noise).reshape(-1, 1)
    search = ruptures.KernelCPD(kernel="linear", min_size=2).fit(scaled)
    return [int(place) for place in search.predict(pen=_PENALTY_IN_LOGS * math.log(len(values)))[:-1]]


def _longest_mishap(share: float, nights: int) -> int:
    """Where this share of the nights are outliers, a run of this many is too unlikely to be chance."""
    return math.ceil(math.log(ALPHA / nights) / math.log(share)) if share and nights > 100 else 0


def _without_short_levels(values: Floats, places: list[int], lasting: int, at_the_end: int) -> list[int]:
    """Such nights take their neighbour's level in `values`, so that they bend no other."""
    while places:
        edges = [0, *places, len(values)]
        needed = [lasting] * len(places) + [at_the_end]
        short = [at for at, size in enumerate(np.diff(edges)) if size < needed[at]]
        if not short:
            break
        at = min(short, key=lambda at: edges[at + 1] - edges[at])
        medians = [float(np.median(part)) for part in np.split(values, places)]
        neighbours = [each for each in (at - 1, at + 1) if 0 <= each < len(medians)]
        nearest = min(neighbours, key=lambda each: abs(medians[each] - medians[at]))
        values[edges[at] : edges[at + 1]] = medians[nearest]
        del places[min(at, nearest)]
    return places


def _levels(values: Floats, places: list[int]) -> Floats:
    return np.concatenate([np.full(len(part), part.mean()) for part in np.split(values, places)])


def _wander(values: Floats) -> float:
    """A machine has good and bad weeks. This is the noise of one night that would move means of blocks as much."""
    size = min(len(values) // _MIN_BLOCKS, _MAX_BLOCK)
    if size < 2:
        return 0.0
    means = np.convolve(values, np.ones(size) / size, mode="valid")
    return float(np.median(np.abs(means[size:] - means[:-size]))) / _MEDIAN * math.sqrt(size)


def _tested(values: Floats, places: list[int], smallest: float, alpha: float) -> list[Cut]:
    """Drops the weakest cut until each that is left is sure, and surely larger than the margin."""
    wander = _wander(values)
    while places:
        parts = np.split(values, places)
        df = len(values) - len(parts)
        scatter = max(math.sqrt(((values - _levels(values, places)) ** 2).sum() / df), wander, 1e-12)
        sizes = np.diff([part.mean() for part in parts])
        errors = scatter * np.sqrt([1 / len(one) + 1 / len(other) for one, other in itertools.pairwise(parts)])
        matters = np.abs(sizes) - special.stdtrit(df, 1 - intervals.ALPHA / 2) * errors > smallest
        strength = np.abs(sizes) / errors * matters
        if strength.min() > special.stdtrit(df, 1 - alpha / 2):
            shifts = [intervals.student(size, error, df) for size, error in zip(sizes, errors, strict=True)]
            return list(map(Cut, places, shifts, _gradual(parts, sizes)))
        del places[int(strength.argmin())]
    return []


def _gradual(parts: list[Floats], sizes: Floats) -> list[bool]:
    """A slope is cut into stairs, the first and last of which have flat nights on one side and so look like steps."""
    sloped = list(map(_fits_a_slope, parts, parts[1:]))

    def leans_on(at: int, other: int) -> bool:
        is_near = 0 <= other < len(sloped) and len(parts[max(at, other)]) <= _NEAR_NIGHTS
        return is_near and sloped[other] and bool(sizes[at] * sizes[other] > 0)

    return [sloped[at] or leans_on(at, at - 1) or leans_on(at, at + 1) for at in range(len(sloped))]


def _fits_a_slope(before: Floats, after: Floats) -> bool:
    both = np.concatenate([before, after])
    nights = np.arange(len(both))
    about_slope = both - np.polyval(np.polyfit(nights, both, 1), nights)
    return bool((about_slope**2).sum() < before.var() * len(before) + after.var() * len(after))
