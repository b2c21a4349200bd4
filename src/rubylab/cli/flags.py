"""The flags that this command shares with the gem's own. Both read them from the gem's flags.json."""

import functools
import json
from argparse import ArgumentParser, Namespace
from collections.abc import Container, Iterable, Mapping
from typing import Any, NotRequired, TypedDict

from rubylab import harness
from rubylab.errors import InputError
from rubylab.thresholds import is_default_margin

# The groups that `run` and `why` hand to the gem. It checks the baseline's name before it measures, and hands the flags
# for judging back when it asks for advice.
OF_A_RUN = ("measuring", "profiling", "variants", "judging")
# The flags that `history` and `bisect` hand to the gem for each of their runs.
OF_EVERY_VARIANT = ("env", "common", "share", "expect_status")
OF_A_PROBE = (
    "budget",
    "rounds",
    "cores",
    "seeds",
    "warmup",
    "timeout",
    "schedule",
    "stateful",
    "bundle",
    "variant",
    *OF_EVERY_VARIANT,
)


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


def declare(
    parser: ArgumentParser, group: str, only: Container[str] | None = None, **options_by_name: dict[str, Any]
) -> None:
    """Values stay text, for the gem to check, unless a flag is given argparse options of its own."""
    for flag in _groups()[group]:
        if only is not None and _attribute(flag) not in only:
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
        parser.add_argument(*spellings, f"--{flag['name']}", **options | options_by_name.get(_attribute(flag), {}))


def given(arguments: Namespace, *groups: str) -> list[str]:
    """The flags of these groups that the user gave, as arguments for the gem."""
    return [word for name, flag in by_attribute(*groups).items() for word in words(flag, getattr(arguments, name))]


def by_attribute(*groups: str) -> dict[str, Flag]:
    return {_attribute(flag): flag for group in groups for flag in _groups()[group]}


def of_options(options: dict[str, object], known: dict[str, Flag], taker: str) -> list[str]:
    """The gem's arguments for the keywords of a Python call."""
    found = []
    for name, value in options.items():
        if name not in known:
            raise InputError(f"{taker} has no option {name!r}; it takes {', '.join(known)} and quiet")
        if name == "env" and isinstance(value, Mapping):
            found += words(known[name], [f"{key}={text}" for key, text in value.items()])
        else:
            found += words(known[name], value)
    return found


def of_a_probe(options: dict[str, object]) -> list[str]:
    known = {name: flag for name, flag in by_attribute("measuring", "variants").items() if name in OF_A_PROBE}
    return of_options(options, known, "a search")


def words(flag: Flag, value: object) -> list[str]:
    """The gem's arguments for one flag."""
    name = f"--{flag['name']}"
    if is_default_margin(value):
        return []
    if value is None or isinstance(value, bool):
        return [name] if value else []
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    texts = [str(each) for each in values]
    return [f"{name}={text}" for text in texts] if flag.get("repeats") else [f"{name}={','.join(texts)}"]


def _attribute(flag: Flag) -> str:
    return flag["name"].replace("-", "_")
