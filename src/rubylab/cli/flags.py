"""Declares to argparse the flags that this command shares with the gem's own."""

from argparse import ArgumentParser, Namespace
from collections.abc import Container
from typing import Any

from rubylab import flags
from rubylab.judging import Judging


def declare(
    parser: ArgumentParser, group: str, only: Container[str] | None = None, **options_by_name: dict[str, Any]
) -> None:
    """`options_by_name` are further options of argparse for some of the flags."""
    for name, flag in flags.in_groups(group).items():
        if only is not None and name not in only:
            continue
        options: dict[str, Any] = {"help": flag["help"].replace("%", "%%")}
        if "value" in flag:
            options["metavar"] = flag["value"]
        elif "choices" in flag:
            options["choices"] = flag["choices"]
        else:
            options["action"] = "store_true"
        if flag.get("repeats"):
            options |= {"action": "append", "default": []}
        spellings = [flag["short"]] if "short" in flag else []
        parser.add_argument(*spellings, f"--{flag['name']}", **options | options_by_name.get(name, {}))


def given(arguments: Namespace, *groups: str) -> flags.Options:
    """Those of the flags in these groups that the user gave."""
    known = flags.in_groups(*groups)
    return flags.options({name: getattr(arguments, name, None) for name in known}, known, arguments.command)


def judging(arguments: Namespace) -> Judging:
    return Judging.of(given(arguments, "judging"))
