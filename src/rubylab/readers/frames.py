"""Readings as DataFrames. What a verdict depends on is in columns, so it survives any filter, concat or CSV."""

from typing import Any

import numpy as np
import pandas as pd

from rubylab.errors import InputError
from rubylab.readers.reading import Reading

LEADING = ["benchmark", "variant", "round", "seed", "metric", "unit", "value"]
TRAILING = ["better", "pair", "host", "source", "floor", "warning", "invalid"]
TEXT = ["benchmark", "variant", "seed", "metric", "unit", "better", "pair", "host", "source", "warning", "invalid"]


def runs_frame(readings: list[Reading]) -> pd.DataFrame:
    rows, extras = [], []
    for reading in readings:
        for run in reading.runs:
            head = (run.benchmark, run.variant, run.round, run.seed)
            origin = (run.pair, run.host, reading.source, run.floor)
            for *figures, warning in run.values:
                warnings = "\n\n".join([*run.warnings, warning] if warning else run.warnings) or None
                rows.append((*head, *figures, *origin, warnings, run.invalid))
            extras += [run.columns] * len(run.values)
    frame = pd.DataFrame(rows, columns=LEADING + TRAILING).astype(dict.fromkeys(TEXT, "str") | {"value": "float"})
    return pd.concat([frame[LEADING], pd.DataFrame(extras), frame[TRAILING]], axis="columns")


def samples_frame(readings: list[Reading]) -> pd.DataFrame:
    """Labels are categories, since millions of rows share a handful."""
    found = [(reading, run, series) for reading in readings for run in reading.runs for series in run.series]
    if not found:
        formats = ", ".join(dict.fromkeys(reading.format for reading in readings))
        raise InputError(f"these inputs ({formats}) hold one value per run and no samples inside it; use `load`")
    values = [np.asarray(series.values, dtype=float) for _, _, series in found]
    sizes = [len(part) for part in values]

    def labels(each: list[Any]) -> pd.Categorical:
        codes, names = pd.factorize(pd.Series(each, dtype="object"))
        narrow = codes.astype(np.int8 if len(names) < 127 else np.int32)
        return pd.Categorical.from_codes(np.repeat(narrow, sizes), names.astype("str"), validate=False)

    def numbers(name: str, default: float, dtype: type) -> Any:
        parts = [getattr(series, name) for _, _, series in found]
        filled = [
            np.full(size, default, dtype) if part is None else part for part, size in zip(parts, sizes, strict=True)
        ]
        return np.concatenate(filled, dtype=dtype, casting="unsafe")

    columns = {name: labels([getattr(run, name) for _, run, _ in found]) for name in ("benchmark", "variant")}
    return pd.DataFrame(
        columns
        | {"round": np.repeat(np.array([run.round for _, run, _ in found], dtype=np.int32), sizes)}
        | {"seed": labels([run.seed for _, run, _ in found])}
        | {name: labels([getattr(series, name) for _, _, series in found]) for name in ("metric", "unit", "phase")}
        | {"value": np.concatenate(values), "at": numbers("at", np.nan, np.float64)}
        | {"calls": numbers("calls", 1, np.int32), "client": numbers("client", 0, np.int32)}
        | {name: labels([getattr(run, name) for _, run, _ in found]) for name in ("pair", "invalid")},
        copy=False,
    )
