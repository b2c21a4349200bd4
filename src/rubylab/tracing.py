"""`rubylab.history` and `rubylab.bisect`, for notebooks."""

import os
import sys
from pathlib import Path
from typing import Any

from rubylab import flags
from rubylab.errors import InputError
from rubylab.files import BENCHMARKS
from rubylab.readers.inputs import Input, flatten
from rubylab.readers.options import Options
from rubylab.report.bisect import Bisect
from rubylab.report.history import History
from rubylab.searching import searches
from rubylab.searching.request import Request
from rubylab.thresholds import DEFAULT_MARGIN

_OWN_OPTIONS = ("benchmark", "metric", "margin", "overwrite", "max_time")


def history(source: Input | list[Input], revisions: str | None = None, **options: Any) -> History:
    """The steps of each benchmark, as `rubylab history` finds them. The options are its flags, and `quiet`.

    With `revisions`, such as "v1.0..main" or "json@2.7.2..2.9.0", `source` is a study or a script.
    Without, it is a folder of nightly results, or the files of an earlier history, and nothing is measured.
    """
    if revisions is not None:
        shard, stride = options.pop("shard", None), options.pop("stride", None)
        return History(searches.history(_request(source, revisions, options), shard, stride))
    inputs = [os.fspath(each) for each in flatten(source)]
    if any(each.endswith(BENCHMARKS) for each in inputs):
        raise InputError("a study needs a range after it, such as v1.0..main or json@2.7.2..2.9.0")
    if journals := searches.journals_among(inputs, "history"):
        _refuse_measuring(options.keys() - {"metric", "margin"})
        options.pop("quiet", None)
        return History(searches.history_again(journals, **options))
    repo, baseline, metric = (options.pop(name, None) for name in ("repo", "baseline", "metric"))
    margin = options.pop("margin", DEFAULT_MARGIN)
    retired = options.pop("retired", ())
    if unknown := options.keys() - {"columns", "unit", "better"}:
        raise InputError(f"a history of nights has no option {min(unknown)!r}")
    names = [retired] if isinstance(retired, str) else retired
    return History(searches.of_nights(inputs, Options(**options), repo, baseline, metric, margin, names))


def bisect(study: Input, revisions: str | None = None, **options: Any) -> Bisect:
    """The revision that changed a benchmark, as `rubylab bisect` finds it. The options are its flags, and `quiet`.

    Without `revisions`, it takes the file of an earlier bisection, and nothing is measured.
    """
    if revisions is not None:
        return Bisect(*searches.bisect(_request(study, revisions, options)))
    journals = searches.journals_among([os.fspath(each) for each in flatten(study)], "bisect")
    if not journals:
        raise InputError("bisect takes a study and a range, such as v1.0..main, or the file of a bisection alone")
    _refuse_measuring(set(options))
    return Bisect(*searches.bisect_again(journals[0]))


def _refuse_measuring(names: set[str]) -> None:
    if unusable := names - {"quiet"}:
        raise InputError(f"a saved search is only read; for {min(unusable)!r}, give its study and range again")


def _request(study: Input | list[Input], revisions: str, options: dict[str, Any]) -> Request:
    if not isinstance(study, str | os.PathLike):
        raise InputError("a range of revisions is measured with one study or script")
    own = {name: options.pop(name) for name in _OWN_OPTIONS if name in options}
    output, repo = options.pop("output", None), options.pop("repo", None)
    own |= {"output": output and Path(output).expanduser(), "repo": repo and os.fspath(repo)}
    own["quiet"] = options.pop("quiet", False)
    # The gem gives its own, which shows the progress in a Ruby cell.
    if say := options.pop("say", None):
        own["say"] = say
    elif not own["quiet"]:
        own["say"] = lambda text: print(text, file=sys.stderr)
    others = [*_OWN_OPTIONS, "output", "repo", "a history's shard and stride"]
    for_gem = flags.options(options, flags.of_a_search(), "a search", others)
    return Request(os.fspath(study), revisions, options=for_gem, **own)
