"""Tables of runs, as CSV or as JSON Lines, with a row for each run or a column for each variant."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import orjson

from rubylab.errors import UnknownFormatError
from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import csv_table, footers, logs, tidy_table, wide_table
from rubylab.readers.csv_numbers import is_number
from rubylab.readers.document import Document, is_legible
from rubylab.readers.options import Options
from rubylab.readers.reading import Format, Reading
from rubylab.readers.table import Cells, Table

EXAMPLE_RECORD = '{"variant": "before", "value": 0.125}'
CSV = Format("CSV", "CSV", "rows", names_variants=True)
JSON_LINES = Format("JSON Lines", "JSON Lines", "records", names_variants=True)
MAX_FIELDS = 200
_RECORDS_WITHIN = 4096
# Comments and fences.
_NO_RECORD = ("#", "//", "```")


def _value_column(titles: list[str], options: Options) -> int | None:
    """Where the table has a row for each run."""
    names = csv_table.names_of(titles, options.columns)
    return names.index("value") if ("variant" in names or options.variant) and "value" in names else None


def titles(document: Document) -> list[str]:
    """The header is the first line without a number that is followed by as many cells, with one."""
    if isinstance(document.json, dict):
        return []
    if records := _records(document, []):
        return list(dict.fromkeys(title for _, record in records for title in record))[:MAX_FIELDS]
    for header in csv_table.headers(document):
        row = header.first_rows[0] if header.first_rows else []
        if len(row) == len(header.titles) and any(map(is_number, row)) and not any(map(is_number, header.titles)):
            titles = [title.strip() for title in header.titles if title.strip()]
            return titles if all(map(is_legible, titles)) else []
    return []


def read_tidy_csv(document: Document, options: Options) -> Reading | None:
    for header in csv_table.headers(document):
        if (value_at := _value_column(header.titles, options)) is not None:
            reading = _read_tidy(document, csv_table.read(document, header, value_at), CSV, options)
            reading.metadata["title"] = document.text.split("\n", header.line - 1)[:-1]
            return reading
    return None


def _read_tidy(document: Document, table: Table, form: Format, options: Options) -> Reading:
    warnings: list[Note] = []
    reading = tidy_table.read(document, footers.without(document.name, table, warnings), form, options)
    reading.warnings += warnings
    return reading


def read_wide_csv(document: Document, options: Options) -> Reading | None:
    for header in csv_table.headers(document):
        # A Markdown table is as often of rates as of times, and seldom says which.
        if header.delimiter == "|" and options.variants_from != "columns":
            continue
        if layout := wide_table.layout(header.titles, header.first_rows, options):
            return _read_wide(document, csv_table.read(document, header, None), layout, CSV, options)
        # A table has begun, and none of its rows may pass for a header.
        if (
            header.first_rows
            and len(header.first_rows[0]) == len(header.titles)
            and any(map(is_number, header.first_rows[0]))
        ):
            return None
    return None


def _read_wide(document: Document, table: Table, layout: wide_table.Layout, form: Format, options: Options) -> Reading:
    warnings: list[Note] = []
    tidy = wide_table.stacked(footers.without(document.name, table, warnings), layout, options.unit)
    if not len(tidy.columns[0].codes):
        raise document.error(table.header_line, "there are no values under this header")
    reading = tidy_table.read(document, tidy, form, replace(options, columns={}))
    reading.warnings += warnings
    if options.variants_from != "columns":
        variants = list(dict.fromkeys(run.variant for run in reading.runs))
        reading.warnings.append(
            says.read_as_wide(file=document.name, variants=variants, unit=reading.runs[0].values[0].unit)
        )
    return reading


def read_records(document: Document, options: Options) -> Reading | None:
    """An object on each line, or one array of objects."""
    warnings: list[Note] = []
    field = options.columns.get("value") if document.json is None else None
    records = (logs.records(document, field, warnings) if field else []) or _records(document, warnings)
    titles = list(dict.fromkeys(title for _, record in records for title in record))
    if not titles or len(titles) > MAX_FIELDS:
        return None
    columns = [
        Cells.of(np.array([_text(record.get(title)) for _, record in records], dtype=object)) for title in titles
    ]
    table = Table(titles, columns, lambda row: records[row][0], records[0][0])
    if _value_column(titles, options) is not None:
        reading = _read_tidy(document, table, JSON_LINES, options)
    elif document.json is not None:
        return None
    elif layout := wide_table.layout(titles, _first_rows(records, titles), options):
        reading = _read_wide(document, table, layout, JSON_LINES, options)
    else:
        raise UnknownFormatError(
            f"{document.name} holds no result in a known format{csv_table.hint(', '.join(titles))}"
        )
    reading.warnings += warnings
    return reading


def _records(document: Document, warnings: list[Note]) -> list[tuple[int, dict[str, Any]]]:
    """Each with its line. In an array, whose parser keeps no positions, with its number."""
    if document.json is not None:
        rows = document.json if isinstance(document.json, list) else [document.json]
        return list(enumerate(rows, 1)) if all(isinstance(row, dict) for row in rows) else []
    if not re.search(r"^\s{0,80}\{", document.text[:_RECORDS_WITHIN], re.MULTILINE):
        return []
    numbered = enumerate(map(str.strip, document.text.split("\n")), 1)
    lines = [(number, line.removesuffix(",")) for number, line in numbered if line and not line.startswith(_NO_RECORD)]
    records = []
    for number, line in lines:
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            record = None
        if isinstance(record, dict):
            records.append((number, record))
        elif not records:
            return []
        elif number == lines[-1][0]:
            raise document.error(number, f"this line is truncated or is not JSON. {says.readable(EXAMPLE_RECORD)}")
        else:
            warnings.append(says.line_skipped(file=document.name, line=number, example=EXAMPLE_RECORD))
    return records


def _first_rows(records: list[tuple[int, dict[str, Any]]], titles: list[str]) -> list[list[str]]:
    return [[_text(record.get(title)) for title in titles] for _, record in records[: csv_table.SAMPLE_ROWS]]


def _text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return orjson.dumps(value).decode()
