"""The ratios of a hunt's tries, over the features of their documents."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colors
from matplotlib.axes import Axes

from rubylab.errors import InputError
from rubylab.plots import style

# A cell with fewer documents than this is mostly chance, and stays white.
MIN_IN_A_CELL = 3
# The colours span at least this factor, so that noise stays pale.
MIN_SPAN = 1.25
MAX_DOTS = 5000
_COLOURS = colors.LinearSegmentedColormap.from_list("ratio", ["#5aa9dc", "#f4f4f4", "#ee8b4a"]).with_extremes(bad="w")


def feature_map(tries: pd.DataFrame, features: Mapping[str, Sequence[Any]], *, ax: Axes | None = None) -> Axes:
    """A row for each feature, and a cell for each of its values: the median ratio of the documents that have it."""
    timed = _timed(tries)
    names = [name for name in features if timed[name].nunique() > 1] or list(features)[:1]
    medians = np.full((len(names), max(len(features[name]) for name in names)), np.nan)
    ax = style.axes(ax, 0.9 + 0.36 * len(names))
    for row, name in enumerate(names):
        for column, value in enumerate(features[name]):
            ratios = timed.loc[timed[name] == value, "ratio"]
            medians[row, column] = ratios.median() if len(ratios) >= MIN_IN_A_CELL else np.nan
            shown = f"{medians[row, column]:.2f}x" if len(ratios) >= MIN_IN_A_CELL else "-"
            ax.text(column, row, f"{value}\n{shown}", ha="center", va="center", size=7, color=style.INK, gid=style.CELL)
    span = max(np.nanmax([*np.abs(np.log(medians)).ravel(), 0]), np.log(MIN_SPAN))
    edges = [np.arange(count + 1) - 0.5 for count in medians.shape[::-1]]
    ax.pcolormesh(*edges, np.log(medians), cmap=_COLOURS, vmin=-span, vmax=span, edgecolors="white", linewidth=1)
    ax.set_yticks(range(len(names)), [name.replace("_", " ") for name in names])
    ax.set(xticks=[], ylim=(len(names) - 0.5, -0.5), frame_on=False)
    ax.set_xlabel("median ratio of times, roughly measured: orange is slower, and blue faster")
    return style.finish(ax, grid=None)


def over_feature(tries: pd.DataFrame, feature: str, values: Sequence[Any], *, ax: Axes | None = None) -> Axes:
    """A dot for each document. Without `values` to put in a row, the feature is an amount on a log scale."""
    timed = _timed(tries).dropna(subset=feature).head(MAX_DOTS)
    ax = style.axes(ax, 3.6)
    ax.set_yscale("log")
    # First, or a lone dot and its median would leave the axis no height in which to place this line.
    ax.axhline(1, color=style.GREY, linewidth=0.8)
    if values:
        places = timed[feature].map({value: at for at, value in enumerate(values)}) + style.jitter(len(timed), 0.6)
        ax.set_xticks(range(len(values)), list(map(str, values)))
        medians = [timed.loc[timed[feature] == value, "ratio"].median() for value in values]
        ax.hlines(medians, np.arange(len(values)) - 0.4, np.arange(len(values)) + 0.4, color=style.INK, zorder=3)
    else:
        places = timed[feature]
        ax.set_xscale("log")
    dots = np.where(timed["ratio"] > 1, style.RED, style.BLUE)
    ax.scatter(places, timed["ratio"], s=7, alpha=0.35, linewidths=0, color=list(dots))
    ax.set(xlabel=feature.replace("_", " "), ylabel="ratio of times (above 1 is slower)")
    style.plain_log(ax, "y", "x")
    if not values:
        style.plain_log(ax, "x")
    return style.finish(ax)


def drawable(tries: pd.DataFrame) -> pd.DataFrame:
    """Those that were drawn blindly, since steering and following a lead crowd round what is slow."""
    return tries[tries["origin"].isin(["random", "payload"]) & (tries["ratio"] > 0)]


def _timed(tries: pd.DataFrame) -> pd.DataFrame:
    if (timed := drawable(tries)).empty:
        raise InputError("this hunt timed no document, so there is nothing to draw")
    return timed
