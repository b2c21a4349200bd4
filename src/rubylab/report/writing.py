"""`write_report` and `write_steps`, and the saving that the command shares with them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from rubylab.errors import InputError
from rubylab.files import without_home, write_whole
from rubylab.readers.inputs import Input, flatten
from rubylab.readers.native_facts import work_of
from rubylab.report import ownership
from rubylab.report.article import Article, compose
from rubylab.report.outline import Report
from rubylab.report.writers import frame_path, writer_for
from rubylab.report.written import Written
from rubylab.stats.ordering import MetricChoice
from rubylab.thresholds import DEFAULT_MARGIN


def write_report(
    frame: pd.DataFrame,
    path: str | os.PathLike[str],
    baseline: str | None = None,
    metric: MetricChoice = None,
    margin: float | str = DEFAULT_MARGIN,
    *,
    paired: bool | None = None,
    method: str = "t",
    title: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Writes a report of exactly these rows, as .html, .md or .ipynb. A notebook shows the returned path as a link.

    It takes any frame that `compare` takes, with the same options. Figures of samples are drawn if the frame came from
    `load` and its files are still there. Without `overwrite`, it replaces only an unedited page of the same comparison.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"a report is made of a frame from `rubylab.load`, not of a {type(frame).__name__}")
    target = Path(path).expanduser()
    # A wrong ending is refused before any work is done.
    writer_for(target)
    judging = {"baseline": baseline, "metric": metric, "margin": margin, "paired": paired, "method": method}
    save(Report(_for_readers(frame), judging, title), target, overwrite=overwrite)
    return Written(target)


def write_steps(
    inputs: Iterable[Input],
    path: str | os.PathLike[str],
    metric: str | None = None,
    margin: float | str = DEFAULT_MARGIN,
    *,
    title: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Tells several results of one study as steps, as `rubylab report --steps` does. Profiles may be among them."""
    target = Path(path).expanduser()
    writer_for(target)
    names = [without_home(os.fspath(given)) for given in flatten(inputs)]
    judging = {"baseline": None, "metric": metric, "margin": margin}
    save(compose(names, {}, judging, title, [], steps=True), target, overwrite=overwrite)
    return Written(target)


def save(report: Report | Article, path: Path, *, overwrite: bool) -> None:
    sources = [Path(source).expanduser() for source in report.sources]
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise InputError(f"{path} is one of the inputs; give the report another name")
    if path.suffix.lower() != ".ipynb":
        subject = subject_of(report)
        if not overwrite:
            # Before the figures are drawn, which can take many seconds.
            ownership.check(path, subject)
        ownership.write(writer_for(path)(report, path), path, subject, overwrite=overwrite)
        return
    if (taken := next(filter(Path.exists, (path, frame_path(path))), None)) and not overwrite:
        raise InputError(f"{taken} exists and may hold your edits; give another name, or pass --overwrite")
    write_whole(writer_for(path)(report, path))


def subject_of(report: Report | Article) -> object:
    """The same for a new run of one study, and for new figures in the same files of another tool."""
    if isinstance(report, Article):
        return "steps", report.steps[0].metadata["study"]["name"] if report.steps else report.sources
    frame = report.frame
    labels = [sorted(map(str, frame[name].unique())) for name in ("benchmark", "variant") if name in frame]
    files = frame.attrs.get("metadata", {})
    ours = {_code_of(each["study"]) for each in files.values() if "study" in each}
    return labels, sorted(ours or {Path(name).name for name in files})


def _code_of(study: dict[str, Any]) -> str:
    """Without the values that blocks took along, which may be drawn anew for each run."""
    return repr([study["name"], *(work_of(each) | {"carried": None} for each in study["benchmarks"])])


def _for_readers(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy that tells only of the files that still have a row in it, and names none by the user's home folder."""
    shown = frame.reset_index(drop=True)
    sources = set(frame["source"].dropna()) if "source" in frame else set()
    if sources:
        shown["source"] = shown["source"].map({source: without_home(str(source)) for source in sources})
    for name in ("metadata", "environments"):
        files = frame.attrs.get(name, {})
        kept = {without_home(key): files[key] for key in files if key in sources or not sources}
        # pandas would copy a plain dict deeply at every step.
        shown.attrs[name] = type(files)(kept)
    return shown
