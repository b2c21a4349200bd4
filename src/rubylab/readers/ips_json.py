"""benchmark-ips files from `json!`, `save!` and `hold!`. An item is one run; its batches are not replicates."""

import statistics
from collections import Counter
from typing import Any

import orjson

from rubylab.notes import reading as says
from rubylab.readers.document import Document, is_positive
from rubylab.readers.reading import Format, Reading, Run, Series, Value

EXAMPLE = '{"name": "generate", "ips": 12345.6}'
SAVED = Format("benchmark-ips save!", "benchmark-ips", "reports")
EXPORTED = Format("benchmark-ips json!", "benchmark-ips", "reports")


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
        for label, count in Counter(str(row["name"]) for row in rows).items():
            if count > 1:
                raise document.error(document.line_of(label), f"the label {label!r} appears twice; rename one")
        return Reading(EXPORTED, [_exported(document, row) for row in rows], summaries)
    return None


def _one_object_a_line(document: Document) -> list[Any] | None:
    """How benchmark-ips 2.7 holds its items."""
    if not document.text[:100].lstrip().startswith('{"item"'):
        return None
    rows = []
    for number, line in enumerate(document.text.split("\n"), 1):
        try:
            if line.strip():
                rows.append(orjson.loads(line))
        except orjson.JSONDecodeError:
            raise document.error(number, f"this line is truncated or is not JSON. {says.readable(EXAMPLE)}") from None
    return rows


def _exported(document: Document, row: dict[str, Any]) -> Run:
    label = str(row["name"])
    rate = document.positive_at(row.get("ips", row.get("central_tendency")), f"`ips` of {label!r}", label)
    return Run(None, label, [Value.of("time", 1 / rate)])


def _saved(document: Document, label: str, row: dict[str, Any]) -> Run:
    rates = [document.positive_at(rate, f"a sample of {label!r}", label) for rate in row["samples"] or [None]]
    # Older releases of the gem print the mean of the rates, which understates the slow batches.
    printed = 1 / statistics.fmean(rates)
    has_totals = is_positive(row.get("measured_us")) and is_positive(row.get("iter"))
    value = Value.of("time", row["measured_us"] / 1e6 / row["iter"] if has_totals else printed)
    return Run(None, label, [value], series=[Series("time", [1 / rate for rate in rates])], value_elsewhere=printed)
