"""`rubylab.run` and `rubylab.why`: they measure a study from Python."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from rubylab import harness, readers
from rubylab.cli import flags
from rubylab.explaining.explanation import has_evidence

if TYPE_CHECKING:
    from rubylab.report.why import Why


def run(study: str | os.PathLike[str], output: str | os.PathLike[str] | None = None, **options: object) -> pd.DataFrame:
    """Measures a study file or a benchmark-ips script, as `rubylab run` does, and returns the frame of its result.

    The result is written to `output`, or else under the study's file name and the time. The options are the flags for
    measuring, as in `budget=5`, `seeds=[1, 2, 3]`, `against="main"` or `variant=["old:ruby=3.3", "new"]`.
    `metric="instructions"` counts in place of timing, `profile=True` adds profiles, and `quiet=True` hides progress.
    """
    return _measure(study, output, options, [])


def why(source: str | os.PathLike[str], output: str | os.PathLike[str] | None = None, **options: object) -> "Why":
    """Says what makes the difference, as `rubylab why` does. It takes the options of `run`, and `baseline`.

    `source` is a study, a benchmark-ips script, or a result that holds its evidence already.
    """
    from rubylab.report.why import Why  # noqa: PLC0415 -- it draws, which `run` need not wait for

    judging = {"baseline": options.pop("baseline", None)}
    frame = readers.load(Path(source).expanduser()) if Path(source).suffix.lower() in (".json", ".gz") else None
    if frame is None or not has_evidence(frame):
        frame = _measure(source, output, options, ["--explain"])
    return Why(frame, judging)


def _measure(
    study: str | os.PathLike[str], output: str | os.PathLike[str] | None, options: dict[str, object], words: list[str]
) -> pd.DataFrame:
    words += ["--quiet"] if options.pop("quiet", False) else []
    words += _words(options | {"output": output and os.path.expanduser(output)})
    path = harness.output_of("rubylab-measure", [*words, "--print-path", "--", os.path.expanduser(study)])
    return readers.load(Path(os.path.relpath(path)))


def _words(options: dict[str, object]) -> list[str]:
    known = flags.by_attribute("measuring", "running", "profiling", "variants")
    known["metric"] = flags.by_attribute("judging")["metric"]
    return flags.of_options(options, known, "`run`")
