"""benchmark-ips files from `json!`, `save!` and `hold!`. An item is one run; its batches are not replicates."""

import statistics
from typing import Any

import orjson

from rubylab.notes import reading as says
from rubylab.readers.document import Document, is_positive
from rubylab.readers.reading import Format, Reading, Run, Series, Value

SAVED = Format("benchmark-ips save!", "benchmark-ips")
EXPORTED = Format("benchmark-ips json!", "benchmark-ips")


def read(document: Document) -> Reading | None:
    rows = document.json if document.json is not None else _one_object_a_line(document)
    rows = [rows] if isinstance(rows, dict) else rows
    if not (isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows)):
        return None
    summaries = {"rows": [{key: value for key, value in row.items() if key != "samples"} for row in rows]}
    if {"item", "samples"} <= rows[0].keys():
        latest = {str(row["item"]): row for row in rows}
        warnings = [says.label_replaced(file=document.name)] if len(latest) < len(rows) else []
        runs = [_saved(document, label, row) for label, row in latest.items()]
        return Reading(SAVED, runs, summaries, warnings=warnings)
    if "name" in rows[0] and ({"ips", "central_tendency"} & rows[0].keys()):
        labels = [str(row["name"]) for row in rows]
        for label in labels:
            if labels.count(label) > 1:
                raise document.error(document.line_of(label), f"the label {label!r} appears twice; rename one")
        return Reading(EXPORTED, [_exported(document, row) for row in rows], summaries)
    return None


def _one_object_a_line(document: Document) -> list[Any] | None:
    """How benchmark-ips 2.7 holds its items."""
    if not document.utf8.lstrip().startswith(b'{"item"'):
        return None
    rows = []
    for number, line in enumerate(document.text.split("\n"), 1):
        try:
            if line.strip():
                rows.append(orjson.loads(line))
        except orjson.JSONDecodeError:
            raise document.error(number, "this line is truncated or is not JSON") from None
    return rows


def _exported(document: Document, row: dict[str, Any]) -> Run:
    label = str(row["name"])
    rate = document.positive(
        row.get("ips", row.get("central_tendency")), f"`ips` of {label!r}", document.line_of(label)
    )
    return Run(None, label, [Value.of("time", 1 / rate)])


def _saved(document: Document, label: str, row: dict[str, Any]) -> Run:
    rates = row["samples"] or [None]
    for rate in rates:
        if not is_positive(rate):
            document.positive(rate, f"a sample of {label!r}", document.line_of(label))
    # The mean of the rates, as benchmark-ips prints it, so that all three of its outputs agree.
    value = Value.of("time", 1 / statistics.fmean(rates))
    return Run(None, label, [value], series=[Series("time", [1 / rate for rate in rates])])
