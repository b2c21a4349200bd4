"""The values of a table, each with its metric, its unit and its direction."""

import math
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rubylab import metrics, units
from rubylab.codes import Codes, combinations
from rubylab.errors import InputError
from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import csv_table
from rubylab.readers.csv_numbers import parse_column
from rubylab.readers.document import Document
from rubylab.readers.options import Options
from rubylab.readers.reading import Value
from rubylab.readers.table import Cells, Table

# A title that says as much as a unit does. Any other number may be a rate as well as a time.
_IN_SECONDS = re.compile(r"(real|wall|user|cpu|elapsed|total|run)? ?time|real")


class Values(NamedTuple):
    # In standard units.
    numbers: NDArray[np.float64]
    # Each way in which a value is written, with the place of each row's.
    kinds: list[Value]
    kind_of_row: Codes

    def at(self, row: int) -> Value:
        return self.kinds[int(self.kind_of_row[row])]._replace(value=float(self.numbers[row]))


def read(
    document: Document, table: Table, columns: dict[str, Cells], title: str, options: Options, warnings: list[Note]
) -> Values:
    numbers, suffixes = _numbers(document, table, columns)
    blank = Cells.constant("", len(numbers))
    benchmarks, named, stated_units, stated_better = (
        columns.get(name, blank) for name in ("benchmark", "metric", "unit", "better")
    )
    kind_of_row, first_rows = combinations(named.codes, suffixes.codes, stated_units.codes, stated_better.codes)
    written = [
        (suffixes.at(row) or stated_units.at(row) or options.unit or units.in_title(title)).removesuffix(".")
        for row in first_rows
    ]
    kinds = []
    for row, unit in zip(first_rows, written, strict=True):
        better = stated_better.at(row).lower() or options.better or ""
        if better not in ("", "lower", "higher"):
            raise document.error(table.line_of(row), f"`better` is {better!r}; it must be lower or higher")
        kinds.append(_kind(named.at(row), unit, better, title))
    _check_signs(document, table, numbers, kinds, kind_of_row)

    # Without a `metric` column all values are of one metric, whatever their units would have it called.
    earliest: dict[tuple[str, str], tuple[str, str]] = {}
    for row in combinations(benchmarks.codes, kind_of_row)[1]:
        unit, kind = written[kind_of_row[row]], kinds[kind_of_row[row]]
        metric = kind.metric if named.at(row) else ""
        earlier, standard = earliest.setdefault((benchmarks.at(row), metric), (unit.lower(), kind.unit))
        if standard != kind.unit or bool(earlier) != bool(unit):
            problem = f"mixed units: {unit or 'none'!r} here, {earlier or 'none'!r} above"
            raise document.error(table.line_of(row), problem + ("" if metric else "; a `metric` column parts them"))
        if earlier != unit.lower() and not any(each["fields"].get("case") == "units_converted" for each in warnings):
            warnings.append(
                says.units_converted(file=document.name, line=table.line_of(row), unit=unit, earlier=earlier)
            )

    full_units = [_unit(named.at(row), unit, title) for row, unit in zip(first_rows, written, strict=True)]
    return Values(units.standardized(numbers, full_units, kind_of_row), kinds, kind_of_row)


def _numbers(document: Document, table: Table, columns: dict[str, Cells]) -> tuple[NDArray[np.float64], Cells]:
    cells = columns["value"]
    failed = np.zeros(len(cells.codes), dtype=bool)
    if "invalid" in columns:
        # A run that failed has no value. A placeholder keeps the column's parser in step with the rows.
        failed = columns["invalid"].where(bool) & ~cells.where(bool)
        cells = Cells.of(np.where(failed, "1", cells.by_row()), repeats=False)

    def complaint(text_at: int, message: str) -> InputError:
        return document.error(table.line_of(int(np.argmax(cells.codes == text_at))), message)

    numbers, suffixes = parse_column(cells, table.delimiter, complaint)
    numbers[failed] = math.nan
    return numbers, suffixes


def _unit(metric: str, written: str, title: str) -> str:
    if written or metric.lower() in units.CALL_RATES:
        return written or "i/s"
    return "s" if _IN_SECONDS.fullmatch(csv_table.key(metric or title)) else ""


def _kind(metric: str, written: str, better: str, title: str) -> Value:
    full_unit = _unit(metric, written, title)
    unit = units.standard(1, full_unit)[1]
    metric = metric.lower() if metric.isascii() else metric
    is_call_rate = full_unit.lower() in units.CALL_RATES
    if is_call_rate or not metric:
        metric = metrics.NAME_BY_UNIT.get(unit) or ("throughput" if units.is_rate(unit) else csv_table.key(title))
    if is_call_rate and better:
        # More calls a second are less time for each.
        better = "lower" if better == "higher" else "higher"
    return Value(metric or "value", unit, math.nan, better or metrics.direction(metric, unit))


def _check_signs(
    document: Document, table: Table, numbers: NDArray[np.float64], kinds: list[Value], kind_of_row: Codes
) -> None:
    never_zero = np.array([kind.metric in ("time", "throughput") for kind in kinds])[kind_of_row]
    bad = (numbers < 0) | np.isinf(numbers) | ((numbers == 0) & never_zero)
    if bad.any():
        row = int(bad.argmax())
        document.positive(float(numbers[row]), f"the {kinds[kind_of_row[row]].metric}", table.line_of(row))
