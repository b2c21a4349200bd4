"""Has the gem measure. The statistics are imported only if it asks for advice, so that they do not sit in memory
beside a plain run."""

import importlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rubylab import harness
from rubylab.flags import Options
from rubylab.link import Services
from rubylab.sizing import advise_sizes


def measure(file: str | os.PathLike[str], options: Options, arguments: Sequence[str] = ()) -> Path:
    """Runs a study, a script with its `arguments`, or the study in a result. Returns the path of the new result."""
    path = harness.call("measure", _SERVICES, file=os.path.expanduser(file), options=options, arguments=arguments)
    return Path(os.path.relpath(path))


def time(codes: Sequence[str], options: Options, output: Path) -> None:
    harness.call("time", _SERVICES, codes=codes, options=options, output=output)


def _prepare(drawing: bool) -> None:  # noqa: ARG001 -- a run draws nothing
    importlib.import_module("rubylab.advising")


def _advise(**arguments: Any) -> object:
    return importlib.import_module("rubylab.advising").advise(**arguments)


_SERVICES: Services = {"prepare": _prepare, "advise": _advise, "advise_sizes": advise_sizes}
