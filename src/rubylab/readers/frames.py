"""Readings as DataFrames, with the columns that `rubylab.schema` lists."""

import itertools
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rubylab import schema
from rubylab.codes import combinations
from rubylab.errors import InputError
from rubylab.notes import cells
from rubylab.readers import order
from rubylab.readers.reading import Reading, Rows, Run

MetricOrders = dict[tuple[str | None, str], int]
# The schema's columns, and the parameters.
_Part = tuple[pd.DataFrame, pd.DataFrame]

# What a sample has where its format does not say. These take no memory, however long a slice of them is. As they stay
# alive here, pandas copies such a slice before anything is written to it.
_UNKNOWN = pd.Series(np.broadcast_to(np.nan, 2**40), copy=False)
_DEFAULTS = {
    "at": _UNKNOWN,
    "gc_time": _UNKNOWN,
    "allocations": _UNKNOWN,
    "calls": pd.Series(np.broadcast_to(np.int32(1), 2**40), copy=False),
    "client": pd.Series(np.broadcast_to(np.int32(0), 2**40), copy=False),
}


def variant_orders(readings: list[Reading]) -> dict[str, int]:
    return _numbered(order.of_variants(readings))


def _ranked_runs(readings: list[Reading], rank: str) -> Iterator[Run]:
    for reading in readings:
        yield from sorted(reading.runs, key=attrgetter(rank))


def _numbered[Key: Hashable](keys: Iterable[Key]) -> dict[Key, int]:
    return {key: number for number, key in enumerate(dict.fromkeys(keys))}


def runs_frame(readings: list[Reading]) -> pd.DataFrame:
    for run in (run for reading in readings for run in reading.runs):
        run.values = run.summarize() if run.summarize else run.values
    variants = variant_orders(readings)
    metrics = _numbered(
        (run.benchmark, value.metric) for run in _ranked_runs(readings, "metric_rank") for value in run.values
    )
    parts = []
    for are_tables, own in itertools.groupby(readings, lambda reading: reading.rows is not None):
        if are_tables:
            parts += [_of_rows(reading, reading.rows, variants, metrics) for reading in own if reading.rows]
        else:
            parts.append(_of_runs(list(own), variants, metrics))
    table, parameters = (
        own[0] if len(own) == 1 else pd.concat(own, ignore_index=True) for own in zip(*parts, strict=True)
    )
    return _with_parameters(table, parameters)


def _of_runs(readings: list[Reading], variants: dict[str, int], metrics: MetricOrders) -> _Part:
    rows: list[dict[str, object]] = []
    parameters = []
    for reading in readings:
        for run in reading.runs:
            origin = {"source": reading.source, "variant_order": variants[run.variant]}
            rows += _rows(run, origin, metrics)
            parameters += [run.parameters] * len(run.values)
    columns = {
        column.name: pd.Series([row.get(column.name) for row in rows], dtype=column.dtype).array
        for column in schema.RUNS
    }
    return pd.DataFrame(columns, copy=False), pd.DataFrame(parameters)


def _of_rows(reading: Reading, rows: Rows, variants: dict[str, int], metrics: MetricOrders) -> _Part:
    """One row is made for each Run and set of notes, and then repeated for the rows that it stands for."""
    codes, first_rows = combinations(rows.run_of_row, rows.notes_of_row)
    runs = []
    for row in first_rows:
        run, (warnings, invalid) = reading.runs[rows.run_of_row[row]], rows.notes[rows.notes_of_row[row]]
        runs.append(replace(run, round=0, warnings=[*warnings, *run.warnings], invalid=invalid))
    shared, _ = _of_runs([replace(reading, runs=runs)], variants, metrics)
    own = rows.columns | {"round": rows.rounds}
    columns = {name: own[name] if name in own else shared[name].array.take(codes) for name in shared.columns}
    return pd.DataFrame(columns, copy=False), pd.DataFrame(rows.parameters, index=pd.RangeIndex(len(codes)), copy=False)


