"""Finds the table in a CSV file as people save it, and gives its columns our names."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rubylab import schema
from rubylab.readers.document import Document

HEADER_WITHIN = 50
_MAX_SHOWN_CHARACTERS = 120

Row = dict[str, str]


class Header(NamedTuple):
    delimiter: str
    line: int
    # The schema's name for each column that has one, and otherwise its own title.
    names: list[str]
    value_title: str


def key(title: str) -> str:
    """A title without its case and punctuation."""
    return re.sub(r"[\W_]+", " ", title).strip().lower()


def header_hint(document: Document) -> str:
    """For a file that no reader took, if it looks like a table."""
    first = next((line for _, line in document.lines[:HEADER_WITHIN] if re.search(r"\w[,;]\s*\S", line)), None)
    if not first or document.json is not None:
        return ""
    return (
        f". As a CSV it needs the columns `variant` and `value`, but it starts with {first[:_MAX_SHOWN_CHARACTERS]!r}; "
        "name your own with --column variant=NAME --column value=NAME (in Python, columns={...})"
    )


def find_header(document: Document, mapping: Mapping[str, str]) -> Header | None:
    """`mapping` has the file's title for some of the schema's names."""
    for number, line in enumerate(document.text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN], 1):
        if len(line) >= csv.field_size_limit():
            continue
        for delimiter in ",;\t|":
            titles = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = _names(titles, mapping)
            if "variant" not in names or "value" not in names:
                continue
            if absent := [title for name, title in mapping.items() if name not in names]:
                raise document.error(number, f"there is no column {absent[0]!r} among {titles}")
            if repeated := [name for name in names if name and names.count(name) > 1]:
                raise document.error(number, f"two columns are called {repeated[0]!r}")
            return Header(delimiter, number, names, titles[names.index("value")])
    return None


def _names(titles: list[str], mapping: Mapping[str, str]) -> list[str]:
    mapped = {key(title): name for name, title in mapping.items()}
    # A descriptive column keeps the user's spelling, since it is also one of the user's own columns.
    known = {key(each.name): each.name for each in schema.RUNS if not each.descriptive and each.name not in mapping}

    def name_of(title: str) -> str:
        without_unit = key(re.sub(r"\s*[(\[].*[)\]]\s*$", "", title))
        # A column of the user's that bears a name we have mapped elsewhere must not take its place.
        own = f"{title.strip()} (file)" if without_unit in mapping else title.strip()
        return mapped.get(key(title)) or known.get(without_unit) or own

    return [name_of(title) for title in titles]


def rows(document: Document, header: Header) -> Iterator[tuple[int, Row]]:
    """Each row with its line number. Comments, empty rows and repeats of the header are passed over."""
    names, delimiter = header.names, header.delimiter
    body = document.text.split("\n", header.line - 1)[-1]
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True)
    titles = [key(title) for title in next(reader)]
    needed = max(names.index("variant"), names.index("value")) + 1
    try:
        for raw in reader:
            line = header.line + reader.line_num - 1
            cells = [cell.strip() for cell in raw]
            is_empty = not any(cell.strip("-:\x1a") for cell in cells)
            is_comment = 0 < len(cells) < needed and raw[0].startswith(("#", "```"))
            if is_empty or is_comment or [key(cell) for cell in cells] == titles:
                continue
            count = f"has {len(cells)} cells for {len(names)} columns"
            if any(cells[len(names) :]):
                raise document.error(line, f"{count}; quote any {delimiter!r} in a cell")
            if len(cells) < needed:
                raise document.error(line, f"{count}; is the file truncated?")
            row = dict(zip(names, cells + [""] * len(names), strict=False))
            for name in ("benchmark", "variant", "metric"):
                if row.get(name) == "":
                    raise document.error(line, f"the {name} is missing")
            yield line, row
    except csv.Error as error:
        raise document.error(header.line + reader.line_num - 1, f"cannot be read as CSV ({error})") from None
