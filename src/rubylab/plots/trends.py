"""Change over releases, and against a parameter."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rubylab import stats
from rubylab.plots import style
from rubylab.stats.trends import by_parameter

MAX_NAMED_LINES = 11


def trend(
    frame: pd.DataFrame,
    baseline: str | None = None,
    metric: str | None = None,
    *,
    goal: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The speed index over the variants in their order, with 95% intervals, and a line at the `goal`."""
    index = stats.speed_index(frame, baseline, metric=metric)
    order = {name: at for at, name in enumerate(style.looks(frame))}
    means = set(index.loc[index["is_mean"], "benchmark"])
    names = sorted(index["benchmark"].unique(), key=lambda name: name not in means)
    looks = style.looks_for(names)
    crowded = len(names) > MAX_NAMED_LINES + 1
    ax = style.axes(ax, 4.2)
    ax.set_yscale("log")
    for name in reversed(names):
        own = (
            index[index["benchmark"] == name].assign(place=lambda rows: rows["variant"].map(order)).sort_values("place")
        )
        look = {"color": style.SKY, "alpha": 0.5} if crowded and name != names[0] else looks[name]
        ax.plot(own["place"], own["speed"], linewidth=2.2 if name in means else 1.1, markersize=4.5, **look)
        ax.vlines(own["place"], own["low"], own["high"], color=look["color"], linewidth=1.2, alpha=0.6)
    if goal:
        ax.axhline(goal, color=style.GREY, linestyle="--", linewidth=1)
        ax.annotate(
            f"goal: {goal:g}x",
            (0.01, goal),
            xycoords=ax.get_yaxis_transform(),
            xytext=(0, -11),
            textcoords="offset points",
            size=9,
        )
    ticks = [style.label(name, 16) for name in order]
    slanted = sum(max(map(len, tick.split("\n"))) + 2 for tick in ticks) > 70
    ax.set_xticks(range(len(order)), ticks, rotation=40 * slanted, ha="right" if slanted else "center")
    ax.set_ylabel(f"speed against {style.label(index['variant'].iloc[0], 20, 1)} (log scale)")
    style.plain_log(ax, "y", "x")
    style.legend(
        ax,
        {names[0]: looks[names[0]], "each benchmark": {"color": style.SKY}} if crowded else looks,
        "bars: 95% interval",
    )
    return style.finish(ax)


def scaling(
    frame: pd.DataFrame,
    parameter: str,
    metric: str | None = None,
    *,
    benchmark: str | None = None,
    per_item: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Value against a parameter on log scales, one dot per run. `per_item` divides the value by the parameter."""
    rows = by_parameter(frame, parameter, metric)
    name, rows = style.one_benchmark(rows.assign(benchmark=rows["family"]), benchmark)
    values = rows["value"] / (rows[parameter] if per_item else 1)
    divisor, title = style.value_scale(
        values, rows["metric"].iloc[0] + (" per item" if per_item else ""), rows["unit"].iloc[0]
    )
    looks = style.looks(frame)
    ax = style.axes(ax, 3.8)
    ax.set(xscale="log", yscale="log", xlabel=style.label(parameter), ylabel=title)
    for variant, own in rows.assign(value=values / divisor).groupby("variant"):
        look, typical = (
            looks[str(variant)],
            own.groupby(parameter)["value"].agg(lambda runs: np.exp(np.log(runs).mean())),
        )
        ax.scatter(own[parameter], own["value"], s=8, alpha=0.25, linewidths=0, color=look["color"])
        ax.plot(typical.index, typical.to_numpy(), linewidth=1.3, markersize=5, **look)
    style.plain_log(ax, "x")
    style.plain_log(ax, "y")
    style.legend(ax, looks)
    return style.finish(ax, name, grid="both")
