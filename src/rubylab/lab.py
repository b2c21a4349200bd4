"""What the notebooks of a checkout share: where their data is, and prose that is computed from it."""

import math
import os
import time
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from pathlib import Path

import pandas as pd
from IPython.display import display

from rubylab import wording
from rubylab.errors import InputError
from rubylab.notes import cautions
from rubylab.report.blocks import Prose
from rubylab.report.markup import markable
from rubylab.report.sections import differences, environment

__all__ = [
    "differences",
    "environment",
    "exercise",
    "listing",
    "new_result",
    "pick",
    "published",
    "recorded",
    "result",
    "results",
    "runs_folder",
    "say",
    "sentences",
]

DATA = Path(__file__).resolve().parents[2] / "data"


def runs_folder() -> Path:
    return Path(os.environ.get("RUBYLAB_RUNS", DATA / "runs"))


def pick[Choice](*, full: Choice, short: Choice) -> Choice:
    """How much a measure notebook measures, as with the gem's `Lab.pick`."""
    return full if os.environ.get("RUBYLAB_FORM", "full") == "full" else short


def new_result(name: str) -> Path:
    """Where to save a run, so that `result` finds it."""
    return _relative(runs_folder() / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}.json")


def result(name: str) -> Path:
    """The user's newest run of a study, or else the recorded one. Says which."""
    return _or_recorded(name, _own_runs(name)[-1:])[0]


def results(name: str) -> list[Path]:
    """As `result`, with all of the user's runs."""
    return _or_recorded(name, _own_runs(name))


def _own_runs(name: str) -> list[Path]:
    return sorted(runs_folder().glob(f"{name}-[0-9]*-[0-9]*.json"))


def _or_recorded(name: str, own: list[Path]) -> list[Path]:
    for path in own:
        display(Prose([f"Using your own run, {path.name}. Move it out of data/runs to see the recorded one."]))  # type: ignore[no-untyped-call]
    if own:
        return [_relative(path) for path in own]
    path = recorded(name)
    display(Prose([f"Using the recorded result, data/recorded/{path.name}. Run the measure notebook to use your own."]))  # type: ignore[no-untyped-call]
    return [path]


def recorded(name: str) -> Path:
    path = DATA / "recorded" / f"{name}.json.gz"
    if not path.exists():
        raise InputError(f"there is no run of {name!r}, yours or recorded; run its notebook in notebooks/measure")
    return _relative(path)


def published(name: str) -> pd.DataFrame:
    """A table from data/published. Versions and seeds stay text."""
    return pd.read_csv(DATA / "published" / f"{name}.csv", dtype={"variant": str, "seed": str, "ruby": str})


def say(*paragraphs: str) -> Prose:
    return Prose(list(paragraphs))


def exercise[Given](answer: Callable[[Given], object], cases: Mapping[str, tuple[Given, float]], hint: str) -> Prose:
    """Each case has a name, what `answer` is given, and the number that it should return. A blank returns None."""
    for name, (given, wanted) in cases.items():
        try:
            found = answer(given)
        except Exception as error:
            return Prose([f"Not yet: for {name}, yours raised {error!r}. {hint}"])
        if found is None:
            return Prose(["Not answered yet: write yours in place of None, and run the cell again."])
        if not isinstance(found, Real) or not math.isclose(found, wanted, rel_tol=0.001):
            shown = f"{float(found):.4g}" if isinstance(found, Real) else f"a {type(found).__name__}, and no number"
            return Prose([f"Not yet: for {name}, yours gives {shown}. {hint}"])
    return Prose(["Correct: well done."])


def sentences(comparisons: pd.DataFrame) -> Prose:
    rows = comparisons.to_dict("records")
    return Prose(cautions.headlines(rows), [wording.sentence(row) for row in rows], marks_code=markable(rows))


def listing(names: Iterable[object], otherwise: str = "none") -> str:
    texts = [str(name) for name in names] or [otherwise]
    return wording.listed(texts, len(texts))


def _relative(path: Path) -> Path:
    """A notebook's outputs get shared, so they should not name the user's folders."""
    return Path(os.path.relpath(path))
