"""Accepts any frame that a user has filtered or built, and gives it the columns that the statistics rely on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rubylab import units
from rubylab.errors import InputError

Metric = str | Sequence[str] | None

_DEFAULTS = {"benchmark": "benchmark", "metric": "time"}
_OPTIONAL_TEXT = ("seed", "pair", "host", "source", "warning", "invalid")


def tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with every column present, labels as text, absent text as "", and values in standard units."""
    _require(frame, "variant", "value")
    index = frame.index
    frame = frame.reset_index(drop=True)
    frame.attrs = {}
    for name in ("variant", *_DEFAULTS):
        column = frame[name] if name in frame else pd.Series(_DEFAULTS[name], index=frame.index)
        if column.isna().any():
            raise InputError(f"row {index[int(np.argmax(column.isna()))]} has no {name}")
        frame[name] = column.astype("str")
    for name in (*_OPTIONAL_TEXT, "unit", "better"):
        frame[name] = frame[name].astype("str").fillna("") if name in frame else ""
    if "floor" not in frame:
        frame["floor"] = np.nan
    try:
        frame["value"] = frame["value"].astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"the column `value` must hold numbers ({error})") from None
    _check_values(frame, index)
    frame["better"] = frame["better"].str.strip().str.lower()
    for word in set(frame["better"]) - {"", "lower", "higher"}:
        raise InputError(f"`better` is {word!r}; it must be lower or higher")
    _standardize(frame)
    return frame


def _require(frame: pd.DataFrame, *columns: str) -> None:
    if missing := [name for name in columns if name not in frame.columns]:
        raise InputError(f"the frame needs the columns {' and '.join(missing)}; it has {list(frame.columns)}")
    if frame.empty:
        raise InputError("the frame has no rows; check the filter that made it")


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
        frame.loc[rows & (frame["better"] == ""), "better"] = units.better(metric, standard)


def variant_order(frame: pd.DataFrame) -> list[str]:
    """As they were loaded, however the frame has been sorted since; otherwise as they first appear."""
    _require(frame, "variant")
    present = [str(name) for name in frame["variant"].unique()]
    loaded = [name for name in frame.attrs.get("variants", []) if name in present]
    return loaded if len(loaded) == len(present) else present


def choose_metrics(frame: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """Without a name, each benchmark's main metric: time or throughput, unless it reports one of its own first."""
    if metric == "all":
        return frame
    available = list(frame["metric"].unique())
    if metric is None:
        main = frame.groupby("benchmark", sort=False)["metric"].transform(
            lambda names: _main_metric(list(names.unique()))
        )
        return frame[frame["metric"] == main]
    wanted = [metric] if isinstance(metric, str) else list(metric)
    for name in wanted:
        if name not in available:
            raise InputError(f"there is no metric {name!r}; these inputs have {', '.join(available)}")
    return frame[frame["metric"].isin(wanted)]


def _main_metric(names: list[str]) -> str:
    secondary = {"wall_time", "cpu_time", "gc_time", "gc_runs", "allocations", "peak_memory", "memory", "client_total"}
    return next((name for name in names if name not in secondary), names[0])


def main_samples(samples: pd.DataFrame, metric: str | None = None, phase: str | None = "measure") -> pd.DataFrame:
    """The rows of one metric and phase, without a copy where that is all of them."""
    if "phase" not in samples.columns:
        raise InputError("this needs the samples inside runs; get them with `rubylab.load_samples`")
    keep = samples["metric"] == (metric or (samples["metric"].iloc[0] if len(samples) else ""))
    if phase:
        keep &= samples["phase"] == phase
    if not keep.any():
        raise InputError(f"there are no samples of {metric or 'any metric'}; check the filter or the metric's name")
    return samples if keep.all() else samples[keep]


def runs_of(samples: pd.DataFrame) -> list[tuple[dict[str, object], "np.ndarray[tuple[int], np.dtype[np.intp]]"]]:
    """Each run's labels and the positions of its rows. Runs lie in blocks, which is far cheaper than hashing."""
    keys = ["benchmark", "variant", "round"]
    changes = np.zeros(len(samples), dtype=bool)
    changes[0] = True
    for key in keys:
        column = samples[key]
        codes = column.cat.codes.to_numpy() if isinstance(column.dtype, pd.CategoricalDtype) else column.to_numpy()
        changes[1:] |= codes[1:] != codes[:-1]
    starts = np.flatnonzero(changes)
    heads = samples.iloc[starts][
        [name for name in (*keys, "seed", "pair", "unit", "metric", "invalid") if name in samples]
    ]
    blocks: dict[tuple[object, ...], tuple[dict[str, object], list[range]]] = {}
    for head, start, stop in zip(heads.to_dict("records"), starts, [*starts[1:], len(samples)], strict=True):
        labels = {str(key): value for key, value in head.items()}
        blocks.setdefault(tuple(labels[key] for key in keys), (labels, []))[1].append(range(start, stop))
    return [
        (labels, np.concatenate([np.arange(r.start, r.stop) for r in ranges])) for labels, ranges in blocks.values()
    ]
