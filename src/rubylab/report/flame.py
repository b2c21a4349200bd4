"""A flame graph as HTML. It reads well as it is, and its script adds zooming and searching where scripts may run."""

import base64
import hashlib
import html
import zlib
from dataclasses import dataclass
from importlib import resources

import pandas as pd

from rubylab import plots, units
from rubylab.explaining.amounts import roughly
from rubylab.plots.profiles import boxes, percent
from rubylab.report import markup
from rubylab.report.blocks import Picture
from rubylab.wording import printable

SCRIPT = resources.files(__package__).joinpath("flame.js").read_text(encoding="utf-8")
# A page lets this one script run, and no other.
SCRIPT_SOURCE = f"'sha256-{base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()}'"
NARROWEST = 0.001
MAX_BOXES = 1200
ROW_PIXELS = 18
COLOURS = {"ruby": ["#bfe1f6", "#a5d5f3", "#8cc9ef", "#73bdeb"], "native": ["#f7e0ad", "#f3d28a", "#efc466", "#ebb542"]}


@dataclass(repr=False)
class Flame:
    """`stacks` are one variant's, from one profiler. Each graph has the full width, however quick its variant is."""

    stacks: pd.DataFrame
    variant: str
    frames: str

    def __repr__(self) -> str:
        return printable(f"Flame graph of {self.variant}: {self.frames} frames")

    def picture(self) -> Picture:
        return Picture.of(plots.flame(self.stacks, self.variant, self.frames), repr(self), 100)

    def _repr_html_(self) -> str:
        total = float(self.stacks["seconds"].sum())
        found = sorted(boxes(self.stacks, NARROWEST), key=lambda box: (-box.width, box.depth))[:MAX_BOXES]
        height = ROW_PIXELS * (1 + max((box.depth for box in found), default=0))
        drawn = "".join(self._box(*box, total) for box in found)
        title = markup.html_text(f"{self.variant}: {self.frames} frames, {units.quantity(total, 's')} per call")
        return (
            f'<div class="rubylab-flame" style="margin:1em 0"><p style="margin:.3em 0"><strong>{title}</strong> '
            '<input type="search" placeholder="Search" aria-label="Search the functions" size="14"> '
            '<button type="button" title="Click a box to zoom in">Zoom out</button> <output></output></p>'
            f'<div style="position:relative;height:{height}px;font:11px/{ROW_PIXELS}px sans-serif;color:#1d2329;'
            f'white-space:nowrap;text-indent:3px;cursor:pointer">{drawn}</div></div><script>{SCRIPT}</script>'
        )

    def _box(self, name: str, depth: int, left: float, width: float, total: float) -> str:
        colours = COLOURS[self.frames]
        tip = html.escape(printable(f"{name}: {roughly(width, total / 30)}, {percent(width / total)}"))
        return (
            f'<div title="{tip}" style="position:absolute;overflow:hidden;outline:1px solid #fff;'
            f"left:{100 * left / total:.3f}%;width:{100 * width / total:.3f}%;bottom:{depth * ROW_PIXELS}px;"
            f'background:{colours[zlib.crc32(name.encode()) % len(colours)]}">{markup.html_text(name)}</div>'
        )
