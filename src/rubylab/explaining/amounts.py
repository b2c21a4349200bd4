"""A difference between two variants with its uncertainty, from a few independent processes of each."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from rubylab import units
from rubylab.stats.groups import Floats

# Many functions and lines are looked at, so a difference must be this many standard errors of sampling.
MIN_SAMPLING_ERRORS = 4
# A share moves between processes by about this part of itself. That counts as much as so many more processes would.
USUAL_SCATTER, BORROWED_DF = 0.1, 4
# The machine's own speed moves all times by about this share, which no ratio shows.
DRIFT = 0.03


class Part(NamedTuple):
    """What one variant spends somewhere: its share in each process, of so many seconds."""

    shares: Floats
    seconds: float
    # The samples of all those processes. Infinite for a share that was timed.
    samples: float = math.inf

    @property
    def value(self) -> float:
        return float(self.shares.mean()) * self.seconds

    @property
    def sampling_error(self) -> float:
        """A standard error."""
        share = float(self.shares.mean())
        return self.seconds * math.sqrt((max(share * (1 - share), 0) + 1 / self.samples) / self.samples)

    @property
    def error(self) -> float:
        """Half of a 95% interval.

        The scatter of a few processes is itself a guess, so it is mixed with what sampling and a usual process give.
        """
        count, share = len(self.shares), float(self.shares.mean())
        if count < 2:
            return math.inf
        usual = count * self.sampling_error**2 + (USUAL_SCATTER * min(share, 1 - share) * self.seconds) ** 2
        own = float(self.shares.var(ddof=1)) * self.seconds**2
        df = count - 1 + BORROWED_DF
        variance = ((count - 1) * own + BORROWED_DF * usual) / df
        return float(special.stdtrit(df, 0.975)) * math.sqrt(variance / count)


class Amount(NamedTuple):
    """`error` is half of its 95% interval."""

    value: float
    error: float
    is_sure: bool

    @classmethod
    def between(cls, more: Part, less: Part, ratio_error: float) -> "Amount":
        """`ratio_error` is the share by which the ratio of the two variants' times may be off."""
        value = more.value - less.value
        error = math.hypot(more.error, less.error, ratio_error * more.value, DRIFT * value)
        beyond_sampling = value > MIN_SAMPLING_ERRORS * math.hypot(more.sampling_error, less.sampling_error)
        in_every_process = np.min(more.shares) * more.seconds > np.max(less.shares) * less.seconds
        return cls(value, error, bool(value > error and beyond_sampling and in_every_process))

    def __str__(self) -> str:
        """Such as "75 ± 8 ns"."""
        divisor, unit = units.scale_for(self.value, "s")
        value, error = self.value / divisor, self.error / divisor
        decimals = _decimals(error)
        return f"{_rounded(value, decimals)} \N{PLUS-MINUS SIGN} {_rounded(error, decimals)} {unit}"


def roughly(seconds: float, error: float) -> str:
    """With no digit that lies under its error, but with one at least."""
    if not seconds or not error > 0:
        return units.quantity(seconds, "s") if seconds else "0"
    divisor, unit = units.scale_for(seconds, "s")
    first_digit = -math.floor(math.log10(abs(seconds) / divisor))
    decimals = max(_decimals(error / divisor), first_digit) if math.isfinite(error) else first_digit
    return f"{_rounded(seconds / divisor, min(decimals, first_digit + 2))} {unit}"


def _decimals(error: float) -> int:
    """Those that leave the error one digit, or two if it begins with a 1 or a 2."""
    return -math.floor(math.log10(max(error, 1e-3) / 2.95))


def _rounded(value: float, decimals: int) -> str:
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"
