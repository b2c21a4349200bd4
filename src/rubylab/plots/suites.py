"""All tests of a suite at once: how long each takes, and how that changed."""

from collections.abc import Sequence

import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from rubylab import units
from rubylab.plots import style
from rubylab.wording import Row

MAX_DOTS = 5000
# The axis spans at least this factor up and down, so that noise looks like noise.
MIN_SPAN = 1.5


def tests(rough: pd.DataFrame, rows: Sequence[Row], *, ax: Axes | None = None) -> Axes:
    """A faint dot for each test that has only a rough ratio, and a mark with its interval for each of the `rows`."""
    ax = style.axes(ax, 3.8)
    ax.set(xscale="log", yscale="log")
    others = rough[~rough["measured"] & (rough["baseline_time"] > 0) & (rough["rough_ratio"] > 0)].head(MAX_DOTS)
    ax.scatter(others["baseline_time"], others["rough_ratio"], s=7, alpha=0.35, linewidths=0, color=style.GREY)
    entries = {"roughly timed": {"color": "#bbbbbb", "marker": "o", "linestyle": ""}} if len(others) else {}
    timed = [row for row in rows if row["unit"] == "s" and row["low"] > 0 and row["verdict"] in style.VERDICT_LOOKS]
    for row in timed:
        colour, marker = style.VERDICT_LOOKS[row["verdict"]]
        ax.plot(row["baseline_value"], row["ratio"], marker=marker, color=colour, markersize=5, zorder=3)
        entries[row["verdict"]] = {"color": colour, "marker": marker, "linestyle": ""}
    low, high = ax.get_ylim()
    ax.set_ylim(min(low, 1 / MIN_SPAN), max(1.15 * high, MIN_SPAN))
    for row in timed:
        ax.vlines(row["baseline_value"], row["low"], row["high"], color=style.VERDICT_LOOKS[row["verdict"]][0], lw=1)
    ax.axhline(1, color=style.GREY, linewidth=0.8)
    ax.set(xlabel="the test's time in the baseline", ylabel="ratio of times (above 1 is slower)")
    style.plain_log(ax, "y", "x")
    style.plain_log(ax, "x")
    ax.xaxis.set_major_formatter(ticker.FuncFormatter(lambda value, _: units.quantity(value, "s")))
    style.legend(ax, entries)
    return style.finish(ax)
