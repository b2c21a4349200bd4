"""Flags that several commands take, with the checks of their values."""

import argparse
from collections.abc import Container

from rubylab.cli import flags


def add_table_options(command: argparse.ArgumentParser) -> None:
    text = "the title that a CSV has for one of our columns, such as value=seconds"
    command.add_argument("--column", action="append", default=[], type=_column, metavar="NAME=TITLE", help=text)
    command.add_argument("--unit", help="the unit of a CSV's values, such as ms or i/s")
    command.add_argument("--better", choices=["lower", "higher"], help="the direction of a table's values")


def add_judging(command: argparse.ArgumentParser, only: Container[str] | None = None, **helps: str) -> None:
    flags.declare(command, "judging", only, **{name: {"help": text} for name, text in helps.items()})


def _column(text: str) -> tuple[str, str]:
    name, _, title = text.partition("=")
    if not title:
        raise argparse.ArgumentTypeError(f"expected NAME=TITLE, such as value=seconds, not {text!r}")
    return name.strip().lower(), title
