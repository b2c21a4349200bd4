"""Where time and bytes go: flame graphs, line heat maps, differences and treemaps."""

import itertools
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
import squarify
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from rubylab import units
from rubylab.errors import InputError
from rubylab.plots import style

NARROWEST = 0.004
CHARACTERS_ACROSS = 135
Stacks = list[tuple[tuple[str, ...], float]]


class Box(NamedTuple):
    """`left` and `width` are in seconds."""

    name: str
    depth: int
    left: float
    width: float


def _choose(rows: pd.DataFrame, variant: str | None, frames: str) -> tuple[str, pd.DataFrame]:
    rows = rows[rows["frames"] == frames]
    chosen = variant or (str(rows["variant"].iloc[0]) if len(rows) else "")
    if chosen not in set(rows["variant"]):
        raise InputError(f"the profile has no {frames} frames for {variant or 'any variant'}")
    return chosen, rows[rows["variant"] == chosen]


def boxes(rows: pd.DataFrame, narrowest: float) -> list[Box]:
    """The layout of a flame graph, without the boxes that are under this share of its width."""
    stacks = sorted(zip(rows["stack"], rows["seconds"], strict=True))
    return list(_boxes(stacks, 0, 0, float(rows["seconds"].sum()) * narrowest))


def _boxes(stacks: Stacks, depth: int, left: float, least: float) -> Iterator[Box]:
    for name, group in itertools.groupby(
        (each for each in stacks if len(each[0]) > depth), key=lambda each: each[0][depth]
    ):
        inside = list(group)
        if (width := sum(seconds for _, seconds in inside)) >= least:
            yield Box(name, depth, left, width)
            yield from _boxes(inside, depth + 1, left, least)
        left += width


def flame(stacks: pd.DataFrame, variant: str | None = None, frames: str = "ruby", *, ax: Axes | None = None) -> Axes:
    """Callers below, callees above, and width for time. `frames`: "ruby" or "native"."""
    name, rows = _choose(stacks, variant, frames)
    total = float(rows["seconds"].sum())
    divisor, unit = units.scale_for(total, "s")
    layout = boxes(rows, NARROWEST)
    height = 1 + max((box.depth for box in layout), default=0)
    ax = style.axes(ax, 1.1 + 0.2 * max(height, 3))
    for function, depth, left, width in layout:
        shade = to_rgba(
            style.ORANGE if frames == "native" else style.SKY, 0.35 + zlib.crc32(function.encode()) % 5 / 10
        )
        ax.add_patch(
            Rectangle((left / divisor, depth), width / divisor, 1, facecolor=shade, edgecolor="white", linewidth=0.6)
        )
        if (room := int(CHARACTERS_ACROSS * width / total) - 1) >= 5:
            ax.text((left + total * 0.003) / divisor, depth + 0.45, style.label(function, room, 1), size=7, va="center")
    ax.set(
        xlim=(0, total / divisor),
        ylim=(0, max(height, 3)),
        yticks=[],
        xlabel=f"time per call ({unit}), callees in alphabetical order",
    )
    ax.spines["left"].set_visible(False)
    return style.finish(ax, f"{name}: {frames} frames", grid=None)


def listing(lines: pd.DataFrame) -> list[tuple[str, float | None]]:
    """Each line of one heat map with its share. A file's name has none."""
    found: list[tuple[str, float | None]] = []
    for file, own in lines.groupby("file", sort=False):
        found.append((str(file), None))
        previous = None
        for row in own.sort_values("line").to_dict("records"):
            found += [("", 0.0)] if previous not in (None, row["line"] - 1) else []
            found.append((f"{row['line']:>5}  {row['text']}", row["share"]))
            previous = row["line"]
    return found


def percent(share: float) -> str:
    """Some thousands of samples give no decimal."""
    return f"{share:.0%}" if share >= 0.01 else "<1%" if share else ""


def shade(share: float, lines: pd.DataFrame) -> float:
    return float(0.08 + 0.8 * share / lines["share"].max())


