"""A report of files, as `rubylab report` and a Ruby notebook's `report` write it."""

from pathlib import Path
from typing import Any

from rubylab.errors import InputError
from rubylab.files import without_home
from rubylab.judging import Judging
from rubylab.readers.inputs import join_input, split_input
from rubylab.report import article
from rubylab.report.outline import Report
from rubylab.report.writers import writer_for


def compose(
    inputs: list[str], path: Path, reading: dict[str, Any], judging: Judging, title: str | None, *, steps: bool
) -> Report | article.Article:
    """`reading` has the options of `load`, and `path` is where the report will go."""
    # A wrong ending is refused before any work is done.
    writer_for(path)
    names = list(map(_without_home, inputs))
    command = ["rubylab", "report", *names, *_flags(reading, judging, title), "-o", path.name]
    report = article.compose(names, reading, judging.of_compare, title, command, steps=steps)
    if isinstance(report, article.Article) and judging.fail_on:
        raise InputError("--fail-on judges one comparison of results, not steps or profiles; use `rubylab compare`")
    return report


def _without_home(given: str) -> str:
    name, pattern = split_input(given)
    return join_input(name, without_home(pattern))


def _flags(reading: dict[str, Any], judging: Judging, title: str | None) -> list[str]:
    given = reading | {"title": title}
    names = ("unit", "title", "better", "variants_from")
    flags = [f"--{name.replace('_', '-')}={given[name]}" for name in names if given.get(name)]
    flags += [f"--column={name}={column}" for name, column in reading.get("columns", {}).items()]
    flags += [f"--{name}" for name in ("paired", "pool") if given.get(name)]
    return flags + judging.flags
