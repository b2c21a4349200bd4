"""Numbers as spreadsheets write them. The decimal mark is decided once for a column, never cell by cell."""

import re

from rubylab.errors import InputError
from rubylab.readers.document import Document

_CELL = re.compile(r"(?P<digits>[+-]?[\d.,]*\d[\d.,]*(?:[eE][+-]?\d+)?) ?(?P<unit>[^\W\d_][\w/]*)?")
_GROUPING = re.compile(
    "(?<=\\d)[ '_\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}](?=\\d{3})"
)


def parse_column(document: Document, cells: list[tuple[int, str]], delimiter: str) -> list[tuple[float, str]]:
    """Each cell's number, and the unit written after it, if any."""
    parts = []
    for line, cell in cells:
        match = _CELL.fullmatch(
            _GROUPING.sub("", cell).replace("\N{MINUS SIGN}", "-").replace("\N{NO-BREAK SPACE}", " ")
        )
        if not match:
            problem = f"the value {cell!r} is not a number" if cell else "the value is missing"
            raise document.error(line, f"{problem}; fill it in or delete the row")
        parts.append((line, match["digits"], match["unit"] or ""))
    decimal = _decimal_mark(document, parts, delimiter)
    group = "," if decimal == "." else "."
    well_formed = re.compile(rf"[+-]?(\d*|[1-9]\d{{0,2}}(\{group}\d{{2,3}})*\{group}\d{{3}})(\{decimal}\d*)?([eE].*)?")
    for line, digits, _ in parts:
        if not well_formed.fullmatch(digits):
            raise document.error(line, f"{digits!r} does not fit the decimal mark {decimal!r} of the other values")
    return [(float(digits.replace(group, "").replace(decimal, ".")), unit) for _, digits, unit in parts]


def _decimal_mark(document: Document, parts: list[tuple[int, str, str]], delimiter: str) -> str:
    for _, digits, _ in parts:
        marks = re.findall(r"[.,]", digits)
        if len(marks) > 1:
            return str(marks[-1]) if len(set(marks)) > 1 else {",": ".", ".": ","}[marks[0]]
        if marks and not re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", digits):
            return str(marks[0])
    # Every mark could be a decimal mark or a thousands separator. Semicolons come from decimal-comma locales.
    dotted = [(line, digits) for line, digits, _ in parts if "." in digits]
    if delimiter == ";" and 0 < len(dotted) < len(parts):
        raise _ambiguous(document, *dotted[0])
    doubtful = next(((line, digits) for line, digits, _ in parts if "," in digits), None)
    if doubtful and delimiter != ";":
        raise _ambiguous(document, *doubtful)
    return "," if doubtful else "."


def _ambiguous(document: Document, line: int, digits: str) -> InputError:
    return document.error(line, f"{digits!r} may be a decimal or thousands; save it with commas and a decimal point")
