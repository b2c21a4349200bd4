"""Rows that follow each other closely, as a log's requests do, share their luck. Blocks of them are the replicates."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]

# A machine's load lasts for an unknown time, so the blocks are as long as a usable interval allows.
BLOCKS = 8
# Fewer rows could show no drift. From the second figure on, rows that have times are taken in blocks in any case.
MIN_ROWS, MIN_TIMED_ROWS = 12, 30
# Files of a few rows each are separate runs.
MIN_ROWS_PER_SOURCE = 10
ALPHA = 0.005


def are_needed(values: Floats, sources: int, *, timed: bool) -> bool:
    """`values` are one variant's, in the order of time."""
    if len(values) < max(MIN_ROWS, MIN_ROWS_PER_SOURCE * sources) or not np.ptp(values):
        return False
    if timed and len(values) >= MIN_TIMED_ROWS:
        return True
    # Ranks, so that one slow row is no drift, and hides none.
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[places]
    ranks -= ranks.mean()
    return _neighbours_agree(ranks) or _stretches_differ(ranks)


def _neighbours_agree(ranks: Floats) -> bool:
    correlation = (ranks[1:] * ranks[:-1]).sum() / (ranks**2).sum()
    return bool((correlation + 1 / len(ranks)) * np.sqrt(len(ranks)) > special.ndtri(1 - ALPHA))


def _stretches_differ(ranks: Floats) -> bool:
    """Kruskal and Wallis's test, which sees a slow drift under much noise."""
    block = of_rows(len(ranks))
    sizes = np.bincount(block)
    between = (np.bincount(block, weights=ranks) ** 2 / sizes).sum()
    return bool(special.chdtrc(len(sizes) - 1, (len(ranks) - 1) * between / (ranks**2).sum()) < ALPHA)


def of_rows(rows: int) -> NDArray[np.intp]:
    """The number of each row's block."""
    return np.arange(rows) * min(BLOCKS, max(rows // 3, 2), rows) // rows


def means(values: Floats) -> Floats:
    """Geometric ones where they exist, as a side's typical value is."""
    block = of_rows(len(values))
    is_positive = bool((values > 0).all())
    if not is_positive:
        return np.asarray(np.bincount(block, weights=values) / np.bincount(block))
    # Blocks differ by a row in size. Weighing that in keeps the mean of the blocks at that of the rows.
    logs = np.log(values)
    departures = np.bincount(block, weights=logs - logs.mean()) / np.bincount(block).mean()
    return np.asarray(np.exp(logs.mean() + departures))
