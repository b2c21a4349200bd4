"""Ratios with their intervals, and the rounds behind them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from wcwidth import wcswidth

from rubylab import stats, wording
from rubylab.errors import InputError
from rubylab.plots import style
from rubylab.stats.contrasts import contrasts
from rubylab.thresholds import DEFAULT_MARGIN

TITLE_WIDTH = 56


def forest(
    frame: pd.DataFrame,
    baseline: str | None = None,
    metric: str | list[str] | None = None,
    margin: float | str = DEFAULT_MARGIN,
    *,
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """Each comparison's ratio and 95% interval, over one dot per round. Takes the options of `compare`."""
    table = stats.compare(frame, baseline, metric, margin, **options)
    if table.empty:
        raise InputError("a forest plot needs two variants or more")
    rows = table.to_dict("records")
    places, ticks, headings = _rows(table)
    title = _title(table)
    row_height = 0.36 if any("\n" in tick for tick in ticks) else 0.26
    ax = style.axes(ax, 1.5 + 0.2 * title.count("\n") + row_height * (places[-1] + 1))
    ax.set_xscale("log")
    band = 1 + table.attrs["margin"]
    ax.axvspan(1 / band, band, color=style.GREEN, alpha=0.12, linewidth=0)
    ax.axvline(1, color=style.INK, linewidth=0.8)

    dots: list[Any] = [
        np.exp(each.log_ratios) if each.positive else []
        for each in contrasts(frame, baseline, metric, options.get("paired"))
    ]
    _draw(ax, rows, places, dots)
    ax.set_yticks(places, ticks)
    ax.set_ylim(places[-1] + 0.7, -0.7)
    for place, heading in headings.items():
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        ax.text(
            0.005, place, heading, transform=ax.get_yaxis_transform(), va="center", size=9, weight="bold", bbox=backing
        )
    for place, row in zip(places, rows, strict=True):
        change = "" if row["verdict"] == "invalid" else f"{wording.change(row, interval=False)}, "
        text = change + row["verdict"]
        ax.text(1.015, place, text, transform=ax.get_yaxis_transform(), va="center", size=8.5, gid=style.MARGIN_NOTE)
    style.plain_log(ax, "x")
    ax.set_xlabel(_axis_title(table), size=9)
    ax.tick_params(axis="y", length=0)
    ax.tick_params(axis="x", labeltop=len(rows) > 30)
    ax.spines["left"].set_visible(False)
    ax.set_title(title, loc="left", fontsize=11)
    return style.finish(ax, grid="x")


def _only(table: pd.DataFrame, name: str, otherwise: str = "") -> str:
    """What every row has in this column."""
    return str(table[name].iloc[0]) if table[name].nunique() == 1 else otherwise


def _title(table: pd.DataFrame) -> str:
    """Whatever the rows' own labels leave out."""
    benchmark = style.label(_only(table, "benchmark"), TITLE_WIDTH, 1)
    sides = [
        style.label(name, TITLE_WIDTH - 8, 1) for name in (_only(table, "candidate", "each"), _only(table, "baseline"))
    ]
    parts = ([f"{benchmark}:"] if benchmark else []) + ([sides[0], f"against {sides[1]}"] if sides[1] else [])
    return (" " if wcswidth(" ".join(parts)) <= TITLE_WIDTH else "\n").join(parts).removesuffix(":")


def _rows(table: pd.DataFrame) -> tuple[list[int], list[str], dict[int, str]]:
    """Where each row goes, its label, and the headings between groups."""
    groups = table["benchmark"] + (", " + table["metric"] if table["metric"].nunique() > 1 else "")
    sides = table["candidate"] + ("" if _only(table, "baseline") else " against " + table["baseline"])
    if groups.nunique() == 1 or sides.nunique() == 1:
        names = sides if groups.nunique() == 1 else groups
        return list(range(len(table))), [style.label(name) for name in names], {}
    places, headings = list[int](), dict[int, str]()
    for at, group in enumerate(groups):
        if at == 0 or group != groups.iloc[at - 1]:
            headings[at + len(headings)] = style.label(group, 56, 1)
        places.append(at + len(headings))
    return places, [style.label(name) for name in sides], headings


