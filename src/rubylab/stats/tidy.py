"""Accepts any frame that a user has filtered or built, and gives it the columns that the statistics rely on."""

from typing import Any

import numpy as np
import pandas as pd

from rubylab import metrics, schema, units
from rubylab.errors import InputError

# No measurement lies beyond this or its reciprocal, and a ratio of two such values still fits a figure.
MAX_VALUE = 1e30
_DEFAULT_LABELS = {"benchmark": "benchmark", "metric": "time"}
_NEEDED = [column for column in schema.RUNS if not column.descriptive]


def tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with every column that a verdict reads, and values in standard units. Text is in sorted categories, and
    "" where it is absent. So is `better`, where nothing says it. `contrary` marks a `better` that its unit belies."""
    require(frame, "variant", "value")
    index = frame.index
    frame = frame.reset_index(drop=True)
    frame.attrs = {}
    frame = frame.assign(**{column.name: _standard_column(frame, column, index) for column in _NEEDED})
    _standardize(frame)
    _check_values(frame, index)
    return frame


def _standard_column(frame: pd.DataFrame, column: schema.Column, index: "pd.Index[int]") -> Any:
    name, is_text = column.name, column.dtype == "str"
    if name not in frame:
        return pd.Categorical([_DEFAULT_LABELS.get(name, "")]).repeat(len(frame)) if is_text else np.nan
    if not is_text:
        # A user's rounds may have names, such as the days of the week.
        return frame["round"] if name == "round" else numbers(frame, name)
    texts = frame[name].astype("str")
    if name in ("variant", *_DEFAULT_LABELS):
        _check_labels(texts, name, index)
    return texts.fillna("").astype("category")


def _check_labels(labels: "pd.Series[str]", name: str, index: "pd.Index[int]") -> None:
    if labels.hasnans:
        raise InputError(f"row {index[int(labels.isna().argmax())]} has no {name}")
    # pandas groups text only as far as its first NUL, and so would blend two labels.
    if damaged := [label for label in set(labels.tolist()) if "\0" in label]:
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


def _check_values(frame: pd.DataFrame, index: "pd.Index[int]") -> None:
    values = frame["value"].to_numpy()
    usable = (values == 0) | ((values >= 1 / MAX_VALUE) & (values <= MAX_VALUE))
    bad = ~usable & (frame["invalid"] == "").to_numpy()
    if bad.any():
        at = int(np.argmax(bad))
        limits = f", which is not between {1 / MAX_VALUE:.0e} and {MAX_VALUE:.0e}" if 0 < values[at] < np.inf else ""
        raise InputError(
            f"row {index[at]} ({frame['variant'].iloc[at]}) has the value {values[at]}{limits}; fix or drop it"
        )


def _standardize(frame: pd.DataFrame) -> None:
    names = ["metric", "unit", "better"]
    codes = frame.groupby(names, sort=False).ngroup().to_numpy()
    kinds = [
        (metric, unit, better.strip().lower()) for metric, unit, better in frame[names].drop_duplicates().to_numpy()
    ]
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
    frame["value"] = units.standardized(frame["value"].to_numpy(), written, codes)
    for name, texts in zip(names, zip(*standard, strict=True), strict=True):
        frame[name] = pd.Categorical(texts).take(codes)
    frame["contrary"] = np.array(contrary)[codes]
