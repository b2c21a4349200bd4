"""Finds the table in a CSV file as people save it, and gives its columns our names."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from rubylab import schema
from rubylab.readers.document import Document, is_legible
from rubylab.readers.table import Cells, Table

HEADER_WITHIN = 50
# So many rows show what a column holds.
SAMPLE_ROWS = 9
# A row may have this many empty cells beyond its header's.
_SPARE_CELLS = 50
_MAX_HEADER_LENGTH = 100_000
_MAX_SHOWN_CHARACTERS = 120
# Cells of these columns hold our own notes, which may run over many lines.
_NOTE_COLUMNS = ("warning", "invalid", "notes_json")
_NUMBERS_THE_ROWS = re.compile(
    r"(run|round|iter(ation)?|trial|rep(eat)?|sample|attempt)( (id|no|number))?|no?|index|id|"
)


class Header(NamedTuple):
    delimiter: str
    line: int
    titles: list[str]
    # The first lines below it that have text, split in the same way.
    first_rows: list[list[str]]


def key(title: str) -> str:
    """A title without its case and punctuation."""
    return re.sub(r"[\W_]+", " ", title).strip().lower()


def numbers_the_rows(title: str) -> bool:
    return bool(_NUMBERS_THE_ROWS.fullmatch(key(title)))


def without_unit(title: str) -> str:
    title = title.strip()
    return re.split(r"[(\[]", title)[0].strip() if title.endswith((")", "]")) else title


def names_of(titles: list[str], mapping: Mapping[str, str]) -> list[str]:
    """The schema's name for each column that has one, and otherwise its own title. `mapping` has the file's title for
    some of the schema's names."""
    mapped = {key(title): name for name, title in mapping.items()}
    # A descriptive column keeps the user's spelling, since it is also one of the user's own columns.
    known = {key(each.name): each.name for each in schema.RUNS if not each.descriptive and each.name not in mapping}

    def name_of(title: str) -> str:
        plain = key(without_unit(title))
        # A column of the user's that bears a name we have mapped elsewhere must not take its place.
        own = f"{title.strip()} (file)" if plain in mapping else title.strip()
        return mapped.get(key(title)) or known.get(plain) or own

    return [name_of(title) for title in titles]


def hint(start: str) -> str:
    """For a table that no reader took."""
    return (
        f". As a table it needs the columns `variant` and `value`, but it starts with {start[:_MAX_SHOWN_CHARACTERS]!r}"
        ". To name your own, pass `--column variant=NAME --column value=NAME`. "
        "If each column is a variant, pass `--variants-from columns`"
    )


def header_hint(document: Document) -> str:
    first = next((line for line in _first_lines(document) if re.search(r"\w[,;]", line)), None)
    return hint(first) if first and is_legible(first) and document.json is None else ""


def _first_lines(document: Document) -> list[str]:
    return document.text[:_MAX_HEADER_LENGTH].split("\n")[:HEADER_WITHIN]


def headers(document: Document) -> Iterator[Header]:
    """Each line that might be the header, with each delimiter that it holds."""
    lines = _first_lines(document)
    for at, line in enumerate(lines):
        below = [later for later in lines[at + 1 :] if later.strip(' ,;\t|:-"`')][:SAMPLE_ROWS]
        for delimiter in (each for each in ",;\t|" if each in line):
            titles, *rows = (_split(text, delimiter) for text in (line, *below))
            yield Header(delimiter, at + 1, titles, rows)


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def read(document: Document, header: Header, value_at: int | None) -> Table:
    """Comments, empty rows and repeats of the header are passed over. `value_at` is the column of values, if one."""
    raw = _parse(document, header)
    width = len(header.titles)

    def line_of(row: int) -> int:
        breaks = sum(text.count("\n") for cells in raw for text in cells[:row]) if '"' in document.text else 0
        return header.line + row + breaks

    columns = [Cells.of(cells, repeats=at != value_at) for at, cells in enumerate(raw)]
    _check_quotes(document, header, columns, line_of)
    keep = ~_fillers(header, columns, value_at)
    for spare in columns[width:]:
        if (row := spare.first(bool, among=keep)) is not None:
            raise document.error(line_of(row), f"has more than {width} cells; quote any {header.delimiter!r} in a cell")
    rows = np.flatnonzero(keep)
    if not len(rows):
        raise document.error(header.line, "there are no rows under this header")
    # The raw cells are many, and a file without quotes does not need them to find a line.
    raw = raw if '"' in document.text else []
    kept = [cells.take(rows) for cells in columns[:width]]
    return Table(header.titles, kept, lambda row: line_of(int(rows[row])), header.line, header.delimiter)


def _parse(document: Document, header: Header) -> list[np.ndarray]:
    """The cells by column. The header is the first row."""
    body = document.text.split("\n", header.line - 1)[-1].encode()
    if b"\0" in body:
        line = header.line + body.count(b"\n", 0, body.index(b"\0"))
        raise document.error(line, "a cell holds a NUL character; remove it")
    most_cells = max(line.count(header.delimiter.encode()) for line in io.BytesIO(body)) + 1
    width = min(max(most_cells, len(header.titles)), len(header.titles) + _SPARE_CELLS)
    options = {"dtype": object, "na_filter": False, "skipinitialspace": True, "skip_blank_lines": False}
    try:
        table = pd.read_csv(io.BytesIO(body), sep=header.delimiter, names=range(width), **options)  # type: ignore[call-overload]
        return [table[name].to_numpy() for name in table]
    except pd.errors.ParserError as error:
        problem = str(error)
    if open_quote := re.search(r"inside string starting at row (\d+)", problem):
        raise document.error(header.line + int(open_quote[1]), "a quote opens here and is never closed")
    place = re.search(r"in line (\d+)", problem)
    raise document.error(
        header.line + int(place[1]) - 1 if place else None, f"cannot be read as CSV ({problem.strip()})"
    )


def _check_quotes(document: Document, header: Header, columns: list[Cells], line_of: Callable[[int], int]) -> None:
    """Two stray quotes make one cell of all the rows between them."""
    if '"' not in document.text:
        return

    def holds_rows(text: str) -> bool:
        later_lines = text.split("\n")[1:]
        return any(line.count(header.delimiter) >= max(len(header.titles) - 2, 1) for line in later_lines)

    for title, cells in zip(header.titles, columns, strict=False):
        if title not in _NOTE_COLUMNS and (row := cells.first(holds_rows)) is not None:
            raise document.error(line_of(row), "a quote opens here and takes in the rows below; close it or remove it")


def _fillers(header: Header, columns: list[Cells], value_at: int | None) -> np.ndarray:
    titles = [key(title) for title in header.titles]
    first_title = header.titles[0].strip().lower()
    found = columns[0].where(lambda text: text[:1] in "#`-:\x1a" or text.lower() == first_title)
    found[0] = True
    for row in np.flatnonzero(found)[1:]:
        cells = [column.at(row) for column in columns]
        is_empty = not any(cell.strip("-:\x1a") for cell in cells)
        has_value = any(cells[1:]) if value_at is None else value_at > 0 and cells[value_at]
        is_comment = cells[0].startswith(("#", "```")) and not has_value
        found[row] = is_empty or is_comment or [key(cell) for cell in cells[: len(titles)]] == titles
    return found
