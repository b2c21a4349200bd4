"""`Rubylab.history`, `Rubylab.bisect`, `Rubylab.hunt` and `Rubylab.tests`, on our side.

The gem keeps what a search found as an opaque `state`, and hands it back for each figure or report. So nothing is lost
when this process is replaced, as it is after the stop button.
"""

import base64
import json
import pickle
from collections.abc import Callable
from typing import Any

from rubylab import flags, hunts, suite_runs, tracing
from rubylab.hunting.screen import Call
from rubylab.report.for_ruby import Shown, link_to, png
from rubylab.report.hunt import Hunt
from rubylab.report.search_views import SearchReport


def search(
    kind: str, source: str | list[str], revisions: str | None, options: dict[str, Any], say: Callable[[str], None]
) -> dict[str, Any]:
    if revisions is not None:
        options = options | {"quiet": True} | ({} if options.get("quiet") else {"say": say})
    runs: dict[str, Callable[..., SearchReport]] = {"history": tracing.history, "bisect": tracing.bisect}
    return _for_the_gem(runs[kind](source, revisions, **options))


def hunt(options: dict[str, Any], call: Call) -> dict[str, Any]:
    """The Ruby that asks has the blocks, and so it is the one that we `call` to measure."""
    try:
        found, _ = hunts.run(hunts.request_of(flags.options(options, flags.of_a_hunt(), "a hunt")), call)
    except KeyboardInterrupt as interrupt:
        return {"interrupted": str(interrupt) or "Interrupted."}
    return _for_the_gem(found)


def suite(result: str | None, options: dict[str, Any], say: Callable[[str], None]) -> dict[str, Any]:
    showing = {"quiet": True} | ({} if options.get("quiet") else {"say": say})
    return _for_the_gem(suite_runs.tests(result, **options | showing))


def saved_hunt(paths: list[str]) -> dict[str, Any]:
    return _for_the_gem(hunts.read(paths))


def hunt_study(state: str, destination: str, number: int, overwrite: bool) -> str:
    found = _found(state)
    assert isinstance(found, Hunt)
    return str(found.study(destination, number, overwrite=overwrite))


def _for_the_gem(found: SearchReport) -> dict[str, Any]:
    return {"answer": json.loads(found.render("json")), "state": base64.b64encode(pickle.dumps(found)).decode()}


def search_view(state: str, form: str) -> str:
    return _found(state).render(form)


def search_figure(state: str, benchmark: str | None) -> str:
    return png(_found(state).plot(benchmark))


def search_report(state: str, destination: str, overwrite: bool) -> Shown:
    return link_to(_found(state).report(destination, overwrite=overwrite))


def _found(state: str) -> SearchReport:
    found: SearchReport = pickle.loads(base64.b64decode(state))
    return found
