"""What the gem may ask of us. A `path` is a result's, unless the service is for another kind of file."""

import importlib
from pathlib import Path
from typing import Any

from rubylab import readers
from rubylab.advising import advise
from rubylab.judging import Judging
from rubylab.link import Services
from rubylab.report import answer as answers


def prepare(drawing: bool) -> None:
    """Does beside the pilots what would hold up the first answer. The statistics are imported already."""
    if drawing:
        _drawing("prepare")()


def check_judging(judging: dict[str, Any]) -> None:
    Judging.of(judging)


def answer(path: str, judging: dict[str, Any], form: str) -> dict[str, Any]:
    return answers.of(readers.load(Path(path)), Judging.of(judging), form)._asdict()


def verdicts(path: str, judging: dict[str, Any], form: str) -> str:
    return str(answer(path, judging, form)["text"])


def _drawing(name: str) -> Any:
    """A script that only prints its verdicts should not wait for matplotlib."""

    def service(**arguments: Any) -> object:
        return getattr(importlib.import_module("rubylab.report.for_ruby"), name)(**arguments)

    return service


SERVICES: Services = {
    **{service.__name__: service for service in (prepare, check_judging, advise, answer, verdicts)},
    **{name: _drawing(name) for name in ("overview", "figure", "report", "why", "profile", "payload")},
}
