"""What the gem may ask of us. A `path` is a result's, unless the service is for another kind of file."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rubylab import readers, terms
from rubylab.advising import advise
from rubylab.judging import Judging
from rubylab.link import Services
from rubylab.report import answer as answers
from rubylab.sizing import advise_sizes


def prepare(drawing: bool) -> None:
    """Does beside the pilots what would hold up the first answer. The statistics are imported already."""
    if drawing:
        _for_cell("report.for_ruby", "prepare")()


def check_judging(judging: dict[str, Any]) -> None:
    Judging.of(judging)


def answer(path: str, judging: dict[str, Any], form: str) -> dict[str, Any]:
    return answers.of(readers.load(Path(path)), Judging.of(judging), form)._asdict()


@terms.of(terms.Caller.RUBY)
def verdicts(path: str, judging: dict[str, Any], form: str) -> str:
    return str(answer(path, judging, form)["text"])


def _for_cell(module: str, name: str, **given: object) -> Callable[..., object]:
    """It is imported on first use, since a script that only prints its verdicts should not wait for matplotlib."""

    @terms.of(terms.Caller.RUBY)
    def service(**arguments: Any) -> object:
        return getattr(importlib.import_module(f"rubylab.{module}"), name)(**given, **arguments)

    return service


def calling_back(call: Callable[..., Any]) -> Services:
    """For a Ruby that has started us, and that we may `call` while it waits for an answer."""
    saying = {
        name: _for_cell("search_services", name, say=lambda text: call("say", text=text))
        for name in ("search", "suite")
    }
    return {**SERVICES, **saying, "hunt": _for_cell("search_services", "hunt", call=call)}


_OF_SEARCHES = ("search_view", "search_figure", "search_report", "saved_hunt", "hunt_study")
_OF_RESULTS = ("overview", "figure", "report", "why", "profile", "payload")
SERVICES: Services = {
    **{service.__name__: service for service in (prepare, check_judging, advise, advise_sizes, answer, verdicts)},
    **{name: _for_cell("report.for_ruby", name) for name in _OF_RESULTS},
    **{name: _for_cell("search_services", name) for name in _OF_SEARCHES},
}
