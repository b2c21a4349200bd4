"""The verdicts' names and the margin, apart from the statistics so that the command can check them without SciPy."""

import math

from rubylab.errors import InputError

VERDICTS = ("improved", "regressed", "equivalent", "inconclusive", "invalid")
DEFAULT_MARGIN = 0.02


def parse_margin(margin: float | str) -> float:
    text = str(margin).strip()
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = math.nan
    if not 0 <= share < 1:
        raise InputError(f"the margin must be a share below 100%, such as 2% or 0.02, not {margin!r}")
    return share
