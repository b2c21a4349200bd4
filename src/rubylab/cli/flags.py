"""The flags that this command shares with the gem's own. Both read them from the gem's flags.json."""

import functools
import json
from argparse import ArgumentParser, Namespace
from typing import Any, NotRequired, TypedDict

from rubylab import harness


class Flag(TypedDict):
    """One with neither a `value` nor `choices` is a switch."""

    name: str
    help: str
    short: NotRequired[str]
    value: NotRequired[str]
    choices: NotRequired[list[str]]
    repeats: NotRequired[bool]


@functools.cache
def _groups() -> dict[str, list[Flag]]:
    groups: dict[str, list[Flag]] = json.loads((harness.GEM / "lib/rubylab/cli/flags.json").read_bytes())
    return groups


def declare(parser: ArgumentParser, group: str, **options_by_name: dict[str, Any]) -> None:
    """Values stay text, for the gem to check, unless a flag is given argparse options of its own."""
    for flag in _groups()[group]:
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
        parser.add_argument(*spellings, f"--{flag['name']}", **options | options_by_name.get(_attribute(flag), {}))


def given(arguments: Namespace, *groups: str) -> list[str]:
    """The flags of these groups that the user gave, as arguments for the gem."""
    words = []
    for flag in (flag for group in groups for flag in _groups()[group]):
        value = getattr(arguments, _attribute(flag))
        if value is True:
            words.append(f"--{flag['name']}")
        elif flag.get("repeats"):
            words += [f"--{flag['name']}={each}" for each in value]
        elif isinstance(value, list):
            words.append(f"--{flag['name']}={','.join(value)}")
        elif value is not None and value is not False:
            words.append(f"--{flag['name']}={value}")
    return words


def _attribute(flag: Flag) -> str:
    return flag["name"].replace("-", "_")
