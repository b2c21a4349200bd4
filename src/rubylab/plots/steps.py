"""A series of patches, each against the start."""

import pandas as pd
from matplotlib.axes import Axes

from rubylab import wording
from rubylab.plots import style


def staircase(over_first: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Takes one benchmark's comparisons with the start, a row for each step."""
    rows = over_first.to_dict("records")
    ax = style.axes(ax, 1.4 + 0.36 * (len(rows) + 1))
    ax.barh(0, 1, color=style.FAINT, height=0.6)
    widest = max([1.0, *over_first[["ratio", "high"]].max(axis="columns").dropna()])
    for place, row in enumerate(rows, 1):
        if not row["ratio"] > 0:
            continue
        ax.barh(place, row["ratio"], color=style.SKY, height=0.6)
        ax.plot([row["low"], row["high"]], [place, place], color=style.INK, linewidth=1.2)
        end = row["high"] if row["high"] > 0 else row["ratio"]
        ax.text(end + widest * 0.015, place, wording.change(row, interval=False), va="center", size=8.5)
    ax.set_yticks(range(len(rows) + 1), [style.label(name, 30, 2) for name in ["the start", *over_first["candidate"]]])
    metric = wording.spoken(rows[0]["metric"])
    ax.set(xlim=(0, widest * 1.2), ylim=(len(rows) + 0.6, -0.6), xlabel=f"{metric} over that at the start, with 95% CI")
    return style.finish(ax, f"{rows[0]['benchmark']}, step by step", grid="x")
