"""Accepts any frame that a user has filtered or built, and gives it the columns that the statistics rely on."""

import numpy as np
import pandas as pd

from rubylab import metrics, schema, units
from rubylab.errors import InputError

_DEFAULT_LABELS = {"benchmark": "benchmark", "metric": "time"}
_NEEDED = [column for column in schema.RUNS if not column.descriptive]


def tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with every column that a verdict reads. Absent text is "", and values are in standard units."""
    require(frame, "variant", "value")
    index = frame.index
    frame = frame.reset_index(drop=True)
    frame.attrs = {}
    for name, default in _DEFAULT_LABELS.items():
        if name not in frame:
            frame[name] = default
    for name in ("variant", *_DEFAULT_LABELS):
        if frame[name].isna().any():
            raise InputError(f"row {index[int(np.argmax(frame[name].isna()))]} has no {name}")
    for column in _NEEDED:
        frame[column.name] = _standard_column(frame, column)
    _check_labels(frame)
    _check_values(frame, index)
    frame["better"] = frame["better"].str.strip().str.lower()
    if unknown := set(frame["better"]) - {"", "lower", "higher"}:
        raise InputError(f"`better` is {min(unknown)!r}; it must be lower or higher")
    _standardize(frame)
    return frame


def _standard_column(frame: pd.DataFrame, column: schema.Column) -> "pd.Series[str] | pd.Series[float] | str | float":
    is_text = column.dtype == "str"
    if column.name not in frame:
        return "" if is_text else np.nan
    if is_text:
        return frame[column.name].astype("str").fillna("")
    # A user's rounds may have names, such as the days of the week.
    return frame["round"] if column.name == "round" else numbers(frame, column.name)


def numbers(frame: pd.DataFrame, name: str) -> "pd.Series[float]":
    try:
        return frame[name].astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"the column `{name}` must hold numbers ({error})") from None


def require(frame: pd.DataFrame, *columns: str) -> None:
    if missing := [name for name in columns if name not in frame.columns]:
        raise InputError(f"the frame needs the columns {' and '.join(missing)}; it has {list(frame.columns)}")
    if frame.empty:
        raise InputError("the frame has no rows; check the filter that made it")


def _check_labels(frame: pd.DataFrame) -> None:
    """pandas groups text only as far as its first NUL, and so would blend two labels."""
    for name in ("variant", *_DEFAULT_LABELS):
        if damaged := [label for label in set(frame[name].to_numpy()) if "\0" in label]:
            raise InputError(f"the {name} {min(damaged)!r} holds a NUL character; remove it")


def _check_values(frame: pd.DataFrame, index: "pd.Index[int]") -> None:
    values = frame["value"]
    bad = (~np.isfinite(values) | (values < 0)) & (frame["invalid"] == "")
    if bad.any():
        at = int(np.argmax(bad))
        raise InputError(
            f"row {index[at]} ({frame['variant'].iloc[at]}) has the value {values.iloc[at]}; fix or drop it"
        )


def _standardize(frame: pd.DataFrame) -> None:
    kinds = frame[["metric", "unit"]].copy()
    for metric, written in kinds.drop_duplicates().itertuples(index=False):
        rows = (kinds["metric"] == metric) & (kinds["unit"] == written)
        unit = written or ("s" if metric == "time" else "")
        standard = units.standard(1, unit)[1]
        if standard != written:
            frame.loc[rows, "value"] = [units.standard(value, unit)[0] for value in frame.loc[rows, "value"]]
            frame.loc[rows, "unit"] = standard
        if unit.lower() in units.CALL_RATES:
            frame.loc[rows, ["metric", "better"]] = ["time", "lower"]
        frame.loc[rows & (frame["better"] == ""), "better"] = metrics.better(metric, standard)
