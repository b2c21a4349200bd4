"""Samples in the order in which they were taken."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rubylab.plots import style
from rubylab.stats.groups import Floats
from rubylab.stats.samples import main_samples, runs_of

MAX_DOTS = 20_000


def _prepare(
    samples: pd.DataFrame, benchmark: str | None, metric: str | None, phase: str | None
) -> tuple[str, pd.DataFrame, Floats, str]:
    name, rows = style.one_benchmark(samples, benchmark)
    rows = main_samples(rows, metric, phase)
    values = rows["value"].to_numpy()
    divisor, title = style.value_scale(
        values[:: len(values) // 1000 + 1], str(rows["metric"].iloc[0]), str(rows["unit"].iloc[0])
    )
    return name, rows, values / divisor, title


def timeline(
    samples: pd.DataFrame, metric: str | None = None, *, benchmark: str | None = None, ax: Axes | None = None
) -> Axes:
    """The run as it happened: a faint dot per sample, and a line through each process's mean.

    Lines that rise and fall together show the machine changing speed, which pairing cancels.
    """
    name, rows, values, title = _prepare(samples, benchmark, metric, "measure")
    clocked = bool(rows["at"].notna().all() and rows["pair"].notna().all())
    at = rows["at"].to_numpy() - rows["at"].min() if clocked else np.arange(len(rows), dtype=float)
    calls, looks = rows["calls"].to_numpy(), style.looks_among(samples, rows)
    ax = style.axes(ax, 3.8)
    ax.set(
        yscale="log", xlabel="time into the run (s)" if clocked else "sample, in the order of the files", ylabel=title
    )
    stride = len(rows) // MAX_DOTS + 1
    processes = runs_of(rows)
    for variant, look in looks.items():
        own = [places for labels, places in processes if labels["variant"] == variant]
        dots = np.concatenate(own)[::stride]
        ax.plot(
            at[dots],
            values[dots],
            ".",
            color=look["color"],
            markersize=3,
            alpha=0.3,
            markeredgewidth=0,
            rasterized=True,
        )
        means = sorted((at[places].mean(), np.average(values[places], weights=calls[places])) for places in own)
        ax.plot(*zip(*means, strict=True), linewidth=1, markersize=4, zorder=3, **look)
    style.plain_log(ax, "y")
    style.legend(ax, looks)
    return style.finish(ax, name)


def warmup(
    samples: pd.DataFrame, metric: str | None = None, *, benchmark: str | None = None, ax: Axes | None = None
) -> Axes:
    """Speed against a process's work so far, warm-up included. The band spans the middle half of processes."""
    name, rows, values, title = _prepare(samples, benchmark, metric, None)
    calls, looks = rows["calls"].to_numpy(), style.looks_among(samples, rows)
    ax = style.axes(ax, 3.8)
    ax.set(xscale="log", yscale="log", xlabel="calls, frames or requests timed so far in the process", ylabel=title)
    processes = runs_of(rows)
    for variant, look in looks.items():
        curves = [
            (np.cumsum(calls[places]), values[places]) for labels, places in processes if labels["variant"] == variant
        ]
        edges = np.unique(
            np.geomspace(min(done[0] for done, _ in curves), max(done[-1] for done, _ in curves), 45).round()
        )
        binned = pd.DataFrame(
            [pd.Series(own).groupby(np.searchsorted(edges, done)).mean() for done, own in curves]
        ).sort_index(axis=1)
        low, middle, high = (binned.quantile(share).to_numpy() for share in (0.25, 0.5, 0.75))
        across = edges[np.minimum(binned.columns.to_numpy(dtype=int), len(edges) - 1)]
        ax.fill_between(across, low, high, color=look["color"], alpha=0.15, linewidth=0)
        ax.plot(across, middle, linewidth=1.4, markersize=4, markevery=5, **look)
    style.plain_log(ax, "x")
    style.plain_log(ax, "y")
    style.legend(ax, looks)
    return style.finish(ax, name)


def gauge(
    samples: pd.DataFrame, metric: str = "memory", *, benchmark: str | None = None, ax: Axes | None = None
) -> Axes:
    """Something that a server was asked now and then, such as its memory, with one line per process."""
    name, rows, values, title = _prepare(samples, benchmark, metric, None)
    at, looks = rows["at"].to_numpy(), style.looks_among(samples, rows)
    ax = style.axes(ax, 3.6)
    for labels, places in runs_of(rows):
        ax.plot(
            at[places] - at[places[0]],
            values[places],
            linewidth=1,
            alpha=0.75,
            markersize=4,
            markevery=[-1],
            **looks[str(labels["variant"])],
        )
    ax.set(xlabel="time since the load began (s)", ylabel=title)
    style.legend(ax, looks)
    return style.finish(ax, name)
