"""A table with one row per run and metric. Rows are paired by `round` only when the user says so."""

import math
import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubylab import schema
from rubylab.codes import Codes, combinations
from rubylab.errors import InputError
from rubylab.notes import Note, cells
from rubylab.notes import reading as says
from rubylab.readers import csv_table, dates, row_groups, table_values
from rubylab.readers.csv_numbers import is_number
from rubylab.readers.document import Document
from rubylab.readers.options import Options
from rubylab.readers.reading import Format, Reading, Rows, Run, with_plain_spaces
from rubylab.readers.table import Cells, Table, text_column

_NOT_PARAMETERS = {column.name for column in schema.RUNS if not column.descriptive}
_NAMES_A_COMMIT = ("revision", "commit", "sha")
_NAMES_A_TIME = re.compile(r"at|date|day|night|timestamp")


def read(document: Document, table: Table, form: Format, options: Options) -> Reading:
    """Rows that differ only in their round and value share one Run, since a file may have millions."""
    names = csv_table.names_of(table.titles, options.columns)
    _check_header(document, table, names, options)
    columns = {name: column for name, column in zip(names, table.columns, strict=True) if name}
    is_labelled = "variant" in columns
    columns.setdefault("variant", Cells.constant(str(options.variant), len(table.columns[0].codes)))
    for name in ("benchmark", "variant", "metric"):
        if name in columns and (row := columns[name].first(lambda text: not text)) is not None:
            raise document.error(table.line_of(row), f"the {name} is missing; is the file truncated?")
    warnings = _similar_labels(document, table, columns)
    title = table.titles[names.index("value")]
    values = table_values.read(document, table, columns, title, options, warnings)

    blank = Cells.constant("", len(values.numbers))
    doubts = [] if options.pool else _find_groups(document, columns, blank, values)
    labels = [columns.get(name, blank) for name in ("benchmark", "variant")]
    run_of_row, first_rows = combinations(*(column.codes for column in labels), values.kind_of_row)
    runs = [Run(labels[0].at(row) or None, labels[1].at(row), [values.at(row)]) for row in first_rows]
    for run in runs:
        run.labelled, run.warnings = is_labelled, list(doubts)
    _take_orders(runs, run_of_row, columns)
    if not options.pool:
        _doubt_mixed_commits(document, runs, run_of_row, columns)
    if "metric_order" not in columns and len(metrics := list(dict.fromkeys(kind.metric for kind in values.kinds))) > 1:
        warnings.append(says.several_metrics(file=document.name, metrics=metrics))

    rounds = _round_numbers(columns.get("round", blank))
    frame = {"value": values.numbers} | _saved_columns(columns)
    if options.paired:
        frame["pair"] = _pairs(document, columns, blank, rounds)
    parameters = {name: column for name, column in columns.items() if name not in _NOT_PARAMETERS}
    frame |= _descriptions(parameters)
    parameter_columns = {name: column.as_text(empty="") for name, column in parameters.items()}
    rows = Rows(run_of_row, rounds, frame, parameter_columns, *_notes(columns, blank))
    return Reading(form, runs, {"columns": names}, warnings=warnings, rows=rows)


def _find_groups(
    document: Document, columns: dict[str, Cells], blank: Cells, values: table_values.Values
) -> list[Note]:
    """Makes benchmarks of the columns that group the rows. A saved frame has those in its names already."""
    own = {title: column for title, column in columns.items() if title not in _NOT_PARAMETERS}
    candidates = {title: column for title, column in own.items() if not _is_no_setting(title, column)}
    if not candidates or "variant_order" in columns:
        return []
    benchmarks, variants = columns.get("benchmark", blank), columns["variant"].codes
    times = [column for title, column in own.items() if _NAMES_A_TIME.fullmatch(csv_table.key(title))]
    # What only changes from night to night, such as a build's number, is no benchmark.
    candidates = {title: each for title, each in candidates.items() if not any(_follows(each, time) for time in times)}
    kinds = combinations(benchmarks.codes, variants, values.kind_of_row)[0]
    found = row_groups.find(candidates, kinds, variants, values.numbers)
    if found.titles:
        if any(all(map(is_number, own[title].texts)) for title in found.titles):
            columns.setdefault(schema.FAMILY, columns.get("benchmark", Cells.constant("benchmark", len(variants))))
        columns["benchmark"] = row_groups.as_benchmarks(benchmarks, {title: own[title] for title in found.titles})
    return [says.rows_may_be_grouped(file=document.name, column=found.doubtful)] if found.doubtful else []


def _is_no_setting(title: str, column: Cells) -> bool:
    key = csv_table.key(title)
    counts_runs = csv_table.numbers_the_rows(title) and (key != "n" or "2" in column.texts)
    return counts_runs or key in _NAMES_A_COMMIT or bool(_NAMES_A_TIME.fullmatch(key))


def _follows(column: Cells, time: Cells) -> bool:
    """Whether the rows span several days, and the column has one value on each."""
    days = np.unique([text.split("T")[0][: len("2026-01-31")] for text in time.texts], return_inverse=True)[1]
    return bool(days.max() >= 2 and len(combinations(days[time.codes], column.codes)[1]) == days.max() + 1)


def _check_header(document: Document, table: Table, names: list[str], options: Options) -> None:
    line = table.header_line
    if absent := [title for name, title in options.columns.items() if name not in names]:
        raise document.error(line, f"there is no column {absent[0]!r} among {table.titles}")
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise document.error(line, f"two columns are called {repeated[0]!r}")
    if options.paired and "round" not in names:
        raise document.error(line, "pairing needs a `round` column")