def heat(lines: pd.DataFrame, variant: str | None = None, frames: str = "ruby", *, ax: Axes | None = None) -> Axes:
    """The hottest source lines among their neighbours, each shaded by its share of the samples."""
    name, rows = _choose(lines, variant, frames)
    shown_lines = listing(rows)
    ax = style.axes(ax, 0.6 + 0.17 * len(shown_lines))
    ax.set(xlim=(0, 1), ylim=(len(shown_lines), 0))
    ax.set_axis_off()
    style.finish(ax, f"{name}: share of samples by line", grid=None)
    for at, (text, share) in enumerate(shown_lines):
        if share:
            ax.add_patch(Rectangle((0, at), 1, 1, color=style.ORANGE, alpha=shade(share, rows), linewidth=0))
        shown = text if share is None else f"{percent(share):>6}{text}"
        family = ["DejaVu Sans Mono", *style.fonts()]
        ax.text(
            0.004,
            at + 0.55,
            shown[:128],
            size=7.5,
            va="center",
            family=family,
            weight="bold" if share is None else "normal",
            parse_math=False,
        )
    return ax


def profile_difference(own_time: pd.DataFrame, candidate: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The functions whose own time changed most from the first variant. Takes `Profile.own_time()`."""
    if len(own_time.columns) < 2 or (candidate and candidate not in own_time):
        raise InputError(f"a difference needs two of the profiled variants, which are {list(own_time.columns)}")
    base, other = own_time.columns[0], candidate or own_time.columns[-1]
    change = own_time[other] - own_time[base]
    change = change[change.abs().nlargest(12).index].sort_values()
    divisor, unit = units.scale_for(change.abs().max(), "s")
    ax = style.axes(ax, 1.2 + 0.26 * len(change))
    ax.barh(range(len(change)), change / divisor, color=[style.BLUE if value < 0 else style.RED for value in change])
    ax.axvline(0, color=style.INK, linewidth=0.8)
    ax.set_yticks(range(len(change)), [style.label(name, 40, 1) for name in change.index])
    ax.set(xlabel=f"change in own time per call ({unit}); left is time saved", ylim=(len(change) - 0.4, -0.6))
    return style.finish(ax, f"From {base} to {other}", grid="x")


def treemap(
    sizes: "pd.Series[float]", unit: str = "B", *, title: str | None = None, most: int = 28, ax: Axes | None = None
) -> Axes:
    """One rectangle for each label of `sizes`, its area in proportion. The smallest are gathered into one."""
    sizes = sizes[sizes > 0].sort_values(ascending=False)
    if sizes.empty:
        raise InputError("a treemap needs a size above zero")
    parts = list(sizes.head(most).items()) + (
        [(f"{len(sizes) - most} others", sizes.iloc[most:].sum())] if len(sizes) > most else []
    )
    parts.sort(key=lambda part: -part[1])
    across, down = 120.0, 64.0  # about one unit to a character
    places = squarify.squarify(squarify.normalize_sizes([size for _, size in parts], across, down), 0, 0, across, down)
    ax = style.axes(ax, 4.9)
    for (name, size), box in zip(parts, places, strict=True):
        colour = to_rgba(style.SKY, 0.2 + 0.7 * size / parts[0][1]) if name in sizes.index else style.FAINT
        ax.add_patch(
            Rectangle((box["x"], box["y"]), box["dx"], box["dy"], facecolor=colour, edgecolor="white", linewidth=1.5)
        )
        if box["dx"] > 7 and box["dy"] > 4.4:
            # A key path says most at its end, so it is broken at its dots and loses its start first.
            steps = re.split(r"(?<=\.)", str(name))[-(int(box["dy"] / 2.1) - 1) :]
            text = "\n".join(style.label(step, int(box["dx"]) - 1, 1) for step in steps)
            ax.text(box["x"] + 0.6, box["y"] + 0.7, f"{text}\n{units.quantity(size, unit)}", size=7.5, va="top")
    ax.set(xlim=(0, across), ylim=(down, 0))
    ax.set_axis_off()
    return style.finish(ax, f"{title or 'In all'}: {units.quantity(sizes.sum(), unit)}", grid=None)
