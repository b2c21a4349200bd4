"""The options of measuring, which are the same as flags and as keywords. Both languages read them from flags.json."""

import functools
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, NotRequired, TypedDict

from rubylab import harness
from rubylab.errors import InputError
from rubylab.thresholds import is_default_margin

# By their names, with underscores. Only those that were given are there.
Options = dict[str, Any]

OF_EVERY_VARIANT = ("env", "common", "share", "expect_status")
# Those that `history` and `bisect` take for each of their runs.
OF_A_SEARCH = (
    *("budget", "rounds", "cores", "seeds", "warmup", "timeout", "schedule", "stateful", "bundle", "variant"),
    *OF_EVERY_VARIANT,
)

# Those of `hunt` that say how to search. The gem gets the others.
OF_THE_HUNTER = ("like", "only", "seed", "tries", "max_time", "margin", "shard", "output", "overwrite")


class Flag(TypedDict):
    """One with neither a `value` nor `choices` is a switch."""

    name: str
    help: str
    short: NotRequired[str]
    value: NotRequired[str]
    type: NotRequired[str]
    choices: NotRequired[list[str]]
    repeats: NotRequired[bool]


@functools.cache
def in_groups(*groups: str) -> Mapping[str, Flag]:
    every: dict[str, list[Flag]] = json.loads((harness.GEM / "lib/rubylab/cli/flags.json").read_bytes())
    return {flag["name"].replace("-", "_"): flag for group in groups for flag in every[group]}


def of_a_search() -> Mapping[str, Flag]:
    return {name: flag for name, flag in in_groups("measuring", "variants").items() if name in OF_A_SEARCH}


def of_a_hunt() -> Mapping[str, Flag]:
    wanted = {*in_groups("snippets", "variants"), *OF_A_SEARCH, *OF_THE_HUNTER} - {"seeds"}
    every = in_groups("snippets", "hunting", "measuring", "variants", "judging")
    return {name: flag for name, flag in every.items() if name in wanted}


def of_a_suite() -> Mapping[str, Flag]:
    wanted = {*in_groups("variants"), "output", "overwrite", "rounds", "max_time", "timeout", "schedule", "bundle"}
    every = in_groups("measuring", "variants")
    return {name: flag for name, flag in every.items() if name in wanted - {"expect_status"}}


def options(given: Mapping[str, object], known: Mapping[str, Flag], taker: str, own: Iterable[str] = ()) -> Options:
    """With each value in its flag's type. The gem checks what the values mean. `own` are the taker's other options."""
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"{taker} has no option {unknown[0]!r}; it takes {', '.join([*known, *own])} and quiet")
    wanted = {name: value for name, value in given.items() if value is not None and value is not False}
    typed = {name: _typed(known[name], value) for name, value in wanted.items() if not is_default_margin(value)}
    return {name: value for name, value in typed.items() if value != []}


def words(given: Options) -> list[str]:
    """The same, as they would be typed."""
    found = []
    for name, value in given.items():
        flag = f"--{name.replace('_', '-')}"
        texts = [",".join(value)] if name == "seeds" else value if isinstance(value, list) else [value]
        found += [flag] if value is True else [f"{flag}={text}" for text in texts]
    return found


def _typed(flag: Flag, value: Any) -> object:
    if value is True:
        return value
    if isinstance(value, Mapping):
        value = [f"{key}={text}" for key, text in value.items()]
    is_many = isinstance(value, Iterable) and not isinstance(value, str | os.PathLike)
    texts = [str(each) for each in value] if is_many else [str(value)]
    if flag.get("repeats"):
        return texts
    text = ",".join(texts)
    if flag.get("type") == "list":
        return text.split(",")
    return _number(flag, text) if "type" in flag else text


def _number(flag: Flag, text: str) -> float:
    try:
        return int(text) if flag["type"] == "integer" or text.isdigit() else float(text)
    except ValueError:
        kind = "a whole number" if flag["type"] == "integer" else "a number"
        raise InputError(f"--{flag['name']} takes {kind}, not {text!r}") from None
