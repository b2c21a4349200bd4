"""A value against a numeric parameter."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rubylab import stats
from rubylab.errors import InputError
from rubylab.plots import style
from rubylab.stats import crossings, jumps, sizes
from rubylab.stats.ordering import choose_metrics
from rubylab.stats.tidy import tidy
from rubylab.wording import Row

Looks = dict[str, dict[str, Any]]


def scaling(
    frame: pd.DataFrame,
    parameter: str | None = None,
    metric: str | None = None,
    *,
    benchmark: str | None = None,
    per_item: bool = False,
    baseline: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Value against a parameter on log scales, one dot per run, over a panel of the ratios. Crossovers and cliffs are
    marked. `per_item` divides the value by the parameter."""
    runs, places = sizes.by_size(frame, parameter)
    name, runs = _of_one_curve(runs, places, benchmark)
    rows = choose_metrics(tidy(runs), metric)
    rows = rows[rows["invalid"] == ""]
    if rows.empty:
        raise InputError(f"{name!r} has no valid run to draw")
    metric, parameter = str(rows["metric"].iloc[0]), places[rows["benchmark"].iloc[0]].parameter
    compared = [row | {"on_curve": places[row["benchmark"]]} for row in _comparisons(runs, baseline, metric)]
    looks = style.looks_among(frame, rows)
    ax = style.axes(ax, 5.0 if compared else 3.8)
    ax.set_xscale("log")
    of_metric = rows[rows["metric"] == metric]
    _draw_values(ax, of_metric, places, sizes.of_runs(runs, parameter, metric), looks, per_item=per_item)
    style.legend(ax, looks)
    lowest = _draw_ratios(ax, compared, looks) if compared and ax.get_subplotspec() else ax
    lowest.set_xlabel(style.label(parameter))
    style.plain_log(lowest, "x")
    style.finish(lowest, grid="both")
    return style.finish(ax, name, grid="both")


def _of_one_curve(runs: pd.DataFrame, places: dict[str, sizes.Place], name: str | None) -> tuple[str, pd.DataFrame]:
    """A family's name stands for its first curve."""
    curves = runs["benchmark"].map({benchmark: place.curve for benchmark, place in places.items()})
    if name not in set(curves) and (runs["family"] == name).any():
        name = curves[runs["family"] == name].iloc[0]
    name, _ = style.one_benchmark(pd.DataFrame({"benchmark": curves}), name)
    return name, runs[curves == name]


def _comparisons(runs: pd.DataFrame, baseline: str | None, metric: str) -> list[dict[Any, Any]]:
    rows = stats.compare(runs, baseline, metric).to_dict("records")
    return [row for row in rows if row["verdict"] != "invalid" and row["ratio"] > 0]


def _draw_values(
    ax: Axes,
    rows: pd.DataFrame,
    places: dict[str, sizes.Place],
    curves: list[sizes.Curve],
    looks: Looks,
    *,
    per_item: bool,
) -> None:
    at = np.array([places[benchmark].size for benchmark in rows["benchmark"]])
    values = rows["value"].to_numpy() / (at if per_item else 1)
    title = rows["metric"].iloc[0] + " per item" * per_item
    divisor, title = style.value_scale(values, title, rows["unit"].iloc[0])
    for curve in curves:
        look, is_own = looks[curve.variant], (rows["variant"] == curve.variant).to_numpy()
        typical = curve.column("value") / (curve.column("size") if per_item else 1) / divisor
        ax.scatter(at[is_own], values[is_own] / divisor, s=8, alpha=0.25, linewidths=0, color=look["color"])
        ax.plot(curve.column("size"), typical, linewidth=1.3, markersize=4, **look)
        for cliff in jumps.of(curve):
            ax.axvline((cliff.before * cliff.after) ** 0.5, color=look["color"], linestyle=":", linewidth=1)
            _mark(ax, cliff.after, "cliff")
    ax.set_ylabel(title)
    if values.all():
        ax.set_yscale("log")
        style.plain_log(ax, "y")
    else:
        # Such as code that allocates nothing.
        ax.set_yscale("symlog", linthresh=1)
        ax.set_ylim(bottom=-0.2)
        ax.yaxis.set_major_formatter("{x:,.8g}")


def _draw_ratios(ax: Axes, compared: list[dict[Any, Any]], looks: Looks) -> Axes:
    panel = style.split(ax, "below")
    ax.tick_params(labelbottom=False)
    panel.set_yscale("log")
    panel.axhline(1, color=style.INK, linewidth=0.8)
    for candidate in dict.fromkeys(row["candidate"] for row in compared):
        own: list[Row] = sorted((row for row in compared if row["candidate"] == candidate), key=_size)
        at, ratio, low, high = [list(map(_size, own)), *([row[end] for row in own] for end in ("ratio", "low", "high"))]
        panel.plot(at, ratio, linewidth=1.1, markersize=3, **looks[candidate])
        panel.vlines(at, low, high, color=looks[candidate]["color"], linewidth=1.2, alpha=0.6)
    for crossover in crossings.of(compared):
        for each in (ax, panel):
            each.axvspan(crossover["low"], crossover["high"], color=style.ORANGE, alpha=0.3, linewidth=0.8)
        _mark(panel, crossover["high"], "crossover")
    panel.set_ylabel(f"ratio to\n{style.baseline_label((row['baseline'] for row in compared), 14)}")
    style.plain_log(panel, "y", "x")
    return panel


def _size(row: Row) -> float:
    return float(row["on_curve"].size)


def _mark(ax: Axes, size: float, text: str) -> None:
    """Only the first of a kind gets its word, since they may lie close together."""
    if text not in [each.get_text() for each in ax.texts]:
        place = {"xycoords": ax.get_xaxis_transform(), "xytext": (3, -2), "textcoords": "offset points"}
        ax.annotate(text, (size, 1), va="top", size=8, color=style.GREY, **place)  # type: ignore[arg-type]
