"""`rubylab compare`, and the printing that other commands share with it."""

import sys
from argparse import Namespace
from typing import Any

import pandas as pd

from rubylab import readers
from rubylab.report import answer
from rubylab.wording import printable


def main(arguments: Namespace) -> int:
    return print_verdicts(readers.load(*arguments.inputs, **reading_options(arguments)), arguments)


def reading_options(arguments: Namespace) -> dict[str, Any]:
    names = ("unit", "paired", "better", "variants_from", "pool")
    return {"columns": dict(arguments.column)} | {name: getattr(arguments, name) for name in names}


def print_verdicts(frame: pd.DataFrame, arguments: Namespace) -> int:
    return give(answer.of(frame, arguments.judging, arguments.format))


def give(found: answer.Answer) -> int:
    """Prints it, and returns its status."""
    sys.stdout.write(found.text)
    for remark in found.remarks:
        print(f"rubylab: {printable(remark)}", file=sys.stderr)
    return found.status
