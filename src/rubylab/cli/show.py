"""`rubylab show`: what a Ruby notebook shows of a result. It prints HTML, or one figure as a PNG in Base64."""

import base64
import inspect
import json
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes

from rubylab import plots, readers, stats
from rubylab.errors import InputError
from rubylab.report import views
from rubylab.report.blocks import Picture

DPI = 100
_OF_RUNS: list[Callable[..., Axes]] = [plots.forest, plots.runs, plots.seeds, plots.trend, plots.scaling]
_OF_SAMPLES: list[Callable[..., Axes]] = [plots.timeline, plots.warmup, plots.distribution, plots.tail, plots.gauge]
FIGURES = {draw.__name__: draw for draw in _OF_RUNS + _OF_SAMPLES}


def get_ready() -> None:
    """The first figure loads the fonts, which takes longer than drawing it."""
    mpl.use("agg")
    Picture.of(plots.forest(pd.DataFrame({"variant": list("aabb"), "value": [1, 2, 3, 4]})), "")


def main(arguments: Namespace) -> int:
    mpl.use("agg")
    path = Path(arguments.result)
    if arguments.figure:
        ax = _draw(path, arguments.figure, json.loads(arguments.options))
        print(base64.b64encode(Picture.of(ax, arguments.figure, DPI).png).decode())
    else:
        frame = readers.load(path)
        print("\n".join(block._repr_html_() for block in views.verdicts(frame, stats.compare(frame), {})))
    return 0


def _draw(path: Path, name: str, options: dict[str, Any]) -> Axes:
    if name not in FIGURES:
        raise InputError(f"there is no figure {name!r}; choose from {', '.join(FIGURES)}")
    draw = FIGURES[name]
    # The forest plot hands its options on to `compare`.
    _, *parameters = inspect.signature(stats.compare if draw is plots.forest else draw).parameters.values()
    known = [each.name for each in parameters if each.name != "ax"]
    if unknown := [option for option in options if option not in known]:
        raise InputError(f"the {name} figure has no option `{unknown[0]}:`; it takes {', '.join(known)}")
    if missing := [each.name for each in parameters if each.default is each.empty and each.name not in options]:
        raise InputError(f"the {name} figure needs `{missing[0]}:`")
    load = readers.load_samples if draw in _OF_SAMPLES else readers.load
    return draw(load(path), **options)
