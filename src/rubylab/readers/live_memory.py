"""Tells a leak from a cache, by the course of one process's live memory. docs/memory.md gives the rules in words."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Shape = Literal["leak", "level", "unclear"]

# The later calls begin at this share of them all. That is a little under half, since a Hash that is still being
# filled grows only once each time that its entries double.
LATER = 0.45
# The last calls begin here. Their rate of growth is held against that of the later calls before them.
LAST = 0.75
# Readings before this share may hold what the first calls needed for a while.
SETTLED = 1 / 32
# The VM makes a few objects of its own now and then. Fewer new ones than this count only if most calls add one.
MIN_NEW_BLOCKS = 16
# So many new ones need explaining, even if the bytes show nothing.
MIN_HIDDEN_BLOCKS = 256
# Fewer gaps between readings would all rise by chance.
MIN_GAPS = 4
# A leak keeps between these multiples of its rate. Under the last share of it, the growth has stopped.
MIN_RATE_KEPT, MAX_RATE_KEPT, STOPPED = 0.8, 3.0, 0.05
# A growing container gains so many bytes or more in the later calls, and between these shares of that in each of the
# two stretches before them.
MIN_CONTAINER_GAIN, EARLIER_SHARES = 4096, ((0.15, 1.25), (0.02, 0.6))
STEPS_OF_LEAK = 1 + len(EARLIER_SHARES)
# It needs no new blocks. Those that a JIT or a late `require` adds are taken off its gain at this size.
BYTES_OF_STRAY_BLOCK = 256
# A database's cache gains a block of this size at a time, or a smaller one, whereas a container gains none.
BYTES_OF_CACHE_PAGE = 8192
# Growth that most calls have no part in is put down to the VM's caches while it is under the first number of bytes.
# Up to the second it may be a library's cache, such as the pages that SQLite keeps.
MIN_UNCLEAR_GAIN, MIN_RARE_LEAK = 16_384, 500_000
# New ground counts if it is this many times the largest fall between two readings.
MIN_GAIN_PER_FALL = 2
# A few new blocks beside one large step, such as a new thread's stack, make less of the gain than this.
MIN_STEADY_SHARE = 0.1
# A gain with this share in one gap between readings is a single step, as when something is loaded late.
ONE_STEP = 0.9
# A process has levelled off once it holds this share of the most that it ever gains.
NEARLY_ALL = 0.95
# At least this share of the gaps between readings have no container growing in them.
GAPS_WITHOUT_STEP = 0.25
# The long run before a reading begins at this fraction of its calls.
LONG_RUN = 8
# The last reading before a container grows comes half a gap early, on average.
ROOM_AT_FULLEST = 2**0.125


class Course(NamedTuple):
    shape: Shape
    # Zero if it is level.
    bytes_per_call: float
    # How far that may be off, given how far the readings stray from a straight line.
    error: float
    calls: int
    # The most that it gained, and the calls by which it had nearly all of that.
    gain: float
    calls_to_level: int


class Curve:
    """`columns` are those of the result file: `calls` so far, live `bytes`, and the objects and `blocks` in them."""

    def __init__(self, columns: Mapping[str, Sequence[int]]) -> None:
        counts = np.array([columns[name] for name in ("calls", "bytes", "blocks")], dtype=np.int64)
        self.calls, sizes, self._blocks = counts.astype(float)
        self.gains: Floats = sizes - sizes[0]
        self._later = self._reading_before(LATER)

    def course(self) -> Course:
        shape = self._shape()
        if shape == "level" and self._could_hide_a_leak():
            shape = "unclear"
        most = float(self.gains.max())
        level_from = self.calls[np.argmax(self.gains >= NEARLY_ALL * most)]
        size, error = (0.0, 0.0) if shape == "level" else self._size(is_steady=shape == "leak")
        return Course(shape, size, error, int(self.calls[-1]), most, int(level_from))

    def _reading_before(self, share: float) -> int:
        return int(np.searchsorted(self.calls, share * self.calls[-1], side="right")) - 1

    def _shape(self) -> Shape:
        later = self.gains[self._later :]
        new_ground = self._new_ground(self.gains)
        rate_kept = self._rate_kept()
        is_steady = rate_kept is not None and self._is_steady(rate_kept)
        later_calls = self.calls[-1] - self.calls[self._later]
        if not new_ground:
            # The rise and fall of a few large blocks can hide many small ones.
            hides_many = self._new_ground(self._blocks) >= min(MIN_HIDDEN_BLOCKS, later_calls / 2)
            return "unclear" if is_steady and hides_many else "level"
        if is_steady and (new_ground >= MIN_RARE_LEAK or self._new_blocks() >= later_calls / 2):
            steady_gain = self._usual_rate() * later_calls
            return "leak" if steady_gain >= MIN_STEADY_SHARE * new_ground else "unclear"
        is_one_step = np.diff(later).max() >= ONE_STEP * new_ground
        steps = self._steps(new_ground - BYTES_OF_STRAY_BLOCK * max(self._new_blocks(), 0))
        if rate_kept is None or is_one_step:
            # A server's threads also take memory in large steps, but each comes with new objects.
            others = np.ptp(self._blocks[self._later :])
            is_alone = others < MIN_NEW_BLOCKS and new_ground > BYTES_OF_CACHE_PAGE * self._new_blocks()
            return "leak" if steps >= STEPS_OF_LEAK and is_alone else "unclear" if steps > 1 else "level"
        # A busy server's objects can happen to fall while its bytes go on rising as they did before.
        has_stopped = rate_kept <= STOPPED and steps <= 1
        return "level" if has_stopped or new_ground < MIN_UNCLEAR_GAIN else "unclear"

    def _could_hide_a_leak(self) -> bool:
        """Whether the number of objects moves by as much as one from every second call would add."""
        later_calls = self.calls[-1] - self.calls[self._later]
        return bool(np.ptp(self._blocks[self._later :]) >= max(MIN_NEW_BLOCKS, later_calls / 2))

    def _new_ground(self, sizes: Floats) -> float:
        """A cache that is emptied when it is full rises and falls, and so does a busy server. That counts as zero."""
        settled = self._reading_before(SETTLED)
        gain = float(sizes[-1] - sizes[settled : self._later + 1].max())
        largest_fall = -np.diff(sizes[settled:]).min()
        return gain if gain > max(0, np.ptp(sizes[self._later :]) / 2, MIN_GAIN_PER_FALL * largest_fall) else 0.0

    def _rate_kept(self) -> float | None:
        """Of new objects and blocks, since bytes come in steps where a container grows. None if there are too few."""
        ends = [self._later, self._reading_before(LAST), -1]
        blocks, calls = np.diff(self._blocks[ends]), np.diff(self.calls[ends])
        if blocks.sum() < min(MIN_NEW_BLOCKS, calls.sum() / 2) or not calls.all():
            return None
        before, last = blocks / calls
        return float(last / before) if before > 0 else math.inf

    def _is_steady(self, rate_kept: float) -> bool:
        added = np.diff(self._blocks[self._later :])
        keeps_rising = len(added) >= MIN_GAPS and added.min() >= 0 and np.mean(added > 0) > 1 / 2
        return bool(keeps_rising and max(MIN_RATE_KEPT - self._chance(), STOPPED) < rate_kept <= MAX_RATE_KEPT)

    def _chance(self) -> float:
        """How far the rate may move if only some calls leak."""
        return 4 / math.sqrt(self._new_blocks())

    def _new_blocks(self) -> float:
        return float(self._blocks[-1] - self._blocks[self._later])

    def _steps(self, gain: float) -> int:
        """Going back from the end, how many stretches in a row have grown, each `LATER` times as long as the last."""
        if gain < MIN_CONTAINER_GAIN:
            return 0
        end = self._later
        for stretch, (least, most) in enumerate(EARLIER_SHARES, 1):
            # From the reading at which the next one began, so that each is long enough however far apart they are.
            start = self._reading_before(LATER * self.calls[end] / self.calls[-1])
            if not least <= (self.gains[end] - self.gains[start]) / gain <= most:
                return stretch
            end = start
        return STEPS_OF_LEAK

    def _size(self, *, is_steady: bool) -> tuple[float, float]:
        """The bytes for each of the later calls, and their error."""
        calls, gains = self.calls[self._later :], self.gains[self._later :]
        line = np.polynomial.Polynomial.fit(calls, gains, 1)
        straight = float(line.deriv()(0))
        size = self._slope() if is_steady else max(straight, 0.0)
        return size, abs(size - straight) + float(np.ptp(gains - line(calls)) / np.ptp(calls))

    def _usual_rate(self) -> float:
        rates = np.diff(self.gains[self._later :]) / np.diff(self.calls[self._later :])
        return max(float(np.quantile(rates, GAPS_WITHOUT_STEP)), 0.0)

    def _slope(self) -> float:
        """The usual rate between two readings, and that of containers, which grow in steps."""
        calls, gains = self.calls[self._later :], self.gains[self._later :]
        usual = self._usual_rate()
        in_steps = float((gains[-1] - gains[0]) / (calls[-1] - calls[0])) - usual
        # A container has room to spare, except just before it grows. That is where the long-run rate is lowest.
        starts = calls / LONG_RUN
        lowest = float(np.min((gains - np.interp(starts, self.calls, self.gains)) / (calls - starts)))
        # The long run may hold a cache that has filled since, so it counts only as far as the later calls bear it out.
        of_containers = min((lowest - usual) / ROOM_AT_FULLEST, 2 * in_steps)
        return usual + max(of_containers, 0.0) or in_steps
