"""Lays a finished figure out again for a phone, where a wide one would have to be cut or be too small to read."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Annotation
from matplotlib.ticker import FixedLocator, MaxNLocator
from matplotlib.transforms import Bbox

from rubylab.plots import style

WIDTH = 4.2
# Labels take more lines, and so the rows need more room.
HEIGHT_FACTOR = 1.3
FONT_SIZE = 8
CELL_FONT_SIZE = 5
MAX_SLANTED_TICKS = 9
LETTERS_ACROSS = 45


def narrow(figure: Figure) -> None:
    figure.set_size_inches(WIDTH, figure.get_figheight() * HEIGHT_FACTOR)
    side_by_side = len({ax.get_position().y0 for ax in figure.axes}) < len(figure.axes)
    for ax in figure.axes:
        _move_title(ax, figure)
        _move_legend(ax, figure)
        _wrap_labels(ax, 14 if side_by_side else 30)
        _thin_ticks(ax, 2 if side_by_side else 4)
        _slant_names(ax)
    if any(map(_notes, figure.axes)):
        figure.draw_without_rendering()
        for ax in figure.axes:
            _drop_crowded_notes(ax)


def _wrapped(text: str, width: int, lines: int) -> str:
    return style.label(text.replace(r"\$", "$"), width, lines)


def _move_title(ax: Axes, figure: Figure) -> None:
    if title := ax.get_title("left"):
        ax.set_title("", loc="left")
        figure.suptitle(_wrapped(title, 46, 4), x=0.02, ha="left", size=10, family=style.fonts())


def _move_legend(ax: Axes, figure: Figure) -> None:
    if not (legend := ax.get_legend()):
        return
    handles = [handle for handle in legend.legend_handles if handle]
    names = [text.get_text() for text in legend.get_texts()]
    font = {"family": style.fonts(), "size": FONT_SIZE}
    title = legend.get_title().get_text()
    figure.legend(handles, names, title=title, loc="outside lower left", ncols=2, frameon=False, prop=font)
    legend.remove()


def _wrap_labels(ax: Axes, width: int) -> None:
    ax.tick_params(labelsize=FONT_SIZE)
    lines = [_wrapped(line, width, 4) for line in ax.get_xlabel().split("\n")]
    ax.set_xlabel("\n".join(lines), size=FONT_SIZE)
    ax.yaxis.label.set_fontsize(FONT_SIZE)
    names = [text.get_text() for text in ax.get_yticklabels()]
    if names and isinstance(ax.yaxis.get_major_locator(), FixedLocator):
        ax.set_yticks(ax.get_yticks(), [_wrapped(name, 15, 3) for name in names])
    for text in ax.texts:
        if text.get_gid() == style.CELL:
            text.set_fontsize(CELL_FONT_SIZE)
            continue
        text.set_fontsize(FONT_SIZE - 0.5)
        is_beside = text.get_gid() == style.MARGIN_NOTE
        text.set_text(text.get_text().replace(", ", "\n") if is_beside else _wrapped(text.get_text(), 26, 2))
        # A note inside the plot must not take room from it.
        text.set_in_layout(not isinstance(text, Annotation))


def _thin_ticks(ax: Axes, most: int) -> None:
    """The ticks nearest to 1 stay, as that is where a ratio changes its meaning."""
    if isinstance(ax.xaxis.get_major_locator(), MaxNLocator):
        ax.xaxis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    elif not isinstance(ax.xaxis.get_major_locator(), FixedLocator):
        low, high = ax.get_xlim()
        ticks = [tick for tick in ax.get_xticks() if low <= tick <= high]
        stride = max(len(ticks) - 1, 0) // (most + 1) + 1
        start = ticks.index(1) % stride if 1 in ticks else 0
        ax.xaxis.set_major_locator(FixedLocator(ticks[start::stride]))


def _notes(ax: Axes) -> list[Annotation]:
    return [text for text in ax.texts if isinstance(text, Annotation)]


def _slant_names(ax: Axes) -> None:
    """Names on the horizontal axis, such as revisions, that have no room side by side. Only so many are kept."""
    if not isinstance(ax.xaxis.get_major_locator(), FixedLocator) or ax.get_xscale() == "log":
        return
    names = [label.get_text().replace("\n", " ") for label in ax.get_xticklabels()]
    if sum(len(name) + 1 for name in names) <= LETTERS_ACROSS:
        return
    stride = math.ceil(len(names) / MAX_SLANTED_TICKS)
    # From the end, since the last one matters most.
    ticks = ax.get_xticks()[::-stride][::-1]
    ax.set_xticks(ticks, names[::-stride][::-1], rotation=45, ha="right", rotation_mode="anchor")


def _drop_crowded_notes(ax: Axes) -> None:
    """They are drawn in the order of their importance, and a table has them all."""
    room = ax.get_window_extent()
    kept: list[Bbox] = []
    for note in _notes(ax):
        if note.get_window_extent().x1 > room.x1 and note.get_horizontalalignment() == "left":
            note.set(horizontalalignment="right", position=(-note.xyann[0], note.xyann[1]))
        box = note.get_window_extent()
        if box.x0 < room.x0 or any(map(box.overlaps, kept)):
            note.set_visible(False)
        else:
            kept.append(box)
