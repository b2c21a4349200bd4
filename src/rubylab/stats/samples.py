"""Picks rows from a frame of samples, which may have millions."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rubylab import schema
from rubylab.errors import InputError
from rubylab.stats.ordering import first_metric, stated_order


class SampledRun(NamedTuple):
    labels: dict[str, object]
    rows: NDArray[np.intp]


def main_samples(samples: pd.DataFrame, metric: str | None = None, phase: str | None = "measure") -> pd.DataFrame:
    """The rows of one metric and phase, without a copy where that is all of them."""
    if "phase" not in samples.columns:
        raise InputError("this needs the samples inside runs; get them with `rubylab.load_samples`")
    keep = samples["metric"] == (metric or _main_metric(samples))
    if phase:
        keep &= samples["phase"] == phase
    if not keep.any():
        raise InputError(f"there are no samples of {metric or 'any metric'}; check the filter or the metric's name")
    return samples if keep.all() else samples[keep]


def _main_metric(samples: pd.DataFrame) -> str:
    places = stated_order(samples, "metric")
    return first_metric(places) if places else ""


def runs_of(samples: pd.DataFrame) -> list[SampledRun]:
    """Runs usually lie in blocks of rows, and finding those is far cheaper than hashing every row."""
    starts_a_block = np.zeros(len(samples), dtype=bool)
    starts_a_block[0] = True
    for name in schema.RUN_KEY:
        column = samples[name]
        codes = column.cat.codes.to_numpy() if isinstance(column.dtype, pd.CategoricalDtype) else column.to_numpy()
        starts_a_block[1:] |= codes[1:] != codes[:-1]
    starts = np.flatnonzero(starts_a_block)
    stops = [*starts[1:], len(samples)]
    names = [name for name in (*schema.RUN_LABELS, "unit", "metric") if name in samples]

    labels: dict[tuple[object, ...], dict[str, object]] = {}
    blocks: dict[tuple[object, ...], list[NDArray[np.intp]]] = {}
    for head, start, stop in zip(samples.iloc[starts][names].to_dict("records"), starts, stops, strict=True):
        key = tuple(head[name] for name in schema.RUN_KEY)
        labels.setdefault(key, {name: head[name] for name in names})
        blocks.setdefault(key, []).append(np.arange(start, stop))
    return [SampledRun(labels[key], np.concatenate(blocks[key])) for key in labels]