def _round_numbers(rounds: Cells) -> NDArray[np.int64]:
    """-1 stands for a row without one. Rounds with names, such as days, are numbered as they appear."""
    texts = rounds.texts
    if "".join(texts).isascii() and all(map(str.isdigit, texts)) and max(map(len, texts)) < 10:
        numbers = list(map(int, texts))
    elif all(re.fullmatch(r"(\d{1,9}([.,]0+)?)?", text) for text in texts):
        numbers = [int(re.split("[.,]", text)[0]) if text else -1 for text in texts]
    else:
        named = {text: number for number, text in enumerate(filter(None, texts))}
        numbers = [named.get(text, -1) for text in texts]
    return np.array(numbers, dtype=np.int64)[rounds.codes]


def _pairs(document: Document, columns: dict[str, Cells], blank: Cells, numbers: NDArray[np.int64]) -> Any:
    # A file with several variants holds whole rounds. Files of one variant each pair with one another.
    scope = document.name if len(columns["variant"].texts) > 1 else ""
    seeds, rounds, stated = (columns.get(name, blank) for name in ("seed", "round", "pair"))
    codes, first_rows = combinations(seeds.codes, rounds.codes, stated.codes)

    def pair(row: int) -> str | None:
        label = rounds.at(row)
        return (
            f"{scope}/{seeds.at(row)}/{numbers[row] if label.isdigit() else label}" if label else stated.at(row) or None
        )

    return text_column(list(map(pair, first_rows.tolist())), codes)


def _saved_number(text: str, otherwise: float = math.nan) -> float:
    """As pandas wrote it, when a frame from `load` was saved."""
    return float(text) if re.fullmatch(r"\d{1,30}(\.\d*)?(e-?\d{1,2})?", text) else otherwise


def _saved_columns(columns: dict[str, Cells]) -> dict[str, Any]:
    found = {name: columns[name].as_text() for name in ("seed", "pair", "host") if name in columns}
    found |= {name: columns[name].numbers(_saved_number) for name in ("floor", *schema.FACTORS) if name in columns}
    if "planned_looks" in columns:
        looks = columns["planned_looks"].numbers(lambda text: min(_saved_number(text, 1), 1e6))
        found["planned_looks"] = looks.astype(np.int64)
    return found


def _take_orders(runs: list[Run], run_of_row: Codes, columns: dict[str, Cells]) -> None:
    for name in ("variant", "metric"):
        if f"{name}_order" in columns:
            lowest = np.full(len(runs), math.inf)
            np.fmin.at(lowest, run_of_row, columns[f"{name}_order"].numbers(_saved_number))
            for run, rank in zip(runs, lowest.tolist(), strict=True):
                setattr(run, f"{name}_rank", rank)


def _notes(columns: dict[str, Cells], blank: Cells) -> tuple[Codes, list[tuple[list[Note], Note | None]]]:
    texts = [columns.get(name, blank) for name in ("warning", "invalid", "notes_json")]
    codes, first_rows = combinations(*(column.codes for column in texts))
    return codes, [cells.read(cells.Cells(*(column.at(row) for column in texts))) for row in first_rows]


def _descriptions(parameters: dict[str, Cells]) -> dict[str, Any]:
    """`at`, `revision`, `ruby` and `jit`, from the columns of those names in any letter case."""
    found = {}
    for name in (column.name for column in schema.RUNS if column.descriptive):
        title = name if name in parameters else next((each for each in parameters if csv_table.key(each) == name), None)
        if title is None and name == "at":
            title = next((each for each, column in parameters.items() if _holds_moments(column)), None)
        if title is None:
            continue
        values = _times(parameters[title]) if name == "at" else parameters[title].as_text()
        if values is not None:
            found[name] = values
            parameters.pop(name, None)
    return found


def _holds_moments(column: Cells) -> bool:
    return dates.is_date(column.texts[0]) and ":" in column.texts[0]


def _times(column: Cells) -> Any:
    """None unless all are dates that can be read in only one way."""
    try:
        times = dates.parse(column.texts)
    except InputError:
        return None
    is_whole = times.notna().sum() == len(column.texts) - ("" in column.texts)
    return times.dt.as_unit("us").array.take(column.codes) if is_whole else None


def _doubt_mixed_commits(document: Document, runs: list[Run], run_of_row: Codes, columns: dict[str, Cells]) -> None:
    for title, column in columns.items():
        if csv_table.key(title) not in _NAMES_A_COMMIT:
            continue
        commits: dict[int, list[str]] = {}
        for row in combinations(run_of_row, column.codes)[1]:
            commits.setdefault(int(run_of_row[row]), []).extend(filter(None, [column.at(row)]))
        for at, own in commits.items():
            if len(own) > 1:
                doubt = says.different_code_pooled(variant=runs[at].variant, fact=title, places=[document.name])
                runs[at].warnings.append(doubt)


def _similar_labels(document: Document, table: Table, columns: dict[str, Cells]) -> list[Note]:
    warnings = []
    for column in (columns[name] for name in ("benchmark", "variant") if name in columns):
        spellings: dict[str, str] = {}
        for row in combinations(column.codes)[1]:
            label = with_plain_spaces(column.at(row))
            earlier = spellings.setdefault(" ".join(unicodedata.normalize("NFKC", label).casefold().split()), label)
            if earlier != label:
                line = table.line_of(row)
                warnings.append(says.similar_labels(file=document.name, line=line, label=label, earlier=earlier))
    return warnings