def _draw(ax: Axes, rows: list[dict[Any, Any]], places: list[int], dots: list[Any]) -> None:
    """One artist for each verdict, not for each row, so that hundreds of rows stay quick."""
    for verdict, (colour, marker) in style.VERDICT_LOOKS.items():
        own = [
            (row, place, points)
            for row, place, points in zip(rows, places, dots, strict=True)
            if row["verdict"] == verdict and row["ratio"] > 0
        ]
        if not own:
            continue
        heights = np.concatenate([place + style.jitter(len(points), 0.6) for _, place, points in own])
        ax.scatter(
            np.concatenate([points for _, _, points in own]), heights, s=9, color=to_rgba(colour, 0.3), linewidths=0
        )
        ax.plot(
            [row["ratio"] for row, _, _ in own],
            [place for _, place, _ in own],
            marker,
            color=colour,
            markersize=5.5,
            markeredgecolor="white",
            markeredgewidth=0.6,
            zorder=4,
        )
    seen = [
        1 / 1.03,
        1.03,
        *(value for points in dots for value in points),
        *(row["ratio"] for row in rows if row["ratio"] > 0),
    ]
    # An interval from two rounds can span decades. It runs off the edge, and leaves the others legible.
    low, high = min(seen), max(seen)
    ends = np.clip([end for row in rows for end in (row["low"], row["high"]) if end > 0] or [1], low / 2, high * 2)
    low, high = min(low, ends.min()), max(high, ends.max())
    pad = (high / low) ** 0.04
    ax.set_xlim(low / pad, high * pad)
    colours = [style.VERDICT_LOOKS.get(row["verdict"], (style.GREY,))[0] for row in rows]
    ax.hlines(
        places,
        [max(row["low"], low / 9) for row in rows],
        [row["high"] for row in rows],
        colors=colours,
        linewidth=2,
        zorder=3,
    )


def _axis_title(table: pd.DataFrame) -> str:
    side = {"lower": "; left is better", "higher": "; right is better"}.get(_only(table, "better"), "")
    metric = style.label(wording.spoken(_only(table, "metric", "value")), 30, 1)
    what = f"{metric} / that of {style.label(_only(table, 'baseline', 'the second name'), 30, 1)}"
    band = f"\N{PLUS-MINUS SIGN}{table.attrs['margin'] * 100:g}% margin"
    return f"{what} (log scale{side})\nbar: 95% interval, dots: runs, band: {band}"


def seeds(
    frame: pd.DataFrame,
    baseline: str | None = None,
    metric: str | None = None,
    *,
    benchmark: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each candidate's ratio under each seed, with 95% intervals. Level lines mean that the seed does not matter."""
    name, rows = style.one_benchmark(frame, benchmark)
    ratios = stats.seed_ratios(rows, baseline, metric)
    order = {seed: at for at, seed in enumerate(ratios["seed"].unique())}
    looks = {variant: look for variant, look in style.looks(frame).items() if variant in set(ratios["candidate"])}
    ax = style.axes(ax, 3.8)
    ax.set_yscale("log")
    ax.axhline(1, color=style.INK, linewidth=0.8)
    for at, (variant, look) in enumerate(looks.items()):
        own = ratios[ratios["candidate"] == variant]
        across = own["seed"].map(order) + (at - (len(looks) - 1) / 2) * 0.3 / len(looks)
        ax.plot(across, own["ratio"], linewidth=0.8, markersize=5, **look)
        ax.vlines(across, own["low"], own["high"], color=look["color"], linewidth=1.6)
    ax.set_xticks(range(len(order)), [style.label(seed, 10) for seed in order])
    what = style.label(ratios["metric"].iloc[0], 20, 1)
    ax.set(xlabel="seed", ylabel=f"{what} / that of {style.baseline_label(ratios['baseline'], 24)}")
    style.plain_log(ax, "y")
    style.legend(ax, looks, "bars: 95% interval" if ratios["low"].notna().any() else None)
    return style.finish(ax, name)
