"""A table with one row per run and metric. Rows are paired by `round` only when the user says so."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from rubylab import metrics, schema, units
from rubylab.errors import InputError
from rubylab.notes import Note, cells
from rubylab.notes import reading as says
from rubylab.readers import csv_table
from rubylab.readers.csv_numbers import parse_column
from rubylab.readers.csv_table import Row
from rubylab.readers.document import Document
from rubylab.readers.reading import Format, Reading, Run, Value

FORMAT = Format("CSV", "CSV", names_variants=True)
_MAPPABLE = [column.name for column in schema.RUNS if column.mappable]
_NOT_PARAMETERS = {column.name for column in schema.RUNS if not column.descriptive}


@dataclass(frozen=True)
class Options:
    columns: Mapping[str, str] = field(default_factory=dict)
    unit: str | None = None
    paired: bool = False

    def __post_init__(self) -> None:
        if unknown := [name for name in self.columns if name not in _MAPPABLE]:
            choices = ", ".join(_MAPPABLE)
            raise InputError(f"there is no column {unknown[0]!r} to map; ours are {choices}, as in value=seconds")


def read(document: Document, options: Options) -> Reading | None:
    header = csv_table.find_header(document, options.columns)
    if not header:
        return None
    rows = list(csv_table.rows(document, header))
    if not rows:
        raise document.error(header.line, "there are no rows under this header")
    if options.paired and "round" not in header.names:
        raise document.error(header.line, "pairing needs a `round` column")
    reading = Reading(FORMAT, [], {"columns": header.names, "title": document.text.split("\n")[: header.line - 1]})
    values = _values(document, header, rows, options.unit, reading.warnings)
    rounds = _round_numbers([row.get("round", "") for _, row in rows])
    # A file with several variants holds whole rounds. Files of one variant each pair with one another.
    scope = document.name if len({row["variant"] for _, row in rows}) > 1 else ""
    for (_, row), value in zip(rows, values, strict=True):
        reading.runs.append(_run(row, value, rounds.get(row.get("round", "")), scope if options.paired else None))
    _take_descriptions(reading.runs, header.names)
    reading.warnings += _similar_labels(document, rows)
    return reading


def _values(
    document: Document, header: csv_table.Header, rows: list[tuple[int, Row]], unit: str | None, warnings: list[Note]
) -> list[Value]:
    # A run that failed has no value. A placeholder keeps the column's parser in step with the rows.
    failed = {line for line, row in rows if row.get("invalid") and not row["value"]}
    texts = [(line, "1" if line in failed else row["value"]) for line, row in rows]
    values = []
    first_units: dict[tuple[str | None, str], tuple[str, str]] = {}
    for (line, row), (number, suffix) in zip(rows, parse_column(document, texts, header.delimiter), strict=True):
        written = suffix or row.get("unit") or unit or _unit_in(header.value_title)
        value = _value(document, line, row, math.nan if line in failed else number, written, header.value_title)
        earlier, standard = first_units.setdefault((row.get("benchmark"), value.metric), (written.lower(), value.unit))
        if standard != value.unit or bool(earlier) != bool(written):
            raise document.error(line, f"mixed units: {written or 'none'!r} here, {earlier or 'none'!r} above")
        if earlier != written.lower() and not warnings:
            warnings.append(says.units_converted(file=document.name, line=line, unit=written, earlier=earlier))
        values.append(value)
    return values


def _unit_in(title: str) -> str:
    """From titles such as "time (ms)" and "elapsed_ms"."""
    if bracketed := re.search(r"[(\[](.+)[)\]]\s*$", title):
        return bracketed[1]
    last = re.split(r"[ _]", title.strip())[-1]
    if last.lower() in units.CALL_RATES:
        return last
    known = last.lower() in units.SECONDS or last.lower() in units.BYTES
    return "per second" if units.is_rate(title) else last if known else ""


def _value(document: Document, line: int, row: Row, number: float, written: str, title: str) -> Value:
    metric = row.get("metric", "")
    metric = metric.lower() if metric.isascii() else metric
    if not written:
        written = "s" if metric in ("", "time") else "i/s" if metric in units.CALL_RATES else ""
    value, unit = units.standard(number, written)
    if written.lower() in units.CALL_RATES or not metric:
        metric = metrics.NAME_BY_UNIT.get(unit) or ("throughput" if units.is_rate(unit) else csv_table.key(title))
    better = row.get("better", "").lower() or metrics.better(metric, unit)
    if better not in ("lower", "higher"):
        raise document.error(line, f"`better` is {better!r}; it must be lower or higher")
    if number < 0 or math.isinf(number) or (number == 0 and metric in ("time", "throughput")):
        document.positive(number, f"the {metric}", line)
    factors = {name: _saved_number(row[name], math.nan) for name in schema.FACTORS if name in row}
    return Value(metric, unit, value, better, factors=factors)


def _round_numbers(labels: list[str]) -> dict[str, int]:
    distinct = [label for label in dict.fromkeys(labels) if label]
    if all(re.fullmatch(r"\d{1,9}([.,]0+)?", label) for label in distinct):
        return {label: int(re.split("[.,]", label)[0]) for label in distinct}
    return {label: number for number, label in enumerate(distinct)}


def _run(row: Row, value: Value, number: int | None, pair_scope: str | None) -> Run:
    run = Run(row.get("benchmark"), row["variant"], [value], number, row.get("seed") or None)
    run.pair = row.get("pair") or None
    if pair_scope is not None and number is not None:
        run.pair = f"{pair_scope}/{run.seed or ''}/{number if row['round'].isdigit() else row['round']}"
    run.host = row.get("host") or None
    run.warnings, run.invalid = cells.read(cells.Cells(row.get("warning"), row.get("invalid"), row.get("notes_json")))
    run.floor = _saved_number(row.get("floor", ""), math.nan)
    run.planned_looks = int(_saved_number(row.get("planned_looks", ""), 1))
    run.variant_rank = _saved_number(row.get("variant_order", ""), math.inf)
    run.metric_rank = _saved_number(row.get("metric_order", ""), math.inf)
    run.parameters = {name: text for name, text in row.items() if name and name not in _NOT_PARAMETERS}
    return run


def _saved_number(text: str, otherwise: float) -> float:
    """As pandas wrote it, when a frame from `load` was saved."""
    return float(text) if re.fullmatch(r"\d+\.?\d*(e-?\d+)?", text) else otherwise


def _take_descriptions(runs: list[Run], titles: list[str]) -> None:
    """Fills `at`, `revision`, `ruby` and `jit` from the columns of those names, in any letter case."""
    for name in (column.name for column in schema.RUNS if column.descriptive):
        title = name if name in titles else next((title for title in titles if csv_table.key(title) == name), None)
        if title is None:
            continue
        texts = [run.parameters[title] for run in runs]
        values = _times(texts) if name == "at" else [text or None for text in texts]
        if values is None:
            continue
        for run, value in zip(runs, values, strict=True):
            setattr(run, name, value)
            run.parameters.pop(name, None)


def _times(texts: list[str]) -> list[datetime | None] | None:
    """None unless all are ISO 8601, since 3/4/2025 could be in March or in April. A time without a zone is UTC."""
    try:
        times = [datetime.fromisoformat(text) if text else None for text in texts]
    except ValueError:
        return None
    return [time and time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC) for time in times]


def _similar_labels(document: Document, rows: list[tuple[int, Row]]) -> list[Note]:
    warnings: dict[str, Note] = {}
    for name in ("benchmark", "variant"):
        spellings: dict[str, str] = {}
        for line, row in rows:
            label = row.get(name, "")
            earlier = spellings.setdefault(" ".join(label.casefold().split()), label)
            if earlier != label and label not in warnings:
                warnings[label] = says.similar_labels(file=document.name, line=line, label=label, earlier=earlier)
    return list(warnings.values())
