"""Where a series of log values slides steadily, so that no single night is to blame.

The series is cut into the flat and sloping pieces that fit it best, where each piece and each slope has a price. Two
steps thus stay steps, and a slope is not cut into stairs.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from rubylab.stats import intervals
from rubylab.stats.groups import Floats

MIN_NIGHTS = 6
# A longer slope is found as several, which are then joined. This keeps the cost in step with the number of nights.
_MAX_PIECE = 400
_PRICE_OF_PIECE, _PRICE_OF_SLOPE = 3.0, 1.0
# A machine's moods move its level by a few times the noise of one night.
_MIN_NOISES = 6.0
# A flat piece takes in the first nights of a slope, which then seems to begin with a jump. That belongs to the slope if
# it is under this many noises, or nights of the slope.
_EDGE = 6.0


class Creep(NamedTuple):
    """It begins after the night at `first`, and has come to its total by the night at `last`."""

    first: int
    last: int
    shift: intervals.Shift

    def course(self, nights: int) -> Floats:
        return np.asarray(self.shift[0] * np.clip((np.arange(nights) - self.first) / (self.last - self.first), 0, 1))


class _Piece(NamedTuple):
    start: int
    stop: int
    # The fitted values on its first and last night.
    opening: float
    closing: float

    @property
    def rise(self) -> float:
        return self.closing - self.opening


def find(values: Floats, noise: float, smallest: float, alpha: float) -> list[Creep]:
    """Each is sure at the level `alpha`, and surely larger than the `smallest` change that matters."""
    pieces = _pieces(values, noise)
    fitted = np.concatenate([np.linspace(each.opening, each.closing, each.stop - each.start) for each in pieces])
    df = max(len(values) - len(pieces) - sum(bool(each.rise) for each in pieces), 1)
    scatter = max(math.sqrt(((values - fitted) ** 2).sum() / df), noise)
    found = []
    for first, last, total in _slopes(pieces, scatter):
        error = scatter * math.sqrt(12 / (last - first + 1))
        is_sure = abs(total) > max(special.stdtrit(df, 1 - alpha / 2) * error, _MIN_NOISES * scatter)
        if is_sure and abs(total) - 2 * error > smallest:
            found.append(Creep(first, last, intervals.student(total, error, df)))
    return found


def _slopes(pieces: list[_Piece], scatter: float) -> list[tuple[int, int, float]]:
    """The first and last night of each, and its total. Neighbours that go the same way are one."""
    found: list[tuple[int, int, float]] = []
    for at, piece in enumerate(pieces):
        if not piece.rise:
            continue
        slope = piece.rise / (piece.stop - piece.start - 1)
        limit = _EDGE * max(scatter, abs(slope))
        first, last, total = piece.start, piece.stop - 1, piece.rise
        earlier = pieces[at - 1] if at else None
        if earlier and abs(jump := piece.opening - earlier.closing) < limit:
            first = first - 1 if earlier.rise else max(first - max(round(jump / slope), 1), earlier.start)
            total += jump
        later = pieces[at + 1] if at + 1 < len(pieces) else None
        if later and not later.rise and abs(jump := later.opening - piece.closing) < limit:
            last, total = min(last + max(round(jump / slope), 0), later.stop - 1), total + jump
        if found and found[-1][1] >= first and found[-1][2] * total > 0:
            first, _, so_far = found.pop()
            total += so_far
        found.append((first, last, total))
    return found


def _pieces(values: Floats, noise: float) -> list[_Piece]:
    """Optimal partitioning (Jackson and others, 2005), with sums from which any piece's misfit follows at once."""
    count, scaled = len(values), (values - values.mean()) / noise
    sums, squares, moments = (np.append(0, np.cumsum(each)) for each in (scaled, scaled**2, scaled * np.arange(count)))
    price = math.log(count)
    best, starts, slopes = np.zeros(count + 1), np.zeros(count + 1, dtype=int), np.zeros(count + 1)
    for stop in range(1, count + 1):
        start = np.arange(max(stop - _MAX_PIECE, 0), stop)
        size, total = stop - start, sums[stop] - sums[start]
        lean = moments[stop] - moments[start] - total * (start + stop - 1) / 2
        slope = lean / np.maximum((size**3 - size) / 12, 1)
        gain = np.where(size >= MIN_NIGHTS, slope * lean - _PRICE_OF_SLOPE * price, 0)
        cost = best[start] + squares[stop] - squares[start] - total**2 / size - np.maximum(gain, 0)
        at = int(cost.argmin())
        best[stop], starts[stop] = cost[at] + _PRICE_OF_PIECE * price, start[at]
        slopes[stop] = slope[at] * noise if gain[at] > 0 else 0
    found: list[_Piece] = []
    stop = count
    while stop:
        begin = int(starts[stop])
        middle, half = float(values[begin:stop].mean()), float(slopes[stop]) * (stop - begin - 1) / 2
        found.insert(0, _Piece(begin, stop, middle - half, middle + half))
        stop = begin
    return found
