"""Finds the columns that part a table's rows into benchmarks, such as `test` or `size`. Rows of different work, taken
as repeats, would drown a change in their spread, or let one cancel another."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from rubylab.codes import Codes, combinations
from rubylab.readers import csv_table, dates, repeats
from rubylab.readers.csv_numbers import is_number
from rubylab.readers.table import Cells

Floats = NDArray[np.float64]

ALPHA = 0.001
# A column with more values than this, which the variants do not have equally often, holds ids or measurements.
MAX_UNEVEN_TEXTS, MAX_UNEVEN_NUMBERS = 50, 12
_MAX_CELLS_PER_ROW = 10


class Groups(NamedTuple):
    # Columns that the design of the table shows to be benchmarks.
    titles: list[str]
    # One of numbers that may be a setting, or another measurement of each run.
    doubtful: str | None


def find(candidates: dict[str, Cells], cells: Codes, variants: Codes, values: Floats) -> Groups:
    """`cells` has a code for each row's benchmark, variant and metric together."""
    usable = np.flatnonzero(values > 0)
    left = {title: column for title, column in candidates.items() if _may_group(column, variants)}
    found: list[str] = []
    if not left or len(usable) < 2:
        return Groups(found, None)
    logs = np.log(values[usable])
    while title := next((each for each in left if _is_design(left[each], cells, variants, logs, usable)), None):
        cells = combinations(cells, left.pop(title).codes)[0]
        found.append(title)
    few = (title for title, column in left.items() if len(column.texts) <= MAX_UNEVEN_NUMBERS)
    return Groups(found, next((each for each in few if _matters(left[each].codes[usable], cells[usable], logs)), None))


def _counts(column: Cells, variants: Codes) -> NDArray[np.intp]:
    """How many rows each variant has of each of the column's values."""
    size = len(column.texts)
    return np.bincount(variants.astype(np.int64) * size + column.codes, minlength=(variants.max() + 1) * size).reshape(
        -1, size
    )


def _may_group(column: Cells, variants: Codes) -> bool:
    """Half of its values at least must occur under two variants, where there are several."""
    is_sparse = len(column.texts) * (int(variants.max()) + 1) > _MAX_CELLS_PER_ROW * len(column.codes)
    if len(column.texts) < 2 or is_sparse or dates.is_date(max(column.texts[:2])):
        return False
    shared = (_counts(column, variants) > 0).sum(axis=0) >= min(int(variants.max()) + 1, 2)
    return bool(shared.sum() >= 2 and shared.mean() >= 0.5)


def _is_design(column: Cells, cells: Codes, variants: Codes, logs: Floats, usable: NDArray[np.intp]) -> bool:
    counts = _counts(column, variants)
    is_text = not all(map(is_number, filter(None, column.texts)))
    is_even = bool(np.ptp(counts[counts > 0]) == 0 or (len(counts) > 1 and not np.ptp(counts, axis=0).any()))
    parts = combinations(cells, column.codes)[0]
    if parts.max() == cells.max():
        return False
    if parts.max() + 1 == len(parts):
        # With one row for each of its values it may as well name the runs, so the figures must say otherwise.
        is_a_setting = bool(variants.any() or len(column.texts) <= MAX_UNEVEN_NUMBERS) and not _counts_up(column)
        is_a_setting = is_a_setting and (is_text or bool(variants.any()))
        return is_even and is_a_setting and _spread(cells[usable], logs) > repeats.MAX_SPREAD
    if is_even and is_text:
        return True
    is_small = is_even or (is_text and len(column.texts) <= MAX_UNEVEN_TEXTS)
    return is_small and _matters(column.codes[usable], cells[usable], logs)


def _counts_up(column: Cells) -> bool:
    return (
        all(map(str.isdecimal, column.texts))
        and len(column.texts) > 4
        and repeats.count_runs([*map(int, column.texts)])
    )


def _spread(cells: Codes, logs: Floats) -> float:
    """Within a cell, as a factor, for the typical cell."""
    highest, lowest = np.full(cells.max() + 1, -np.inf), np.full(cells.max() + 1, np.inf)
    np.maximum.at(highest, cells, logs)
    np.minimum.at(lowest, cells, logs)
    return float(np.exp(np.median((highest - lowest)[np.isfinite(highest)])))


def _matters(levels: Codes, cells: Codes, logs: Floats) -> bool:
    """An F test of whether the values within a cell depend on the column."""
    whole, parts = combinations(cells)[0], combinations(cells, levels)[0]
    added, left = int(parts.max() - whole.max()), len(logs) - int(parts.max()) - 1
    if added < 1 or left < 1:
        return False
    before, after = _squares(whole, logs), _squares(parts, logs)
    return bool(special.fdtrc(added, left, max(before - after, 0) / added / max(after / left, 1e-18)) < ALPHA)


def _squares(codes: Codes, logs: Floats) -> float:
    means = np.bincount(codes, weights=logs) / np.bincount(codes)
    return float(((logs - means[codes]) ** 2).sum())


def as_benchmarks(benchmarks: Cells, columns: dict[str, Cells]) -> Cells:
    """Named as a study names those of its parameters. A lone column of words needs no title."""
    codes, first_rows = combinations(benchmarks.codes, *(column.codes for column in columns.values()))

    def name(row: int) -> str:
        own = {title: column.at(row) for title, column in columns.items()}
        if len(own) == 1 and not benchmarks.at(row) and (text := min(own.values())) and not is_number(text):
            return text
        settings = ", ".join(f"{csv_table.without_unit(title)}={text}" for title, text in own.items())
        return f"{benchmarks.at(row)} ({settings})" if benchmarks.at(row) else settings

    return Cells(codes, [name(row) for row in first_rows.tolist()])
