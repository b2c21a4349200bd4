"""`rubylab.hunt`, and the hunts that the command and a Ruby cell ask for."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rubylab import flags, harness
from rubylab.errors import InputError
from rubylab.hunting import request
from rubylab.hunting.request import Request
from rubylab.hunting.screen import Call
from rubylab.report.hunt import Hunt
from rubylab.thresholds import parse_margin

Code = str | os.PathLike[str] | Mapping[str, str]


def hunt(*code: Code, **options: Any) -> Hunt:
    """The kinds of JSON document on which a candidate is slower, as `rubylab hunt` finds them.

    Give two snippets of Ruby, which may be a dict by their names, or one with `against=` or `variant=`. The options
    are the command's flags, and `quiet`. Given the files of earlier hunts or their folder, it reads those.
    """
    return with_its_file(code, options)[0]


def with_its_file(code: Sequence[Code], options: dict[str, Any]) -> tuple[Hunt, Path | None]:
    """There is no file to name where nothing was measured."""
    is_quiet = bool(options.pop("quiet", False))
    given = flags.options(options, flags.of_a_hunt(), "a hunt")
    named = {name: text for each in code if isinstance(each, Mapping) for name, text in each.items()}
    texts = [*named.values(), *(os.fspath(each) for each in code if not isinstance(each, Mapping))]
    if not named and are_files(texts, given):
        if unusable := given.keys() - {"margin"}:
            raise InputError(f"a saved hunt is only read; for {min(unusable)!r}, give its code again")
        return read(texts, given.get("margin")), None
    wanted = request_of(given)
    for_gem = {name: value for name, value in given.items() if name not in flags.OF_THE_HUNTER} | {"quiet": is_quiet}
    with contextlib.closing(harness.Gem()) as ruby:
        ruby.call("start_hunt", codes=texts, names=list(named) if len(named) == len(texts) else None, options=for_gem)
        return run(wanted, ruby.call)


def are_files(texts: list[str], given: flags.Options) -> bool:
    """Code such as `data` may also be the name of a folder, but one snippet never stands without variants."""
    if given.keys() & {"against", "variant", "setup"}:
        return False
    exist = bool(texts) and all(os.path.exists(os.path.expanduser(text)) for text in texts)
    return exist or (len(texts) == 1 and texts[0].endswith((".json", ".gz")))


def request_of(given: flags.Options) -> Request:
    return Request(
        **{name: value for name, value in given.items() if name in (*flags.OF_THE_HUNTER, "against", "repo")}
    )


def run(wanted: Request, call: Call) -> tuple[Hunt, Path]:
    log, path = wanted.run(call)
    found = Hunt(log)
    log.save(path, found.to_dict())
    return found, path


def read(paths: list[str], margin: str | None = None) -> Hunt:
    log = request.saved(paths)
    if margin is not None:
        log.scope["margin"] = parse_margin(margin)
    return Hunt(log)
