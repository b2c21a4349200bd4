"""What `rubylab history` and `rubylab bisect` share."""

import os
import sys
from argparse import Namespace
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib as mpl

from rubylab import flags, wording
from rubylab.errors import InputError
from rubylab.files import PAGES
from rubylab.report.answer import GATE_FAILED
from rubylab.report.search_views import SearchReport
from rubylab.searching.request import Request


def page_of(arguments: Namespace) -> Path | None:
    output = Path(arguments.output).expanduser() if arguments.output else None
    if output and output.suffix.lower() not in (*PAGES, ".json"):
        raise InputError(f"the output's name must end in .json, .html or .md, unlike {output}")
    return output if output and output.suffix.lower() in PAGES else None


def request(arguments: Namespace) -> Request:
    """A report has its runs in a file beside it."""
    page_of(arguments)
    return Request(
        study=arguments.inputs[0],
        range=arguments.inputs[1],
        options=flags.options(
            {name: getattr(arguments, name) for name in flags.OF_A_SEARCH}, flags.of_a_search(), "it"
        ),
        metric=arguments.judging.metric,
        margin=arguments.judging.margin,
        output=Path(os.path.expanduser(arguments.output)).with_suffix(".json") if arguments.output else None,
        say=lambda text: print(wording.printable(text), file=sys.stderr),
        **{name: getattr(arguments, name) for name in ("repo", "benchmark", "max_time")},
        **{name: getattr(arguments, name) for name in ("overwrite", "script_arguments")},
    )


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise KeyboardInterrupt("Interrupted. The finished runs are kept, and the same command goes on.") from None


def show(found: SearchReport, arguments: Namespace) -> None:
    mpl.use("agg")
    sys.stdout.write(found.render(arguments.format))
    if page := page_of(arguments):
        print(f"Wrote {found.report(page, overwrite=arguments.overwrite)}", file=sys.stderr)


def gate(steps: Iterable[wording.Row], fail_on: Collection[str]) -> int:
    failed = [row for row in steps if row["verdict"] in fail_on]
    for row in failed:
        text = f"{row['verdict']}. On {row['benchmark']}, {wording.step(row)}"
        print(f"rubylab: gate failed, {wording.printable(text)}", file=sys.stderr)
    return GATE_FAILED if failed else 0
