"""The study inside a result, written out as Ruby that `rubylab run` takes."""

import re
import textwrap
from typing import Any

Definition = dict[str, Any]

_METHODS = {"code": "benchmark", "command": "command", "server": "server"}
# The keys of these are the user's own words. Those of any other Hash are Symbols.
_WITH_TEXT_KEYS = ("env", "gems", "code", "setup", "before_each", "check", "run", "scenario")
_RUBY_CODE = ("code", "setup", "before_each", "check", "scenario")


def can_be_written(study: Definition) -> bool:
    """A script is its own source, and a result lacks the values that blocks used."""
    return all(each["kind"] in _METHODS and "carried" not in each["options"] for each in study["benchmarks"])


def of(metadata: Definition, benchmarks: list[Definition], variants: set[str]) -> str:
    study = metadata["study"]
    settings = {name: value for name, value in metadata["settings"].items() if name != "shard"}
    opening = ", ".join([_literal(study["name"]), *(_entry(*each) for each in settings.items())])
    lines = [_variant(each) for each in pinned_variants(metadata) if each["name"] in variants]
    families: dict[str, list[Definition]] = {}
    for benchmark in benchmarks:
        families.setdefault(benchmark["family"], []).append(benchmark)
    body = textwrap.indent("\n".join([*lines, *map(_family, families.values())]), "  ")
    return f"Rubylab.study({opening}) do |s|\n{body}\nend"


def pinned_variants(metadata: Definition) -> list[Definition]:
    """With the commits that were measured, since a branch or HEAD will have moved on."""
    of_git = (each for each in metadata["checkouts"] if each["option"] == "git" and each["commit"])
    refs = {each["variant"]: {"ref": each["commit"]} for each in of_git}
    return [variant | refs.get(variant["name"], {}) for variant in metadata["study"]["variants"]]


def _variant(variant: Definition) -> str:
    options = {name: value for name, value in variant.items() if name != "name" and value not in ([], {})}
    return ", ".join([f"s.variant {_literal(variant['name'])}", *(_entry(*each) for each in options.items())])


def _family(members: list[Definition]) -> str:
    first = members[0]
    params = {name: list(dict.fromkeys(each["params"][name] for each in members)) for name in first["params"]}
    options = ({"params": params} if params else {}) | first["options"]
    entries = [_lines(f"{name}:", value, name) for name, value in options.items()]
    return f"s.{_METHODS[first['kind']]} {_literal(first['family'])},\n{_joined(entries)}"


def _joined(entries: list[tuple[str, str]]) -> str:
    """Each is the line that takes the comma, and the lines of a heredoc that follow it."""
    commas = [","] * (len(entries) - 1) + [""]
    return textwrap.indent(
        "\n".join(line + comma + rest for (line, rest), comma in zip(entries, commas, strict=True)), "  "
    )


def _lines(key: str, value: object, option: str) -> tuple[str, str]:
    if option in _RUBY_CODE and isinstance(value, dict) and "regexp" not in value:
        inner = [_lines(f"{_literal(variant)} =>", text, option) for variant, text in value.items()]
        return f"{key} {{\n{_joined(inner)}\n}}", ""
    if option in _RUBY_CODE and isinstance(value, str) and "\\" in _literal(value):
        end = "RUBY"
        while end in map(str.strip, value.splitlines()):
            end += "_"
        return f"{key} <<~'{end}'", f"\n{textwrap.indent(value.rstrip(), '  ')}\n{end}"
    return f"{key} {_literal(value, option)}", ""


def _entry(name: str, value: object) -> str:
    return f"{name if re.fullmatch(r'[A-Za-z_]\w*', name) else _quoted(name)}: {_literal(value, name)}"


def _literal(value: object, option: str = "") -> str:
    if isinstance(value, str):
        is_plain = value.isprintable() and not re.search(r"['\\]", value)
        return f"'{value}'" if is_plain and re.search('["#]', value) else _quoted(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if not isinstance(value, dict):
        return "nil" if value is None else str(value).lower()
    if list(value) == ["regexp"]:
        return f"Regexp.new({_literal(value['regexp'])})"
    if option in _WITH_TEXT_KEYS:
        return f"{{ {', '.join(f'{_literal(key)} => {_literal(item)}' for key, item in value.items())} }}"
    return f"{{ {', '.join(_entry(*each) for each in value.items())} }}"


def _quoted(text: str) -> str:
    escaped = re.sub(r'["\\]|#(?=[{$@])', r"\\\g<0>", text).replace("\n", "\\n")
    return '"' + re.sub(r"[\x00-\x1f]", lambda found: f"\\x{ord(found[0]):02X}", escaped) + '"'
