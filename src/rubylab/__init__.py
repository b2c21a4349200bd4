"""Loads benchmark results into pandas and judges them. The Ruby gem of the same name measures.

`load` gives one row per run and metric, and so does `run`, which measures a study first. `compare` turns such a frame
into verdicts, and `write_report` into a page. `why` explains a difference, and `write_steps` tells a series of patches.
`history` and `bisect` find the revisions at which a benchmark changed, and `hunt` the documents on which it did.
`tests` finds which of a project's own tests got slower. `rubylab.stats` and `rubylab.plots` hold the rest.
"""

import importlib
from typing import TYPE_CHECKING, Any

from rubylab.errors import InputError

if TYPE_CHECKING:
    from rubylab import plots, stats
    from rubylab.hunts import hunt
    from rubylab.readers import load, load_samples
    from rubylab.report.tables import show
    from rubylab.report.writing import write_report, write_steps
    from rubylab.running import run, why
    from rubylab.stats import compare
    from rubylab.suite_runs import tests
    from rubylab.tracing import bisect, history

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "bisect",
    "compare",
    "history",
    "hunt",
    "load",
    "load_samples",
    "plots",
    "run",
    "show",
    "stats",
    "tests",
    "why",
    "write_report",
    "write_steps",
]

_HOMES = {
    "bisect": "tracing",
    "history": "tracing",
    "hunt": "hunts",
    "load": "readers",
    "load_samples": "readers",
    "compare": "stats",
    "run": "running",
    "show": "report.tables",
    "tests": "suite_runs",
    "why": "running",
    "write_report": "report.writing",
    "write_steps": "report.writing",
}


def __getattr__(name: str) -> Any:
    # Imported on first use: `rubylab run` should not hold pandas while it measures, nor `compare` wait for matplotlib.
    if name in _HOMES:
        return getattr(importlib.import_module(f"rubylab.{_HOMES[name]}"), name)
    if name in __all__:
        return importlib.import_module(f"rubylab.{name}")
    raise AttributeError(f"module 'rubylab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
