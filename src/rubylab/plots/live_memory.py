"""Memory against the work that was done."""

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from rubylab import units
from rubylab.plots import style
from rubylab.stats.samples import main_samples, runs_of

TITLES = {
    "live_memory": "live memory gained",
    "memory": "proportional set size",
    "resident_memory": "resident set size",
}


def memory(
    samples: pd.DataFrame, metric: str = "live_memory", *, benchmark: str | None = None, ax: Axes | None = None
) -> Axes:
    """One line for each process. A leak keeps rising, and a cache levels off.

    A server also has `memory` and `resident_memory`.
    """
    name, rows = style.one_benchmark(samples, benchmark)
    is_server = rows["metric"].isin(["resident_memory", "latency"]).any()
    rows = main_samples(rows, metric)
    values, calls = rows["value"].to_numpy(), rows["calls"].to_numpy(dtype=float)
    divisor, unit = units.scale_for(float(np.abs(values).max()), "B")
    looks = style.looks_among(samples, rows)
    ax = style.axes(ax, 3.6)
    for labels, places in runs_of(rows):
        look = looks[str(labels["variant"])]
        ax.plot(np.cumsum(calls[places]), values[places] / divisor, linewidth=1.2, alpha=0.8, markersize=3, **look)
    ax.set(xlabel="requests" if is_server else "calls", ylabel=f"{TITLES.get(metric, metric)} ({unit})")
    ax.set_xlim(left=0)
    ax.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=True))
    ax.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    style.legend(ax, looks)
    return style.finish(ax, name)
