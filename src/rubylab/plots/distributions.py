"""Whole distributions. Curves are drawn through a few hundred quantiles, so millions of samples cost one sort."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rubylab.errors import InputError
from rubylab.plots import style
from rubylab.stats.groups import Floats, groups
from rubylab.stats.ordering import baselines, variant_order
from rubylab.stats.samples import main_samples


def _sorted_values(frame: pd.DataFrame, metric: str | None) -> tuple[dict[str, Floats], float, str]:
    """Each variant's values in order and in display units, from samples or from runs, and the axis title."""
    if "phase" in frame:
        rows = main_samples(frame, metric)
        values = rows["value"].to_numpy()
        found = {name: values[(rows["variant"] == name).to_numpy()] for name in variant_order(rows)}
        what = str(rows["metric"].iloc[0]), str(rows["unit"].iloc[0])
    else:
        group = groups(frame, metric)[0]
        found, what = {side.name: side.values for side in group.sides if not side.invalid}, (group.metric, group.unit)
    ordered = {name: np.sort(values) for name, values in found.items()}
    divisor, title = style.value_scale([values[len(values) // 2] for values in ordered.values()], *what)
    return ordered, divisor, title


def _quantiles(ordered: Floats, shares: Floats) -> Floats:
    places = shares * (len(ordered) - 1)
    below = places.astype(int)
    return np.asarray(
        ordered[below] + (ordered[np.minimum(below + 1, len(ordered) - 1)] - ordered[below]) * (places - below)
    )


def distribution(
    frame: pd.DataFrame,
    baseline: str | None = None,
    metric: str | None = None,
    *,
    kind: Literal["sorted", "cdf"] = "sorted",
    benchmark: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Overlaid sorted values or CDFs, of runs or of samples. The panel below has the change at each percentile."""
    name, rows = style.one_benchmark(frame, benchmark)
    ordered, divisor, title = _sorted_values(rows, metric)
    bases = baselines(list(ordered), baseline)
    if kind not in ("sorted", "cdf"):
        raise InputError(f"the kind must be 'sorted' or 'cdf', not {kind!r}")
    # The very ends of a large sample are single requests, and would flatten everything else.
    edge = 0.005 if min(map(len, ordered.values())) > 1000 else 0
    shares = np.linspace(edge, 1 - edge, 199)
    curves = {variant: _quantiles(values, shares) / divisor for variant, values in ordered.items()}
    looks = {variant: look for variant, look in style.looks(frame).items() if variant in curves}

    ax = style.axes(ax, 5.2)
    panel = style.split(ax, "below", shared=kind == "sorted")
    panel.axhline(0, color=style.INK, linewidth=0.8)
    for at, (variant, curve) in enumerate(curves.items()):
        look: dict[str, Any] = looks[variant] | {"markevery": (5 + 7 * at % 40, 40), "markersize": 4, "linewidth": 1.4}
        ax.plot(*((100 * shares, curve) if kind == "sorted" else (curve, 100 * shares)), **look)
        if variant in bases:
            base = curves[bases[variant]]
            panel.plot(100 * shares, 100 * (curve / np.where(base, base, np.nan) - 1), **look)
    ax.set(**({"ylabel": title} if kind == "sorted" else {"xlabel": title, "ylabel": "share at or below (%)"}))
    ax.tick_params(labelbottom=kind == "cdf")
    panel.set(xlabel="percentile", ylabel=f"change from\n{style.baseline_label(bases.values(), 16)} (%)")
    style.legend(ax, looks)
    style.finish(panel)
    return style.finish(ax, name)


def tail(
    samples: pd.DataFrame, metric: str | None = None, *, benchmark: str | None = None, ax: Axes | None = None
) -> Axes:
    """Pooled latency from the median outward, each nine given equal room. A curve ends where 10 samples lie beyond."""
    name, rows = style.one_benchmark(samples, benchmark)
    ordered, divisor, title = _sorted_values(rows, metric)
    looks = {variant: look for variant, look in style.looks(samples).items() if variant in ordered}
    ax = style.axes(ax, 3.8)
    ax.set(xscale="log", yscale="log", xlabel="percentile", ylabel=title)
    for at, (variant, values) in enumerate(ordered.items()):
        one_in = np.geomspace(2, max(len(values) / 10, 10), 120)
        ax.plot(
            one_in,
            _quantiles(values, 1 - 1 / one_in) / divisor,
            markevery=(5 * at % 24, 24),
            markersize=4,
            **looks[variant],
        )
    marks = [mark for mark in (2, 10, 100, 1e3, 1e4, 1e5, 1e6) if mark <= ax.get_xlim()[1]]
    ax.set_xticks(marks, [f"p{100 - 100 / mark:g}" for mark in marks])
    ax.set_xticks([], minor=True)
    style.plain_log(ax, "y")
    style.legend(ax, looks)
    return style.finish(ax, name, grid="both")
