"""What a Ruby notebook shows and writes. services.py offers these to the gem."""

import base64
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes

from rubylab import plots, profiles, readers, stats
from rubylab.errors import InputError
from rubylab.judging import Judging
from rubylab.report import from_files, ownership, profile_views, views
from rubylab.report.blocks import Picture, Prose
from rubylab.report.section import Section
from rubylab.report.why import Why
from rubylab.report.writing import save, subject_of
from rubylab.report.written import Written

# This process has no screen, whatever the kernel that started it has chosen for itself.
mpl.use("agg")

# The "html" and the "text" of something that a cell ends with.
Shown = dict[str, str]

DPI = 100
PROFILE_VIEWS = ("hottest", "ruby", "native", "lines", "ruby-lines", "native-lines", "difference")
_OF_RUNS: list[Callable[..., Axes]] = [plots.forest, plots.runs, plots.seeds, plots.trend, plots.scaling]
_OF_SAMPLES: list[Callable[..., Axes]] = [
    plots.timeline,
    plots.warmup,
    plots.distribution,
    plots.tail,
    plots.gauge,
    plots.memory,
]
FIGURES = {draw.__name__: draw for draw in _OF_RUNS + _OF_SAMPLES}


def link_to(path: Path) -> Shown:
    written = Written(path)
    return {"html": written._repr_html_(), "text": repr(written)}


def png(ax: Axes) -> str:
    """In Base64."""
    return base64.b64encode(Picture.of(ax, "", DPI).png).decode()


def prepare() -> None:
    """The first figure loads the fonts, which takes longer than drawing it."""
    Picture.of(plots.forest(pd.DataFrame({"variant": list("aabb"), "value": [1, 2, 3, 4]})), "")


def overview(path: str) -> str:
    frame = readers.load(Path(path))
    return "".join(f"{block._repr_html_()}\n" for block in views.verdicts(frame, stats.compare(frame), {}))


def figure(path: str, name: str, options: dict[str, Any]) -> str:
    return png(_draw(Path(path), name, options))


def report(inputs: list[str], destination: str, options: dict[str, Any], free_name: bool) -> Shown:
    title, steps, overwrite = (options.pop(name, None) for name in ("title", "steps", "overwrite"))
    path = Path(destination).expanduser()
    composed = from_files.compose(inputs, path, {}, Judging.of(options), title, steps=bool(steps))
    if free_name and not overwrite:
        path = ownership.free_name(path, subject_of(composed))
    save(composed, path, overwrite=bool(overwrite))
    return link_to(path)


def why(path: str, form: str) -> str:
    return Why(readers.load(Path(path)), Judging().of_compare).render(form)


def profile(path: str, view: str) -> str:
    if view not in PROFILE_VIEWS:
        raise InputError("a profile has the frames :ruby and :native")
    found = profiles.load(Path(path))
    nothing = Prose(["The profile has nothing for this view.", *found.notes])
    return Section("", profile_views.view(found, view) or [nothing])._repr_html_()


def payload(path: str) -> str:
    return Section("", profile_views.payload(profiles.read_json(Path(path)), Path(path).name))._repr_html_()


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
