"""Reads a folder of results as separate nights. `load` would make one study of them, and keep all of their samples."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rubylab.errors import InputError, UnknownFormatError
from rubylab.readers import csv_table, dates, setting, tables
from rubylab.readers.document import Document, without_endings
from rubylab.readers.inputs import paths, read_one
from rubylab.readers.options import Options
from rubylab.readers.reading import Reading, Rows, Run
from rubylab.wording import without_home_folder

COMMIT = re.compile(r"(?<![0-9a-zA-Z])[0-9a-f]{7,40}(?![0-9a-zA-Z])")
VERSION = re.compile(r"v?\d+(\.\d+)+([.-]?[a-z]+\.?\d*)?")
# A table's own titles for what we call `at` and `revision`.
_TITLES = {"at": ("date", "day", "night", "timestamp"), "revision": ("commit", "sha", "version")}
Row = dict[str, Any]


class Nights(NamedTuple):
    # The mean of each night, benchmark and variant, in no order yet.
    frame: pd.DataFrame
    # Why a file was left out, by its name.
    left_out: dict[str, str]
    # Those of them that should have been a night, by the night's name.
    failed: dict[str, "Failure"]
    setting: setting.Setting


class Failure(NamedTuple):
    reason: str
    # When it was run, if the file says so.
    at: datetime | None = None
    # Whether it is surely a result. Any other file counts only if its name has a place among the nights.
    is_result: bool = True


def read(inputs: list[str], options: Options, metric: str | None) -> Nights:
    files = [path for given in inputs for path, _ in paths(given)]
    if not files:
        raise InputError(f"{inputs[0]} holds no files")
    top = os.path.commonpath([path.absolute().parent for path in files])
    rows: list[Row] = []
    left_out: dict[str, str] = {}
    failed: dict[str, Failure] = {}
    ids: dict[str, str] = {}
    settings: list[setting.Setting] = []
    for path in files:
        name = Path(os.path.relpath(path, top))
        night = _night(name)
        try:
            reading = _read_one(Document(path), options)
            own = list(_rows(reading, night, metric))
        except InputError as error:
            left_out[str(name)] = without_home_folder(str(error))
            failed[night] = Failure(left_out[str(name)], is_result=not isinstance(error, UnknownFormatError))
            continue
        if (original := ids.setdefault(reading.metadata.get("id", str(name)), str(name))) != str(name):
            left_out[str(name)] = f"{name} is a copy of {original}"
        elif own:
            rows += own
            settings.append(setting.of(reading.facts_by_title().values(), [reading.metadata]))
        else:
            left_out[str(name)] = f"{name} has no valid measurement{f' of {metric}' if metric else ''}"
            starts = [datetime.fromtimestamp(start["at"], UTC) for start in reading.metadata.get("starts", [])]
            failed[night] = Failure(left_out[str(name)], min(starts, default=None))
    if not rows:
        raise InputError(next(iter(left_out.values())))
    return Nights(pd.DataFrame(rows), left_out, failed, setting.merged(settings))


def _read_one(document: Document, options: Options) -> Reading:
    try:
        return read_one(document, options)
    except UnknownFormatError as error:
        # A table of one program over time has benchmarks, and no variants.
        if "benchmark" not in map(csv_table.key, tables.titles(document)):
            raise
        try:
            return read_one(document, replace(options, columns={"variant": "benchmark", **options.columns}))
        except UnknownFormatError:
            raise error from None


def _night(name: Path) -> str:
    """A folder that is named for a date or a revision holds one night's files."""
    folder = name.parent.name
    is_a_night = dates.IN_NAME.search(folder) or COMMIT.fullmatch(folder) or VERSION.fullmatch(folder)
    return str(name.parent if is_a_night else name.with_name(without_endings(name.name) or name.name))


def _rows(reading: Reading, night: str, metric: str | None) -> Iterator[Row]:
    facts = {variant: _facts(reading, variant) for variant in {run.variant for run in reading.runs}}
    means: dict[tuple[object, ...], tuple[Row, list[float]]] = {}
    for run, own in _of_table(reading, reading.rows) if reading.rows else _of_runs(reading):
        value = next((each for each in run.values if metric in (None, each.metric)), None)
        if value is None:
            continue
        machine, workloads = facts[run.variant]
        row = {
            "night": night,
            "benchmark": run.benchmark or "benchmark",
            "variant": run.variant,
            "metric": value.metric,
            "unit": value.unit,
            "better": value.better,
            "machine": machine,
            "workload": workloads.get(run.benchmark),
            "host": run.host,
            "ruby": run.ruby,
            "at": run.at,
            "revision": run.revision,
            "in_table": reading.rows is not None,
            "invalid": None,
            **own,
        }
        key = row["night"], run.benchmark, run.variant, value.metric, row["invalid"]
        _, values = means.setdefault(key, (row, []))
        values.append(own.get("value", value.value))
    return (row | {"value": sum(values) / len(values)} for row, values in means.values())


def _facts(reading: Reading, variant: str) -> tuple[str, dict[str | None, str]]:
    """The machine, and a digest of each benchmark's code. A new kernel or host name alone makes no other machine."""
    facts = reading.environments.get(variant, {})
    machine = [f"{fact.title} {text}" for fact, text in facts.items() if fact.title in ("cpu", "cores")]
    return ", ".join(machine), {fact.code_of: str(hash(text)) for fact, text in facts.items() if fact.code_of}


def _of_runs(reading: Reading) -> Iterator[tuple[Run, Row]]:
    for run in reading.runs:
        if not run.invalid:
            run.values = run.summarize() if run.summarize else run.values
            yield run, {}


def _of_table(reading: Reading, rows: Rows) -> Iterator[tuple[Run, Row]]:
    """A table may hold many nights, told apart by their dates or revisions."""
    theirs = {csv_table.key(title): column for title, column in rows.parameters.items()}
    ours = {name: theirs[title] for name, titles in _TITLES.items() for title in titles if title in theirs}
    ours |= {name: rows.columns[name] for name in ("value", "at", "revision", "host", "ruby") if name in rows.columns}
    columns = {name: np.asarray(column, dtype=object).tolist() for name, column in ours.items()}
    if "at" in theirs and "at" not in rows.columns:
        columns["at"] = list(theirs["at"])
    # Runs of one night may each have their own time of day.
    labels = {"revision": columns.get("revision", []), "at": [str(time)[:10] for time in columns.get("at", [])]}
    if "at" in columns and "at" not in rows.columns:
        written = [dates.IN_NAME.search(text) for text in columns["at"]]
        columns["at"] = _times(columns["at"])
        labels["at"] = [
            found["day"] if found else str(time)[:10] for found, time in zip(written, columns["at"], strict=True)
        ]
    varying = [labels[name] for name in ("at", "revision") if len(set(labels[name])) > 1]
    for at, (run, notes) in enumerate(zip(rows.run_of_row, rows.notes_of_row, strict=True)):
        own = {name: column[at] for name, column in columns.items()}
        own |= {"night": " ".join(str(each[at]) for each in varying)} if varying else {}
        failure = rows.notes[notes][1]
        # Within a table of many nights, a run that failed still shows that its night took place.
        if varying or not failure:
            yield reading.runs[run], own | {"invalid": failure and failure["message"]}


def _times(texts: list[str]) -> list[Any]:
    distinct = list(dict.fromkeys(texts))
    times = dict(zip(distinct, dates.parse(distinct, for_order=True), strict=True))
    if unknown := [text for text, time in times.items() if text and pd.isna(time)]:
        raise InputError(f"{unknown[0]!r} is no date that we know; write it as in 2026-01-31")
    return [times[text] for text in texts]
