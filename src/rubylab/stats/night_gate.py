"""What keeps the latest nights from being evidence that nothing has got much worse."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from rubylab.notes import Note
from rubylab.notes import gates as says
from rubylab.stats import change_points, intervals
from rubylab.stats.groups import Floats
from rubylab.stats.night_series import Series
from rubylab.thresholds import gate_limit

# The latest nights are held against up to this many times as many before them.
EARLIER_FACTOR = 4
# Of normal noise from its middle, in standard deviations.
_MEDIAN_DISTANCE = 0.6745


def stopped(series: Series, last_place: int) -> Iterator[Note]:
    """A benchmark may have a rhythm of its own, as when each has its own file."""
    places = series.nights["place"].to_numpy()
    rhythm = float(np.median(np.diff(places))) if len(places) > 1 else 1
    if last_place - places[-1] >= rhythm:
        yield says.stopped_reporting(benchmark=series.name, last=str(series.nights["night"].iloc[-1]))


def too_noisy(
    series: Series, levels: change_points.Levels, margin: float, latest: int, usual_noise: float
) -> Iterator[Note]:
    """`usual_noise` is that of the other benchmarks, for one that has too few nights to show its own."""
    sign = 1 if series.better == "lower" else -1
    # What the steps and slopes leave unexplained, with worse upwards.
    rest = sign * (series.nights["log"].to_numpy() - levels.level)
    worst = max(_latest_level(rest, latest, usual_noise), _latest_mishap(rest, levels.unsettled))
    if worst > math.log(gate_limit(margin)):
        yield says.not_ruled_out(benchmark=series.name, metric=series.metric, factor=math.exp(min(worst, 700)))


def _latest_level(rest: Floats, latest: int, usual_noise: float) -> float:
    """The most by which the latest nights may lie above those before."""
    if len(rest) < 2:
        return 0.0 if usual_noise > 0 else math.inf
    if len(rest) >= change_points.MIN_NIGHTS:
        # Mishaps say nothing of the level, and one at the end is judged by itself.
        distances = np.abs(rest - np.median(rest))
        rest = rest[distances <= change_points.OUTLIER_Z * np.median(distances) / _MEDIAN_DISTANCE]
    count = max(min(latest, len(rest) // 2), 1)
    recent, earlier = rest[-count:], rest[-count * (EARLIER_FACTOR + 1) : -count]
    df = len(recent) + len(earlier) - 2
    if df < change_points.MIN_NIGHTS - 2 and usual_noise > 0:
        noise, df = usual_noise, change_points.MIN_NIGHTS
    elif df:
        noise = math.sqrt((recent.var() * len(recent) + earlier.var() * len(earlier)) / df)
    else:
        return math.inf
    error = max(noise, 1e-9) * math.sqrt(1 / len(recent) + 1 / len(earlier))
    return float(intervals.student(float(recent.mean() - earlier.mean()), error, df).high)


def _latest_mishap(rest: Floats, nights: int) -> float:
    """How far the last odd nights lie off, unless this machine has had such nights before, and recovered."""
    if not nights:
        return 0.0
    size = float(rest[-nights:].mean())
    earlier = pd.Series(rest[:-nights]).rolling(nights).min()
    return 0.0 if (earlier > size / 2).any() else size
