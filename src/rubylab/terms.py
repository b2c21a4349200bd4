"""Advice in the caller's own terms: a flag in a shell, a keyword in a cell, a control in the workbench.

Our sentences are written, and stored, with the command's flags. A flag that has a value stands between backticks with
it, as in `--schedule whole`. The gem's terms.rb does the same for what the gem itself raises and prints.
"""

import contextlib
import contextvars
import json
import re
from collections.abc import Iterable, Iterator
from enum import Enum


class Caller(Enum):
    SHELL = "shell"
    # `rubylab time`, which has flags for some of a study's options, and no file in which to write the others.
    SNIPPETS = "snippets"
    PYTHON = "python"
    RUBY = "ruby"
    WORKBENCH = "workbench"


_CURRENT = contextvars.ContextVar("caller", default=Caller.PYTHON)

_SWITCHES = {"stateful", "resume", "overwrite", "pool", "steps"}
_OF_BOTH = {"budget", "rounds", "warmup", "schedule", "seeds", "max-time", "stateful", "resume", "overwrite", "env"}
_OF_BOTH |= {"common", "share", "expect-status", "baseline", "metric", "margin", "benchmark", "repo", "stride"}
_OF_BOTH |= {"retired", "unit", "better", "column", "timeout", "like"}
# The flags for which each caller has something of its own.
KEYWORDS = {
    Caller.RUBY: _OF_BOTH | {"steps"},
    Caller.PYTHON: _OF_BOTH | {"pool", "variants-from", "against", "variant"},
}
CONTROLS = {
    "baseline": "Baseline",
    "metric": "Metric",
    "margin": "Margin (%)",
    "unit": "Unit",
    "better": "Better is",
    "variants-from": "Variants from",
    "pool": "Runs with one label are repeats",
    "overwrite": "Replace an existing file",
    "column": "Columns and units",
}
PHRASES = {
    "`rubylab why`": {Caller.RUBY: "`result.why`", Caller.PYTHON: "`rubylab.why`"},
    "`rubylab history`": {Caller.RUBY: "`Rubylab.history`", Caller.PYTHON: "`rubylab.history`"},
    "`rubylab run --resume`": {Caller.RUBY: "`resume: true`", Caller.PYTHON: "`resume=True`"},
    "see the figure of seeds in a report": {
        Caller.RUBY: "see `result.plot(:seeds)`",
        Caller.PYTHON: "see `stats.seed_ratios`",
    },
    "name each as NAME=GLOB": {Caller.WORKBENCH: "write each one's name under “Sides”"},
}
FLAGS_OF_SNIPPETS = {"setup", "before_each", "env", "bundle"}

_NAME = "|".join(sorted({*KEYWORDS[Caller.RUBY], *KEYWORDS[Caller.PYTHON], "fail-on"}, key=len, reverse=True))
# A sentence quotes what the user wrote, which may look like one of our flags.
_QUOTED = r""""[^"]*"|(?<!\w)'[^']*'(?!\w)"""
_MARKED = rf"`--(?P<marked>{_NAME})(?: (?P<value>[^`]+))?`"
_BARE = rf"(?<![\w-])--(?P<bare>{_NAME})(?![\w=-])"
_PIECES = (
    rf"{_QUOTED}|(?P<phrase>{'|'.join(map(re.escape, PHRASES))})"
    rf"|(?P<verb>\b(?:[Pp]ass|[Gg]ive) )?(?:{_MARKED}|{_BARE})"
    r"|`[^`]*`"
)


@contextlib.contextmanager
def of(caller: Caller) -> Iterator[None]:
    token = _CURRENT.set(caller)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def is_shell() -> bool:
    return _CURRENT.get() in (Caller.SHELL, Caller.SNIPPETS)


def said(text: str, users_own: Iterable[str] = ()) -> str:
    """Only the first line is prose, and the rest is a log. The texts in `users_own` stay as they are."""
    caller = _CURRENT.get()
    if caller is Caller.SHELL:
        return text
    kept = sorted((re.escape(each) for each in users_own if "--" in each), key=len, reverse=True)
    first, newline, rest = text.partition("\n")
    return re.sub("|".join([*kept, _PIECES]), lambda found: _piece(found, caller), first) + newline + rest


def _piece(found: re.Match[str], caller: Caller) -> str:
    if caller is Caller.SNIPPETS:
        return _for_snippets(found[0])
    if found["phrase"]:
        return PHRASES[found["phrase"]].get(caller, found[0])
    name, value, verb = found["marked"] or found["bare"], found["value"], found["verb"] or ""
    if not name:
        return found[0]
    if caller is Caller.WORKBENCH and name in CONTROLS:
        action = _action(name, value, is_asked_for=bool(verb))
        return action[0].upper() + action[1:] if verb[:1].isupper() else action
    if name in KEYWORDS.get(caller, ()):
        return f"{verb}`{_keyword(name, value, caller)}`"
    return f"{verb}`{' '.join(filter(None, [f'--{name}', value]))}` (in a shell)"


def _for_snippets(piece: str) -> str:
    option = re.fullmatch(r"`(\w+):`", piece)
    if not option:
        return piece
    return f"--{option[1].replace('_', '-')}" if option[1] in FLAGS_OF_SNIPPETS else f"{piece} (in a study)"


def _action(name: str, value: str | None, *, is_asked_for: bool) -> str:
    control = f"“{CONTROLS[name]}”"
    if name == "column" and value:
        return " and ".join(f"set “{ours.capitalize()} column” to {theirs}" for ours, theirs in _pairs(value).items())
    if name in _SWITCHES:
        return f"tick {control}" if is_asked_for else control
    if value and value != "NAME":
        return f"set {control} to {value}" if is_asked_for else f"{value} under {control}"
    return f"choose under {control}" if is_asked_for else control


def _keyword(name: str, value: str | None, caller: Caller) -> str:
    is_ruby = caller is Caller.RUBY
    keyword = {"column": "columns"}.get(name, name.replace("-", "_"))
    if name in _SWITCHES:
        return f"{keyword}: true" if is_ruby else f"{keyword}=True"
    if value is None:
        return f"{keyword}:" if is_ruby else f"{keyword}="
    return f"{keyword}: {_literal(name, value, is_ruby)}" if is_ruby else f"{keyword}={_literal(name, value, is_ruby)}"


def _literal(name: str, value: str, is_ruby: bool) -> str:
    if name == "column" or (name == "env" and is_ruby):
        arrow = " => " if is_ruby else ": "
        texts = {_text(key): _text(own) if own else f"ENV[{_text(key)}]" for key, own in _pairs(value).items()}
        entries = ", ".join(f"{key}{arrow}{text}" for key, text in texts.items())
        return f"{{ {entries} }}" if is_ruby else f"{{{entries}}}"
    if name == "env":
        return json.dumps(list(_pairs(value)))
    if re.fullmatch(r"\d+(,\d+)*", value):
        return f"[{value.replace(',', ', ')}]" if "," in value else value
    return _text(value.removeprefix("'").removesuffix("'"))


def _pairs(value: str) -> dict[str, str | None]:
    """Of a flag that is given once or more, as in `--column variant=build --column value=took`."""
    words = (word.strip("'") for word in re.findall(r"'[^']*'|\S+", value) if not word.startswith("--"))
    return {key: own or None for key, _, own in (word.partition("=") for word in words)}


def _text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)
