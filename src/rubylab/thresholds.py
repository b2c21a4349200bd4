"""The verdicts' names and the margin, apart from the statistics so that the command can check them without SciPy."""

import math

from rubylab.errors import InputError

VERDICTS = ("improved", "regressed", "equivalent", "inconclusive", "invalid")


class _Unchosen(float):
    """The margin where the user gave none. A metric may then have its own."""


DEFAULT_MARGIN: float = _Unchosen(0.02)
# A count does not suffer from the machine's noise, and is asked for in order to see small changes.
OWN_MARGINS = {"instructions": 0.002}
# How far a shared machine's speed can move from one measurement to the next. docs/method.md has the evidence.
MACHINE_FACTOR = 1.9
# A gate passes only where it has ruled out a slowdown of this share, or of this many margins if that is more.
GATE_SHARE, GATE_MARGINS = 0.10, 5


def gate_limit(margin: float) -> float:
    """As a factor."""
    return 1 + max(GATE_SHARE, GATE_MARGINS * margin)


def is_default_margin(margin: object) -> bool:
    return isinstance(margin, _Unchosen)


def margin_for(metric: str | None, margin: float | str) -> float:
    """The user's margin, or else the metric's own."""
    return OWN_MARGINS.get(str(metric), parse_margin(margin)) if is_default_margin(margin) else parse_margin(margin)


def parse_margin(margin: float | str) -> float:
    text = str(margin).strip()
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = math.nan
    if not 0 <= share < 1:
        raise InputError(f"the margin must be a share below 100%, such as 2% or 0.02, not {margin!r}")
    return share
