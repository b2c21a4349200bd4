"""Every run's own value, with the difference beside it."""

import pandas as pd
from matplotlib.axes import Axes

from rubylab import stats
from rubylab.plots import style
from rubylab.stats.groups import groups


def runs(
    frame: pd.DataFrame,
    baseline: str | None = None,
    metric: str | None = None,
    *,
    benchmark: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """One dot per run and a tick at the geometric mean. The right panel has each change with its 95% interval."""
    name, rows = style.one_benchmark(frame, benchmark)
    group = groups(rows, metric)[0]
    divisor, title = style.value_scale([side.typical for side in group.sides], group.metric, group.unit)
    ax = style.axes(ax, 1.7 + 0.42 * len(group.sides))
    looks, places = style.looks(frame), {side.name: at for at, side in enumerate(group.sides)}
    for side in group.sides:
        look, at = looks[side.name], places[side.name]
        ax.scatter(
            side.values / divisor,
            at + style.jitter(len(side.values), 0.55),
            s=16,
            alpha=0.55,
            linewidths=0,
            color=look["color"],
            marker=look["marker"],
        )
        ax.vlines(side.typical / divisor, at - 0.38, at + 0.38, color=look["color"], linewidth=2)
    ax.set_yticks(list(places.values()), [style.label(variant, 26) for variant in places])
    ax.set(xlabel=f"{title}, one dot per run", ylim=(len(places) - 0.4, -0.6))

    panel = style.split(ax, "right")
    panel.axvline(0, color=style.INK, linewidth=0.8)
    changes = stats.compare(rows, baseline, group.metric)
    for row in changes.to_dict("records"):
        look, at = looks[row["candidate"]], places[row["candidate"]]
        panel.hlines(at, 100 * (row["low"] - 1), 100 * (row["high"] - 1), color=look["color"], linewidth=2)
        panel.plot(100 * (row["ratio"] - 1), at, color=look["color"], marker=look["marker"], markersize=5)
    panel.set_xlabel(f"change from\n{style.baseline_label(changes['baseline'], 20)}\n(%, 95% interval)")
    panel.tick_params(labelleft=False, left=False)
    panel.spines["left"].set_visible(False)
    style.finish(panel, grid="x")
    return style.finish(ax, name, grid="x")
