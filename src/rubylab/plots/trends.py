"""Change over releases."""

import pandas as pd
from matplotlib.axes import Axes

from rubylab import stats
from rubylab.plots import style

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
