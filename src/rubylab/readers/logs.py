"""A log with one request to a line as JSON, as lograge writes it, among whatever else the application has logged."""

from typing import Any

import orjson

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import csv_table
from rubylab.readers.document import Document


def records(document: Document, field: str, warnings: list[Note]) -> list[tuple[int, dict[str, Any]]]:
    """Those that have the field, each with its line. Ruby's Logger may have put its time and tags before them."""
    found, skipped = [], []
    spellings: dict[str, bool] = {}
    for number, line in enumerate(document.text.split("\n"), 1):
        record = _record(line)
        for name in record.keys() - spellings.keys():
            spellings[name] = csv_table.key(name) == csv_table.key(field)
        if any(spellings[name] and value is not None for name, value in record.items()):
            found.append((number, record))
        elif line.strip():
            skipped.append(number)
    if found and skipped:
        example = f'{{"{field}": 0.125}}'
        warnings.append(says.line_skipped(file=document.name, line=skipped[0], example=example, more=len(skipped) - 1))
    return found


def _record(line: str) -> dict[str, Any]:
    start = line.find("{")
    try:
        return dict(orjson.loads(line[start:].rstrip().removesuffix(","))) if start >= 0 else {}
    except orjson.JSONDecodeError:
        return {}
