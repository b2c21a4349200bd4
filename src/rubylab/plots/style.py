"""One look for every figure, set on the figure itself so that the user's own matplotlib settings stay as they are."""

import contextlib
import functools
import sys
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Text
from wcwidth import wcswidth

from rubylab import units
from rubylab.errors import InputError
from rubylab.stats.ordering import variant_order
from rubylab.wording import printable, spoken

# Okabe and Ito's colours for colour-blind readers, without their yellow. Shapes and dashes differ as well.
BLUE, ORANGE, GREEN, RED, PINK, SKY, INK = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#333333"
GREY, FAINT = "#777777", "#e8e8e8"
COLOURS = (INK, BLUE, ORANGE, GREEN, RED, PINK, SKY)
MARKERS = "osD^vPX<>hp*"
VERDICT_LOOKS = {
    "improved": (BLUE, "o"),
    "regressed": (RED, "s"),
    "equivalent": (GREEN, "D"),
    "inconclusive": (GREY, "^"),
}
WIDTH = 8.5
# The `gid` of a text that stands to the right of a row.
MARGIN_NOTE = "margin note"
# That of a text which must stay within its cell of a grid.
CELL = "cell"
_JAPANESE_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "IPAexGothic")


@functools.cache
def fonts() -> list[str]:
    for path in Path(sys.prefix, "fonts").glob("NotoSansCJKjp*"):
        with contextlib.suppress(OSError, RuntimeError):
            font_manager.fontManager.addfont(path)
    # A variable font is listed at its thinnest weight, and matplotlib would then complain of every label.
    for font in [font for font in font_manager.fontManager.ttflist if "CJKjp-VF" in font.fname and font.weight != 400]:
        font_manager.fontManager.ttflist += [
            font_manager.FontEntry(font.fname, name=font.name, weight=weight, size="scalable") for weight in (400, 700)
        ]
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *[name for name in _JAPANESE_FONTS if name in installed][:1]]


def label(text: object, width: int = 34, lines: int = 2) -> str:
    """A user's label, wrapped, and shortened in the middle, since labels often differ only at their end."""
    plain = " ".join(printable(str(text)).split())
    room = max(4, width * len(plain) // max(wcswidth(plain), 1))
    if len(wrapped := textwrap.wrap(plain, room)) > lines:
        half = (room * lines - 1) // 2
        short = f"{plain[:half]}\N{HORIZONTAL ELLIPSIS}{plain[-half:]}"
        wrapped = [short[at : at + room] for at in range(0, len(short), room)]
    return "\n".join(wrapped).replace("$", r"\$")


def baseline_label(baselines: Iterable[str], width: int) -> str:
    """Within one benchmark, baselines differ only if each variant is compared with the one before it."""
    names = set(baselines)
    return label(names.pop(), width, 1) if len(names) == 1 else "the one before"


def axes(ax: Axes | None, height: float) -> Axes:
    return ax or plt.subplots(figsize=(WIDTH, height), layout="constrained")[1]


def split(ax: Axes, side: Literal["right", "below"], *, shared: bool = True) -> Axes:
    """Gives a third of the Axes' room to a panel, which shares the axis that runs along both."""
    place, figure = ax.get_subplotspec(), ax.figure
    if place is None:
        raise InputError("this figure has two panels, so `ax` must come from `plt.subplots`")
    halves = (
        place.subgridspec(1, 2, width_ratios=[2, 1])
        if side == "right"
        else place.subgridspec(2, 1, height_ratios=[2, 1])
    )
    ax.set_subplotspec(halves[0])
    return figure.add_subplot(halves[1], **({"sharey" if side == "right" else "sharex": ax} if shared else {}))


def finish(ax: Axes, title: str | None = None, grid: Literal["x", "y", "both"] | None = "y") -> Axes:
    if title:
        ax.set_title(label(title, 80), loc="left", fontsize=11)
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(which="both", labelsize=9, labelfontfamily=fonts(), color=GREY)
    ax.set_axisbelow(True)
    if grid:
        ax.grid(axis=grid, color=FAINT)
    # `findobj` would make every tick, only for the layout to make others. They have their font already.
    legend = ax.get_legend()
    own = [child for child in ax.get_children() if isinstance(child, Text)]
    for text in [*own, ax.xaxis.label, ax.yaxis.label, *(legend.findobj(Text) if legend else [])]:
        text.set_fontfamily(fonts())
    return ax


def looks(frame: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """A colour, a marker and a dash for each variant. The baseline is dark grey."""
    return looks_for(variant_order(frame))


def looks_for(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    return {
        name: {
            "color": COLOURS[at % len(COLOURS)],
            "marker": MARKERS[at % len(MARKERS)],
            "linestyle": ["-", "--", ":"][at // len(COLOURS) % 3],
        }
        for at, name in enumerate(names)
    }


def legend(ax: Axes, entries: dict[str, dict[str, Any]], title: str | None = None) -> None:
    """Beside the plot, where it can hide no data."""
    handles = [Line2D([], [], markersize=5, **look) for look in entries.values()]
    names = [label(name, 24) for name in entries]
    ax.legend(handles, names, title=title, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, fontsize=9)


def plain_log(ax: Axes, which: Literal["x", "y"], suffix: str = "") -> None:
    """A log scale with ticks in plain numbers, whether it spans 2% or six decades. Call it after drawing."""
    axis = ax.xaxis if which == "x" else ax.yaxis
    low, high = ax.get_xlim() if which == "x" else ax.get_ylim()
    if high / low < 4.5:
        axis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10]))
    else:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high / low < 1000 else (1,)))
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:,.8g}{suffix}"))


def value_scale(values: Any, metric: str, unit: str) -> tuple[float, str]:
    """The divisor for these values, and the axis title that goes with it."""
    divisor, name = units.scale_for(float(np.nanmedian(values)), unit)
    return divisor, label(spoken(metric) + (f" ({name})" if name else ""), 60)


def one_benchmark(frame: pd.DataFrame, benchmark: str | None) -> tuple[str, pd.DataFrame]:
    """The rows of the named benchmark, or of the first."""
    if "benchmark" not in frame:
        return "", frame
    names: Sequence[str] = list(frame["benchmark"].unique())
    if not names or (benchmark is not None and benchmark not in names):
        raise InputError(f"there is no benchmark {benchmark!r}; there are {', '.join(map(repr, names)) or 'no rows'}")
    chosen = benchmark or names[0]
    return chosen, frame if len(names) == 1 else frame[frame["benchmark"] == chosen]


def jitter(count: int, width: float) -> Any:
    """Spreads points across a row, the same way every time."""
    return (np.arange(count) * 0.618 % 1 - 0.5) * width if count > 1 else np.zeros(count)


def looks_among(samples: pd.DataFrame, rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Of the variants in `rows`, which keep the looks that they have among all the `samples`."""
    present = set(rows["variant"].unique())
    return {variant: look for variant, look in looks(samples).items() if variant in present}
