"""Accepts any frame that a user has filtered or built, and gives it the columns that the statistics rely on."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rubylab import metrics, schema, units
from rubylab.codes import Codes, combinations
from rubylab.errors import InputError

# No measurement lies beyond this or its reciprocal, and a ratio of two such values still fits a figure.
MAX_VALUE = 1e30
_DEFAULT_LABELS = {"benchmark": "benchmark", "metric": "time"}
_NEEDED = [column for column in schema.RUNS if not column.descriptive]


def tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with every column that a verdict reads, and values in standard units. Text is in sorted categories, and
    "" where it is absent. So is `better`, where nothing says it. `contrary` marks a `better` that its unit belies."""
    require(frame, "variant", "value")
    # pandas would copy `attrs`, however large, for each column that is read.
    frame = pd.DataFrame(frame, copy=False)
    columns = {column.name: _standard_column(frame, column) for column in _NEEDED}
    columns |= _standardized(columns)
    _check_values(columns, frame.index)
    others = {name: column.array for name, column in frame.items() if name not in columns}
    return pd.DataFrame(columns | others, copy=False)


def _standard_column(frame: pd.DataFrame, column: schema.Column) -> Any:
    name, is_text = column.name, column.dtype == "str"
    if name not in frame and is_text:
        return _categorical([_DEFAULT_LABELS.get(name, "")], np.zeros(len(frame), np.int8))
    if name not in frame:
        return np.full(len(frame), np.nan)
    if not is_text:
        # A user's rounds may have names, such as the days of the week.
        return frame["round"].array if name == "round" else numbers(frame, name).to_numpy()
    texts = frame[name].astype("str").to_numpy(object)
    codes, labels = pd.factorize(texts, use_na_sentinel=False)
    if name in ("variant", *_DEFAULT_LABELS):
        _check_labels(set(texts), name, frame.index[pd.isna(labels)[codes]])
    return _categorical(["" if pd.isna(label) else label for label in labels], codes)


def _categorical(labels: Sequence[str], codes: Codes) -> pd.Categorical:
    """The labels may repeat, and be in any order."""
    kind, places = _categories(tuple(labels))
    return pd.Categorical.from_codes(places[codes], dtype=kind, validate=False)


# A search compares small frames with the same labels thousands of times, and pandas is slow to make a type.
@functools.lru_cache(maxsize=64)
def _categories(labels: tuple[str, ...]) -> tuple[pd.CategoricalDtype, Codes]:
    categories, places = np.unique(np.array(labels, dtype=object), return_inverse=True)
    return pd.CategoricalDtype(pd.Index(categories, dtype=object)), places


def _check_labels(labels: set[str], name: str, rows_without: "pd.Index[int]") -> None:
    if len(rows_without):
        raise InputError(f"row {rows_without[0]} has no {name}")
    # pandas groups text only as far as its first NUL, and so would blend two labels.
    if damaged := [label for label in labels if "\0" in label]:
        raise InputError(f"the {name} {min(damaged)!r} holds a NUL character; remove it")


def numbers(frame: pd.DataFrame, name: str) -> "pd.Series[float]":
    try:
        return frame[name].astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the column `{name}` must hold numbers ({error})") from None


def require(frame: pd.DataFrame, *columns: str) -> None:
    if missing := [name for name in columns if name not in frame.columns]:
        raise InputError(f"the frame needs the columns {' and '.join(missing)}; it has {list(frame.columns)}")
    if frame.empty:
        raise InputError("the frame has no rows; check the filter that made it")


def _check_values(columns: dict[str, Any], index: "pd.Index[int]") -> None:
    values = columns["value"]
    usable = (values == 0) | ((values >= 1 / MAX_VALUE) & (values <= MAX_VALUE))
    bad = ~usable & (columns["invalid"] == "")
    if bad.any():
        at = int(np.argmax(bad))
        limits = f", which is not between {1 / MAX_VALUE:.0e} and {MAX_VALUE:.0e}" if 0 < values[at] < np.inf else ""
        raise InputError(
            f"row {index[at]} ({columns['variant'][at]}) has the value {values[at]}{limits}; fix or drop it"
        )


def _standardized(columns: dict[str, Any]) -> dict[str, Any]:
    names = ["metric", "unit", "better"]
    codes, first_rows = combinations(*(columns[name].codes for name in names))
    written_kinds = ([columns[name][row] for name in names] for row in first_rows)
    kinds = [(metric, unit, better.strip().lower()) for metric, unit, better in written_kinds]
    if unknown := {better for _, _, better in kinds} - {"", "lower", "higher"}:
        raise InputError(f"`better` is {min(unknown)!r}; it must be lower or higher")
    written = [unit or ("s" if metric == "time" else "") for metric, unit, _ in kinds]
    standard, contrary = [], []
    for (metric, _, better), unit in zip(kinds, written, strict=True):
        plain = units.standard(1, unit)[1]
        if unit.lower() in units.CALL_RATES:
            standard.append(("time", plain, "lower"))
        else:
            standard.append((metric, plain, better or metrics.direction(metric, plain)))
        implied = "higher" if unit.lower() in units.CALL_RATES else metrics.direction_of_unit(plain)
        contrary.append(bool(better and implied and better != implied))
    labels = {name: _categorical(texts, codes) for name, texts in zip(names, zip(*standard, strict=True), strict=True)}
    values = units.standardized(columns["value"], written, codes)
    return labels | {"value": values, "contrary": np.array(contrary)[codes]}
