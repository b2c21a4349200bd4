"""`rubylab.run` and `rubylab.why`: they measure a study from Python."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from rubylab import flags, measuring, readers
from rubylab.explaining.explanation import has_evidence

if TYPE_CHECKING:
    from rubylab.report.why import Why


def run(study: str | os.PathLike[str], output: str | os.PathLike[str] | None = None, **options: object) -> pd.DataFrame:
    """Measures a study file or another tool's script, as `rubylab run` does, and returns the frame of its result.

    The result is written to `output`, or else under the study's file name and the time. The options are the flags for
    measuring, as in `budget=5`, `seeds=[1, 2, 3]`, `against="main"` or `variant=["old:ruby=3.3", "new"]`.
    `metric="instructions"` counts in place of timing, `profile=True` adds profiles, and `quiet=True` hides progress.
    """
    return _measure(study, output, options, {})


def why(source: str | os.PathLike[str], output: str | os.PathLike[str] | None = None, **options: object) -> "Why":
    """Says what makes the difference, as `rubylab why` does. It takes the options of `run`, and `baseline`.

    `source` is a study, a script, or a result that holds its evidence already.
    """
    from rubylab.report.why import Why  # noqa: PLC0415 -- it draws, which `run` need not wait for

    judging = {"baseline": options.pop("baseline", None)}
    frame = readers.load(Path(source).expanduser()) if Path(source).suffix.lower() in (".json", ".gz") else None
    if frame is None or not has_evidence(frame):
        frame = _measure(source, output, options, {"explain": True})
    return Why(frame, judging)


def _measure(
    study: str | os.PathLike[str], output: str | os.PathLike[str] | None, given: dict[str, object], own: flags.Options
) -> pd.DataFrame:
    known = {**flags.in_groups("measuring", "running", "profiling", "variants")}
    known["metric"] = flags.in_groups("judging")["metric"]
    own["quiet"] = bool(given.pop("quiet", False))
    options = flags.options(given | {"output": output and os.path.expanduser(output)}, known, "`run`")
    return readers.load(measuring.measure(study, options | own))
