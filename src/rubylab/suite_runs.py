"""`rubylab.tests`, and the runs of a suite that the command and a Ruby cell ask for."""

import contextlib
import os
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from rubylab import flags, harness, readers, terms
from rubylab.errors import InputError
from rubylab.judging import Judging
from rubylab.report.suite import Suite
from rubylab.suites.course import Course

_OF_JUDGING = ("metric", "margin", "method")
_METRICS = ("time", "first_time", "queries", "allocations", "all")


def tests(result: str | os.PathLike[str] | None = None, **options: Any) -> Suite:
    """Compares a project's own tests between two sides, as `rubylab tests` does: `rubylab.tests(against="main")`.

    The options are the command's flags, `command` and `quiet`. Given the `result` of an earlier run, it reads that.
    """
    judging = Judging.of({name: options.pop(name) for name in _OF_JUDGING if name in options})
    if result is None:
        command, is_quiet = options.pop("command", None), bool(options.pop("quiet", False))
        # The gem gives its own, which shows the progress in a Ruby cell.
        say = options.pop("say", None)
        given = flags.options(options, flags.of_a_suite(), "`tests`", ["command", *_OF_JUDGING])
        result = measure(given | {"quiet": is_quiet}, command, judging, say)
    elif unusable := options.keys() - {"quiet", "say"}:
        raise InputError(f"a saved result is only read; for {min(unusable)!r}, leave out its name")
    return Suite(readers.load(Path(result).expanduser()), judging)


def measure(
    options: flags.Options,
    command: str | Sequence[str] | None,
    judging: Judging,
    say: Callable[[str], None] | None = None,
) -> Path:
    """Returns the path of the new result."""
    path = Path(options.pop("output", None) or f"tests-{datetime.now().astimezone():%Y%m%d-%H%M%S}.json").expanduser()
    _check(options, judging, path)
    words = command if command is None or isinstance(command, str) else list(map(str, command)) or None
    with contextlib.closing(harness.Gem()) as ruby:
        ruby.call("start_suite", command=words, options=options)
        Course(ruby.call, options, judging, say or (lambda text: ruby.call("suite_say", text=text))).run(path)
    return path


def _check(options: flags.Options, judging: Judging, path: Path) -> None:
    """Before the suite runs, which may take long."""
    if "against" not in options:
        raise InputError(terms.said("say what to compare with, as in `--against main`"))
    if options.get("rounds") == 1:
        raise InputError("a verdict needs at least two rounds")
    metrics = [judging.metric] if isinstance(judging.metric, str) else judging.metric or []
    if unknown := set(metrics) - set(_METRICS):
        raise InputError(f"a test has no metric {min(unknown)!r}; choose from {', '.join(_METRICS)}")
    if path.suffix.lower() != ".json":
        raise InputError(f"the result is kept in a file whose name ends in .json, unlike {path}")
    if path.exists() and not options.get("overwrite"):
        raise InputError(terms.said(f"{path} already exists; choose another name, or give --overwrite"))
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}")
