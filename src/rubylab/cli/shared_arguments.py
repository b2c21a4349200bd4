"""Flags that several commands take, with the checks of their values."""

import argparse
from collections.abc import Container

from rubylab.cli import flags
from rubylab.errors import InputError
from rubylab.thresholds import DEFAULT_MARGIN, VERDICTS, parse_margin


def add_table_options(command: argparse.ArgumentParser) -> None:
    text = "the title that a CSV has for one of our columns, such as value=seconds"
    command.add_argument("--column", action="append", default=[], type=_column, metavar="NAME=TITLE", help=text)
    command.add_argument("--unit", help="the unit of a CSV's values, such as ms or i/s")
    command.add_argument("--better", choices=["lower", "higher"], help="the direction of a table's values")


def add_judging(command: argparse.ArgumentParser, only: Container[str] | None = None, **helps: str) -> None:
    options: dict[str, dict[str, object]] = {
        "metric": {"type": _metrics},
        "margin": {"type": _margin, "default": DEFAULT_MARGIN},
        "method": {"default": "t"},
        "fail_on": {"type": _verdicts, "action": "extend"},
    }
    options |= {name: options.get(name, {}) | {"help": text} for name, text in helps.items()}
    flags.declare(command, "judging", only, **options)


def _column(text: str) -> tuple[str, str]:
    name, _, title = text.partition("=")
    if not title:
        raise argparse.ArgumentTypeError(f"expected NAME=TITLE, such as value=seconds, not {text!r}")
    return name.strip().lower(), title


def _metrics(text: str) -> str | list[str]:
    return text.split(",") if "," in text else text


def _margin(text: str) -> float:
    try:
        return parse_margin(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _verdicts(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    if not set(names) <= set(VERDICTS):
        raise argparse.ArgumentTypeError(f"the verdicts are {', '.join(VERDICTS)}, not {text!r}")
    return names
