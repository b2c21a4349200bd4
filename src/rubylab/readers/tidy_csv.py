"""A table with one row per run and metric. Rows are paired by `round` only when the user says so."""

import csv
import io
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from rubylab import units
from rubylab.errors import InputError
from rubylab.readers.csv_numbers import parse_column
from rubylab.readers.document import Document
from rubylab.readers.reading import Reading, Run, Value

COLUMNS = ("benchmark", "variant", "round", "seed", "metric", "unit", "value", "better", "pair", "host")
# Present when a frame from `load` was saved and comes back.
OWN_COLUMNS = ("source", "floor", "warning", "invalid")
HEADER_WITHIN = 50

Row = dict[str, str]


@dataclass(frozen=True)
class Options:
    columns: Mapping[str, str] = field(default_factory=dict)
    unit: str | None = None
    paired: bool = False

    def __post_init__(self) -> None:
        for name in self.columns.keys() - set(COLUMNS):
            raise InputError(f"there is no column {name!r} to map; ours are {', '.join(COLUMNS)}, as in value=seconds")


def read(document: Document, options: Options) -> Reading | None:
    found = _find_header(document, options)
    if not found:
        return None
    delimiter, header_line, names, value_title = found
    rows = list(_rows(document, delimiter, header_line, names))
    if not rows:
        raise document.error(header_line, "there are no rows under this header")
    if options.paired and "round" not in names:
        raise document.error(header_line, "pairing needs a `round` column")
    failed = [bool(row.get("invalid")) and not row["value"] for _, row in rows]
    cells = [(line, "1" if skip else row["value"]) for (line, row), skip in zip(rows, failed, strict=True)]
    numbers = parse_column(document, cells, delimiter)
    reading = Reading("CSV", [], {"columns": names, "title": document.text.split("\n")[: header_line - 1]})
    rounds = _round_numbers([row.get("round", "") for _, row in rows])
    # A file with several variants holds whole rounds. Files of one variant each pair with one another.
    scope = document.name if len({row["variant"] for _, row in rows}) > 1 else ""
    spellings: dict[tuple[str | None, str], tuple[str, str]] = {}
    for (line, row), (number, suffix), skip in zip(rows, numbers, failed, strict=True):
        written = suffix or row.get("unit") or options.unit or _unit_in(value_title)
        value = _value(document, line, row, math.nan if skip else number, written, value_title)
        run = _run(row, value, rounds.get(row.get("round", "")), scope if options.paired else None)
        first = spellings.setdefault((run.benchmark, value.metric), (written.lower(), value.unit))
        if first[1] != value.unit or bool(first[0]) != bool(written):
            raise document.error(line, f"mixed units: {written or 'none'!r} here, {first[0] or 'none'!r} above")
        if first[0] != written.lower() and not reading.warnings:
            reading.warnings.append(
                f"{document.place(line)}: mixed units ({written!r} here, {first[0]!r} above); all were converted."
            )
        reading.runs.append(run)
    reading.warnings += _near_twins(document, rows)
    return reading


def header_hint(document: Document) -> str:
    """For a file that no reader took, if it looks like a table."""
    first = next((line for _, line in document.lines[:HEADER_WITHIN] if re.search(r"\w[,;]\s*\S", line)), None)
    if not first or document.json is not None:
        return ""
    return (
        f". As a CSV it needs the columns `variant` and `value`, but it starts with {first[:120]!r}; "
        "name your own with --column variant=NAME --column value=NAME (in Python, columns={...})"
    )


def _key(title: str) -> str:
    return re.sub(r"[\W_]+", " ", title).strip().lower()


def _find_header(document: Document, options: Options) -> tuple[str, int, list[str], str] | None:
    theirs = {_key(title): name for name, title in options.columns.items()}
    ours = {name: name for name in (*COLUMNS, *OWN_COLUMNS) if name not in options.columns}

    def name_of(title: str) -> str:
        bare = _key(re.sub(r"\s*[(\[].*[)\]]\s*$", "", title))
        # A column of the user's that bears a name we have mapped elsewhere must not take its place.
        other = f"{title.strip()} (file)" if bare in options.columns else title.strip()
        return theirs.get(_key(title)) or ours.get(bare) or other

    for number, line in enumerate(document.text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN], 1):
        for delimiter in ",;\t|" if len(line) < csv.field_size_limit() else "":
            titles = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [name_of(title) for title in titles]
            if "variant" in names and "value" in names:
                for name in options.columns.keys() - set(names):
                    raise document.error(number, f"there is no column {options.columns[name]!r} among {titles}")
                for name in (name for name in names if name and names.count(name) > 1):
                    raise document.error(number, f"two columns are called {name!r}")
                return delimiter, number, names, titles[names.index("value")]
    return None


def _rows(document: Document, delimiter: str, header_line: int, names: list[str]) -> Iterator[tuple[int, Row]]:
    body = document.text.split("\n", header_line - 1)[-1]
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True)
    header = [_key(title) for title in next(reader)]
    needed = max(index for index, name in enumerate(names) if name in ("variant", "value")) + 1
    try:
        for raw in reader:
            line, cells = header_line + reader.line_num - 1, [cell.strip() for cell in raw]
            is_comment = len(cells) < needed and raw[:1] and raw[0].startswith(("#", "```"))
            if is_comment or not any(cell.strip("-:\x1a") for cell in cells) or [_key(c) for c in cells] == header:
                continue
            if any(cells[len(names) :]):
                raise document.error(
                    line, f"has {len(cells)} cells for {len(names)} columns; quote any {delimiter!r} in a cell"
                )
            if len(cells) < needed:
                raise document.error(line, f"has {len(cells)} cells for {len(names)} columns; is the file truncated?")
            row = dict(zip(names, cells + [""] * len(names), strict=False))
            for name in ("benchmark", "variant", "metric"):
                if row.get(name) == "":
                    raise document.error(line, f"the {name} is missing")
            yield line, row
    except csv.Error as error:
        raise document.error(header_line + reader.line_num - 1, f"cannot be read as CSV ({error})") from None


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
        metric = {"s": "time", "B": "memory"}.get(unit) or ("throughput" if units.is_rate(unit) else _key(title))
    better = row.get("better", "").lower() or units.better(metric, unit)
    if better not in ("lower", "higher"):
        raise document.error(line, f"`better` is {better!r}; it must be lower or higher")
    if number < 0 or math.isinf(number) or (number == 0 and metric in ("time", "throughput")):
        document.positive(number, f"the {metric}", line)
    return Value(metric, unit, value, better)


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
    run.host, run.invalid = row.get("host") or None, row.get("invalid") or None
    run.warnings = [row["warning"]] if row.get("warning") else []
    run.floor = float(row["floor"]) if re.fullmatch(r"\d+\.?\d*(e-?\d+)?", row.get("floor", "")) else math.nan
    run.columns = {name: text for name, text in row.items() if name and name not in COLUMNS + OWN_COLUMNS}
    return run


def _near_twins(document: Document, rows: list[tuple[int, Row]]) -> list[str]:
    warnings = {}
    for name in ("benchmark", "variant"):
        seen: dict[str, str] = {}
        for line, row in rows:
            label = row.get(name, "")
            if (first := seen.setdefault(" ".join(label.casefold().split()), label)) != label and label not in warnings:
                warnings[label] = f"{document.place(line)}: {label!r} and {first!r} were kept apart; is that meant?"
    return list(warnings.values())
