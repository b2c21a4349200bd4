"""Groups rows by integer codes, which is what keeps a table of a million rows quick."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Codes = NDArray[np.integer[Any]]


def combinations(*columns: Codes) -> tuple[Codes, Codes]:
    """A code for each row by all of these together, numbered as they first appear, and the first row of each."""
    codes = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        if (highest := int(column.max())) > column.min():
            codes = pd.factorize(codes * (highest + 1) + column)[0]
    is_first = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
    return codes, np.flatnonzero(is_first)


def rows_by_code(codes: Codes) -> list[Codes]:
    """The rows of each code from zero up, in their order."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
