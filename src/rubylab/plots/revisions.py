"""A benchmark over time, with its steps."""

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from rubylab import wording
from rubylab.plots import style
from rubylab.stats import nights
from rubylab.thresholds import DEFAULT_MARGIN

MAX_LABELLED = 8
LABEL_ROWS = 3
# The share of the axes' width that one letter of a label takes.
LETTER_WIDTH = 0.0085
MAX_SUBJECT = 32
MAX_WITH_INTERVALS = 150
# Without this, a flat history's noise would fill the figure and look like a change.
MIN_SPAN = 1.2


def history(
    frame: pd.DataFrame, benchmark: str | None = None, *, steps: pd.DataFrame | None = None, ax: Axes | None = None
) -> Axes:
    """Takes the `points` and `steps` of `rubylab.history`, or the runs of many nights as `stats.steps` does."""
    if "ratio" not in frame:
        frame, steps, _ = nights.course(frame, None, None, DEFAULT_MARGIN)
    name, points = style.one_benchmark(frame, benchmark)
    ax = style.axes(ax, 3.4)
    places = points["place"].to_numpy()
    if "value" in points and (points["value"] == 0).any():
        _values(ax, points)
    else:
        _ratios(ax, points)
    if steps is not None:
        _mark(ax, steps[steps["benchmark"] == name], places[0], places[-1])
    names = dict(zip(places, map(wording.revision, points["revision"]), strict=True))
    ticks = places[np.unique(np.searchsorted(places, np.linspace(places[0], places[-1], 9)))]
    ax.xaxis.set_major_locator(ticker.FixedLocator(ticks.tolist()))
    ax.xaxis.set_major_formatter(ticker.FuncFormatter(lambda place, _: style.label(names.get(place, ""), 16, 1)))
    ax.tick_params(axis="x", labelrotation=25)
    return style.finish(ax, name)


def _ratios(ax: Axes, points: pd.DataFrame) -> None:
    places = points["place"].to_numpy()
    if len(points) <= MAX_WITH_INTERVALS:
        ax.vlines(places, points["low"], points["high"], color=style.SKY, linewidth=1, alpha=0.6)
    ax.plot(places, points["ratio"], ".", color=style.GREY, markersize=5 if len(points) <= MAX_WITH_INTERVALS else 2)
    ax.step(places, points["level"], where="post", color=style.INK, linewidth=1.3)
    _scale(ax, points)
    metric, against = wording.spoken(points["metric"].iloc[0]), points["against"].iloc[0]
    ax.set_ylabel(style.label(f"{metric} over that of {wording.revision(against)}", 36))


def _values(ax: Axes, points: pd.DataFrame) -> None:
    """A count that is zero at times, such as the size of a leak, has no ratios."""
    ax.step(points["place"], points["value"], ".-", where="post", color=style.INK, linewidth=1.3)
    highest = points["value"].max() or 1
    # The labels of the steps need room at the top.
    ax.set(ylim=(-0.05 * highest, 1.35 * highest), ylabel=style.label(wording.spoken(points["metric"].iloc[0]), 36))


def _scale(ax: Axes, points: pd.DataFrame) -> None:
    shown = points[["ratio", "level"]].to_numpy()
    low, high = shown.min(), shown.max()
    room = max((high / low) ** 0.12, (MIN_SPAN * low / high) ** 0.5)
    ax.set(yscale="log", ylim=(low / room, high * room * (high / low) ** 0.2))
    style.plain_log(ax, "y", "x")


def _label(step: wording.Row) -> str:
    if step["kind"] == "spread":
        return f"creep: {wording.change(step, interval=False)} in all"
    size = f"{wording.revision(step['revision'])}: {wording.change(step, interval=False)}"
    lines = [size, wording.shortened(step["subject"], MAX_SUBJECT)]
    return "\n".join(style.label(line, 40, 1) for line in lines if line)


def _mark(ax: Axes, steps: pd.DataFrame, first: int, last: int) -> None:
    """The largest steps get a label, in the highest row that has room. The report's table has the others."""
    rows = steps.to_dict("records")
    largest = sorted(rows, key=lambda row: -abs(np.log(row["ratio"])) if row["ratio"] > 0 else -np.inf)[:MAX_LABELLED]
    spacing = 0.11 if any(row["subject"] for row in largest) else 0.065
    taken: list[list[tuple[float, float]]] = [[] for _ in range(LABEL_ROWS)]
    for row in largest:
        label = _label(row)
        position = (row["place"] - first) / max(last - first, 1)
        width = LETTER_WIDTH * max(map(len, label.splitlines()))
        is_late = position > 0.7
        left, right = (position - width, position) if is_late else (position, position + width)
        free = [number for number, spans in enumerate(taken) if all(b < left or right < a for a, b in spans)]
        if not free:
            continue
        taken[free[0]].append((left, right))
        ax.annotate(
            label,
            (row["place"], 0.98 - spacing * free[0]),
            xycoords=ax.get_xaxis_transform(),
            xytext=(-3 if is_late else 3, 0),
            textcoords="offset points",
            ha="right" if is_late else "left",
            va="top",
            size=8,
            color=style.VERDICT_LOOKS[row["verdict"]][0],
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5, "alpha": 0.85},
        )
    for row in rows:
        colour = style.VERDICT_LOOKS[row["verdict"]][0]
        if row["kind"] == "spread":
            ax.axvspan(row["place"] - len(row["candidates"]), row["place"], color=colour, alpha=0.07, linewidth=0)
        else:
            ax.axvline(row["place"], color=colour, linewidth=0.8, linestyle=":")