def _rows(run: Run, origin: dict[str, object], metrics: MetricOrders) -> Iterator[dict[str, object]]:
    # A field of a Run or a Value fills the column of the same name.
    shared = vars(run) | origin | cells.write(run.warnings, run.invalid)._asdict()
    for value in run.values:
        row = shared | {"metric": value.metric, "unit": value.unit, "value": value.value, "better": value.better}
        row["metric_order"] = metrics[run.benchmark, value.metric]
        row |= value.factors
        if value.warning:
            row |= cells.write([*run.warnings, value.warning], run.invalid)._asdict()
        yield row


def _with_parameters(table: pd.DataFrame, parameters: pd.DataFrame) -> pd.DataFrame:
    """A parameter replaces a descriptive column of its name, and is renamed where a verdict needs that column."""
    needed = [column.name for column in schema.RUNS if not column.descriptive]
    parameters = parameters.rename(columns={name: f"parameter_{name}" for name in needed})
    before = [column.name for column in schema.BEFORE_PARAMETERS]
    after = [column.name for column in schema.AFTER_PARAMETERS if column.name not in parameters]
    return pd.concat([table[before], parameters, table[after]], axis="columns")


def samples_frame(readings: list[Reading]) -> pd.DataFrame:
    """Labels are categories and counts are narrow, since millions of rows share a handful of each."""
    runs = [run for reading in readings for run in reading.runs for _ in run.series]
    series = [each for reading in readings for run in reading.runs for each in run.series]
    if not series:
        formats = ", ".join(dict.fromkeys(reading.format.name for reading in readings))
        raise InputError(f"these inputs ({formats}) hold one value per run and no samples inside it; use `load`")
    values = [np.asarray(each.values, dtype=float) for each in series]
    sizes = [len(part) for part in values]
    variants = variant_orders(readings)
    metric_keys = [(run.benchmark, each.metric) for run, each in zip(runs, series, strict=True)]
    metrics = _numbered(metric_keys)

    columns: dict[str, Any] = {"value": np.concatenate(values)}
    for name in ("benchmark", "variant", "seed", "pair"):
        columns[name] = _labels([getattr(run, name) for run in runs], sizes)
    for name in ("metric", "unit", "phase"):
        columns[name] = _labels([getattr(each, name) for each in series], sizes)
    for name, default in _DEFAULTS.items():
        columns[name] = _numbers([getattr(each, name) for each in series], sizes, default)
    columns["invalid"] = _labels([run.invalid["message"] if run.invalid else None for run in runs], sizes)
    columns["round"] = np.repeat(np.array([run.round for run in runs], dtype=np.int32), sizes)
    columns["variant_order"] = _repeated([variants[run.variant] for run in runs], sizes)
    columns["metric_order"] = _repeated([metrics[key] for key in metric_keys], sizes)
    return pd.DataFrame({name: columns[name] for name in schema.SAMPLES}, copy=False)


def _repeated(codes: list[int], sizes: list[int]) -> NDArray[np.integer]:
    if not any(codes):
        # The system hands out zeros without touching memory, and most labels have one value.
        return np.zeros(sum(sizes), dtype=np.int8)
    fits_a_byte = max(codes) < np.iinfo(np.int8).max
    return np.repeat(np.array(codes, dtype=np.int8 if fits_a_byte else np.int32), sizes)


def _labels(labels: list[str | None], sizes: list[int]) -> pd.Categorical:
    codes, names = pd.factorize(pd.Series(labels, dtype="object"))
    return pd.Categorical.from_codes(_repeated(codes.tolist(), sizes), names.astype("str"), validate=False)


def _numbers(parts: list[Any], sizes: list[int], default: pd.Series) -> NDArray[np.number] | pd.Series:
    if all(part is None for part in parts):
        return default.iloc[: sum(sizes)]
    column = np.empty(sum(sizes), dtype=default.to_numpy().dtype)
    for part, stretch in zip(parts, np.split(column, np.cumsum(sizes[:-1], dtype=int)), strict=True):
        if callable(part):
            part(stretch)
        else:
            stretch[:] = default.iloc[0] if part is None else part
    return column
