"""Percentiles and throughput. Each is taken per run and compared across runs: pooled requests are no replicates."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rubylab import schema
from rubylab.errors import InputError
from rubylab.notes import Note, cells
from rubylab.notes import judging as says
from rubylab.stats.comparison import compare
from rubylab.stats.groups import Floats
from rubylab.stats.intervals import ALPHA
from rubylab.stats.samples import main_samples, runs_of
from rubylab.stats.summaries import summarize
from rubylab.thresholds import DEFAULT_MARGIN


def percentiles(
    samples: pd.DataFrame,
    ranks: Sequence[float] = (50, 90, 95, 99),
    baseline: str | None = None,
    margin: float | str = DEFAULT_MARGIN,
) -> pd.DataFrame:
    """One row for each benchmark, percentile and variant.

    `value` is the typical run's percentile and `pooled` that of all samples together, as most articles print it.
    `speedup` is baseline / variant over runs, with its 95% interval; `time_saved` is (base - new) / base of `pooled`.
    """
    if not all(0 <= rank <= 100 for rank in ranks):
        raise InputError(f"percentiles lie between 0 and 100, unlike {list(ranks)}")
    samples = main_samples(samples)
    values = samples["value"].to_numpy()
    per_run, pools = [], defaultdict[tuple[object, object], list[Floats]](list)
    for labels, rows in runs_of(samples):
        own = values[rows]
        pools[labels["benchmark"], labels["variant"]].append(own)
        for rank, point in zip(ranks, np.percentile(own, ranks), strict=True):
            warning, _, notes_json = cells.write(_thin_tail(rank, len(own)))
            figures = {"metric": f"{rank:g}", "value": point, "warning": warning, "notes_json": notes_json}
            per_run.append(labels | figures)
    runs = pd.DataFrame(per_run)
    pooled = {
        (*key, f"{rank:g}"): point
        for key, parts in pools.items()
        for rank, point in zip(ranks, np.percentile(np.concatenate(parts), ranks, overwrite_input=True), strict=True)
    }
    table = summarize(runs, "all")[["benchmark", "metric", "variant", "unit", "value", "n"]]
    table["pooled"] = [pooled[key] for key in zip(table["benchmark"], table["variant"], table["metric"], strict=True)]
    found = compare(runs, baseline, "all", margin)
    base, new = (
        np.array([pooled[key] for key in zip(found["benchmark"], found[side], found["metric"], strict=True)])
        for side in ("baseline", "candidate")
    )
    changes = found[["benchmark", "metric"]].assign(
        variant=found["candidate"],
        time_saved=1 - new / base,
        speedup=1 / found["ratio"],
        low=1 / found["high"],
        high=1 / found["low"],
        verdict=found["verdict"],
        warnings=found["warnings"],
        notes=found["notes"],
    )
    table = table.merge(changes.astype(dict.fromkeys(["benchmark", "metric", "variant"], "str")), how="left")
    return table.rename(columns={"metric": "percentile"}).astype({"percentile": float})


def _thin_tail(rank: float, count: int) -> list[Note]:
    """A 95% interval on a percentile needs enough samples for one of them to lie beyond it."""
    share = max(rank, 100 - rank) / 100
    needed = math.ceil(math.log(ALPHA / 2) / math.log(share)) if share < 1 else 0
    return [says.thin_tail(percentile=rank, needed=needed)] if count < needed else []


def client_totals(samples: pd.DataFrame) -> pd.DataFrame:
    """Each client's summed request time and its count of `requests`, as samples, so that `percentiles` takes them."""
    samples = main_samples(samples)
    values, clients = samples["value"].to_numpy(), samples["client"].to_numpy()
    rows = [
        labels | {"metric": "client_total", "phase": "measure", "client": client, "value": total, "requests": count}
        for labels, at in runs_of(samples)
        for client, (total, count) in enumerate(
            zip(np.bincount(clients[at], values[at]), np.bincount(clients[at]), strict=True)
        )
        if count
    ]
    return pd.DataFrame(rows)


def throughput(totals: pd.DataFrame) -> pd.DataFrame:
    """From `client_totals` to a frame for `compare`: each run's requests over the time of its slowest client."""
    keys = [name for name in schema.RUN_LABELS if name in totals]
    runs = totals.groupby(keys, sort=False, dropna=False, observed=True)
    rates = (runs["requests"].sum() / runs["value"].max()).reset_index(name="value")
    return rates.assign(metric="throughput", unit="req/s", better="higher")
