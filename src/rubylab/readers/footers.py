"""The rows of a spreadsheet that sum up the others, such as Average and Total. A word alone does not make one, since
`sum` and `max` are also things to benchmark."""

import math
import re
import statistics
from collections.abc import Callable

import numpy as np
import pandas as pd

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import csv_table
from rubylab.readers.table import Cells, Mask, Table

_STATISTICS: dict[str, Callable[[list[float]], float]] = {
    r"(grand |sub ?)?total|sum": math.fsum,
    r"average|avg|mean": statistics.fmean,
    r"geo(metric)? ?mean": lambda values: statistics.geometric_mean(values) if min(values) > 0 else math.nan,
    r"median": statistics.median,
}
_SUMMARY = re.compile("|".join([*_STATISTICS, r"min(imum)?|max(imum)?|std? ?dev\w*|sd|standard deviation|variance"]))
_RUN_NUMBER = re.compile(r"((run|round|trial|rep|no)\W*|#)?\d.*", re.IGNORECASE)
_MAX_FOOTER_ROWS = 40
# A footer's figure is rounded.
_TOLERANCE = 0.02


def without(file: str, table: Table, warnings: list[Note]) -> Table:
    labels: list[str] = []
    is_summary = np.zeros(len(table.columns[0].codes), dtype=bool)
    for title, column in zip(table.titles, table.columns, strict=True):
        found = _among_run_numbers(column) if csv_table.numbers_the_rows(title) else None
        found = _at_the_end(table, column) if found is None else found
        labels += [column.at(row) for row in np.flatnonzero(found & ~is_summary).tolist()]
        is_summary |= found
    if not is_summary.any():
        return table
    warnings.append(says.summary_rows(file=file, labels=list(dict.fromkeys(labels))))
    rows = np.flatnonzero(~is_summary)
    columns = [column.take(rows) for column in table.columns]
    return table._replace(columns=columns, line_of=lambda row: table.line_of(int(rows[row])))


def _among_run_numbers(column: Cells) -> Mask | None:
    """Where the runs are numbered, a word in any language is none of them. None if they are not numbered."""
    words = [text for text in column.texts if text and not text.isdecimal() and not _RUN_NUMBER.fullmatch(text)]
    is_numbered = len(column.texts) - len(words) - ("" in column.texts) >= 2
    return column.where(set(words).__contains__) if is_numbered else None


def _at_the_end(table: Table, column: Cells) -> Mask:
    size = len(column.codes)
    first = size
    while size - first < _MAX_FOOTER_ROWS and first > 2 and _SUMMARY.fullmatch(csv_table.key(column.at(first - 1))):
        first -= 1
    is_footer = any(_sums_up(table, row, first, csv_table.key(column.at(row))) for row in range(first, size))
    return (np.arange(size) >= first) & is_footer


def _sums_up(table: Table, row: int, rows_above: int, label: str) -> bool:
    """Whether a figure of the row is what its label says, of all rows above or of those with one of its other cells."""
    statistic = next((each for pattern, each in _STATISTICS.items() if re.fullmatch(pattern, label)), None)
    if statistic is None:
        return False
    selections = [
        np.ones(rows_above, dtype=bool),
        *(each.codes[:rows_above] == each.codes[row] for each in table.columns),
    ]
    for column in table.columns:
        numbers = pd.to_numeric(pd.Series(column.by_row()).str.replace(",", "."), errors="coerce").to_numpy(dtype=float)
        for selection in selections:
            above = numbers[:rows_above][selection]
            is_usable = len(above) >= 2 and np.isfinite(above).all() and np.ptp(above)
            if is_usable and math.isclose(statistic(above.tolist()), numbers[row], rel_tol=_TOLERANCE):
                return True
    return False
