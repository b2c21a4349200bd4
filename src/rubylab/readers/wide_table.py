"""A table with a column for each variant, as people keep one in a spreadsheet."""

import re
from typing import NamedTuple

import numpy as np

from rubylab import units
from rubylab.readers import csv_table, side_words
from rubylab.readers.csv_numbers import is_number
from rubylab.readers.options import Options
from rubylab.readers.table import Cells, Table

_DESCRIBE_THE_ROW = {"benchmark", "seed", "host", "metric", "unit", "better", "round"}
# A column of such a name holds a measure or a setting, so its table has a row for each run and other titles than ours.
_MEASURE_OR_SETTING = re.compile(
    r"\b(value|time|seconds?|elapsed|duration|latency|p\d\d|mean|median|avg|average|min|max|sd|stddev|total|ratio|"
    r"speedup|diff|delta|memory|rss|bytes|alloc\w*|throughput|[firq]ps|req|score|count|size|threads|workers|ruby|"
    r"version|year|date|percentile|real|user|system)\b"
)


class Layout(NamedTuple):
    # Places among the columns: those of the variants, and those that describe a row, by our name for them.
    variants: list[int]
    labels: dict[str, int]


def layout(titles: list[str], first_rows: list[list[str]], options: Options) -> Layout | None:
    """None unless the columns can hardly be anything but variants, or the user says that they are."""
    if not {"variant", "value"}.isdisjoint(options.columns):
        return None
    found = Layout([], {})
    for at, name in enumerate(csv_table.names_of(titles, options.columns)):
        # One number is enough, so that a cell which is not one is an error, and does not hide its column.
        has_numbers = any(is_number(row[at]) for row in first_rows if at < len(row))
        has_text = any(row[at].strip() for row in first_rows if at < len(row))
        if name in _DESCRIBE_THE_ROW:
            found.labels[name] = at
        elif has_numbers and csv_table.numbers_the_rows(name) and _are_sizes([row[at : at + 1] for row in first_rows]):
            found.labels.setdefault("benchmark", at)
        elif has_numbers and csv_table.numbers_the_rows(name):
            found.labels.setdefault("round", at)
        elif has_numbers:
            found.variants.append(at)
        elif has_text and not found.variants and csv_table.key(name) not in ("date", "day", "at"):
            found.labels.setdefault("benchmark", at)
    variants = [titles[at] for at in found.variants]
    if len(variants) < 2:
        return None
    has_header = any(csv_table.numbers_the_rows(title) or csv_table.key(title) in _DESCRIBE_THE_ROW for title in titles)
    return found if options.variants_from == "columns" or _are_variants(variants, has_header) else None


def _are_sizes(cells: list[list[str]]) -> bool:
    """A column called `n` may hold 10, 100 and 1000."""
    numbers = sorted({int(text) for own in cells for text in own if text.strip().isdecimal()})
    return len(numbers) > 1 and numbers[-1] > 2 * max(numbers[0], 1) * len(numbers)


def _are_variants(titles: list[str], has_header: bool) -> bool:
    # A first line with numbers may be a row of a file that has no header.
    if any(map(is_number, titles)) and not has_header:
        return False
    measures = {frozenset(_MEASURE_OR_SETTING.findall(csv_table.key(title))) for title in titles}
    unit_kinds = {units.standard(1, units.in_title(title))[1] for title in titles}
    named_alike = len(measures) == 1 or (side_words.has_baseline(titles) and len(titles) == 2)
    return named_alike and len(unit_kinds) == 1


def stacked(table: Table, columns: Layout, unit: str | None) -> Table:
    """With a row for each cell that has a value."""
    size, count = len(table.columns[0].codes), len(columns.variants)
    titles = [table.titles[at].strip() for at in columns.variants]
    values = np.column_stack([table.columns[at].by_row() for at in columns.variants]).ravel()
    filled = np.flatnonzero(values != "")
    rows, variants = np.divmod(filled, count)
    shorter = [csv_table.without_unit(title) if units.in_title(title) else title for title in titles]
    cells = {name: table.columns[at].take(rows) for name, at in columns.labels.items()}
    cells["variant"] = Cells(variants, shorter if len(set(shorter)) == count else titles)
    cells["value"] = Cells.of(values[filled], repeats=False)
    cells.setdefault("round", Cells(rows, [str(row) for row in range(size)]))
    if "unit" not in cells and not unit:
        cells["unit"] = Cells(variants, [units.in_title(title) for title in titles])
    return Table(
        list(cells), list(cells.values()), lambda row: table.line_of(int(rows[row])), table.header_line, table.delimiter
    )
