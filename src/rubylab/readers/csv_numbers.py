"""Numbers as spreadsheets write them. The decimal mark is decided once for a column, never cell by cell."""

import contextlib
import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from rubylab.errors import InputError
from rubylab.readers.table import Cells

_CELL = re.compile(r"(?P<digits>[+-]?[.,]?\d[\d.,]{0,60}(?:[eE][+-]?\d{1,4})?) ?(?P<unit>[^\W\d_][\w/]*|%)?\.?")
_GROUPING = re.compile(
    "(?<=\\d)[ '_\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}](?=\\d{3})"
)

# Makes the error for the first row that has the text at that place in a column's `texts`.
Complaint = Callable[[int, str], InputError]


def _match(text: str) -> re.Match[str] | None:
    return _CELL.fullmatch(_GROUPING.sub("", text).replace("\N{MINUS SIGN}", "-").replace("\N{NO-BREAK SPACE}", " "))


def is_number(text: str) -> bool:
    return _match(text.strip()) is not None


def parse_column(cells: Cells, delimiter: str, complaint: Complaint) -> tuple[NDArray[np.float64], Cells]:
    """Each row's number, and the unit written after it, if any."""
    # Most files are written by programs, in plain numbers that need no thought. Semicolons come from spreadsheets.
    if delimiter != ";" and not "".join(cells.texts).encode().translate(None, b"0123456789.eE+-"):
        with contextlib.suppress(ValueError):
            numbers = np.fromiter(map(float, cells.texts), dtype=float, count=len(cells.texts))
            return numbers[cells.codes], Cells.constant("", len(cells.codes))
    all_digits, units = [], []
    for at, text in enumerate(cells.texts):
        match = _match(text)
        if not match:
            problem = f"the value {text!r} is not a number" if text else "the value is missing, or the file truncated"
            raise complaint(at, f"{problem}; write one such as 12.5 or 12.5 ms, or delete the row")
        all_digits.append(match["digits"])
        units.append(match["unit"] or "")
    decimal = _decimal_mark(all_digits, delimiter, complaint)
    group = "," if decimal == "." else "."
    well_formed = re.compile(rf"[+-]?(\d*|[1-9]\d{{0,2}}(\{group}\d{{2,3}})*\{group}\d{{3}})(\{decimal}\d*)?([eE].*)?")
    for at, digits in enumerate(all_digits):
        if not well_formed.fullmatch(digits):
            raise complaint(at, f"{digits!r} does not fit the decimal mark {decimal!r} of the other values")
    numbers = np.array([float(digits.replace(group, "").replace(decimal, ".")) for digits in all_digits])
    return numbers[cells.codes], Cells.of(Cells(cells.codes, units).by_row())


def _decimal_mark(all_digits: list[str], delimiter: str, complaint: Complaint) -> str:
    for digits in all_digits:
        marks = re.findall(r"[.,]", digits)
        if len(marks) > 1:
            return str(marks[-1]) if len(set(marks)) > 1 else {",": ".", ".": ","}[marks[0]]
        if marks and not re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", digits):
            return str(marks[0])
    # Every mark could be a decimal mark or a thousands separator. Semicolons come from decimal-comma locales.
    with_dot, with_comma = ([at for at, digits in enumerate(all_digits) if mark in digits] for mark in ".,")
    doubtful = (with_dot if len(with_dot) < len(all_digits) else []) if delimiter == ";" else with_comma
    if doubtful:
        problem = f"{all_digits[doubtful[0]]!r} may be a decimal or thousands; save it with commas and a decimal point"
        raise complaint(doubtful[0], problem)
    return "," if with_comma else "."
