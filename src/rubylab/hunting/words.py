"""A cause in words, such as "strings with many escapes; their length and nesting do not matter"."""

from typing import Any

from rubylab.hunting.causes import Cause
from rubylab.hunting.shapes import FEATURES, OF_STRINGS, PLAIN
from rubylab.wording import shortened

Needs = dict[str, list[Any]]

MAX_IGNORED = 2
MAX_QUOTE = 30
# The largest size that is called tiny.
_TINY = 64
_CHOICES = {
    "values": {"empty": "empty arrays and objects", "mixed": "values of several kinds"},
    "float_form": {
        "short": "few digits",
        "precise": "17 digits",
        "long": "over 40 digits",
        "whole": "a fraction of zero",
        "zero": "the value zero",
        "exponent": "an exponent",
        "extreme": "an exponent beyond 200",
    },
    "script": {
        "digits": "digits",
        "markup": "HTML's special characters",
        "latin": "accented letters",
        "japanese": "Japanese",
    },
    "escape": {
        "newline": "\\n",
        "quote": '\\"',
        "backslash": "\\\\",
        "slash": "\\/",
        "control": "\\u0001",
        "unicode": "\\u00e9",
        "surrogate": "surrogate pairs",
    },
    "container": {"records": "arrays of objects"},
    "key_style": {"digits": "made of digits"},
}
# What may be said not to matter, in the order in which a reader would wonder about it.
_OF_THE_VALUES = {"length": "length", "digits": "number of digits", "depth": "nesting", "script": "script"}
_OF_THE_DOCUMENT = {"values": "kind of value", "depth": "nesting", "size": "size", "space": "white space"}
_BEYOND_ASCII = ["latin", "japanese", "emoji"]


def of(cause: Cause) -> str:
    if cause.quotes is not None:
        quotes = [shortened(quote, MAX_QUOTE).replace(";", ",") for quote in cause.quotes]
        return "a part of the payload" + (f" that has {_joined(quotes, 'and')}" if quotes else "")
    needs = cause.needs
    phrases = [*_size(needs), *_values(needs), *_keys(needs), *_structure(needs)]
    text = ", ".join(phrases) or "plain documents"
    if not cause.is_narrowed:
        return f"a document that there was no time to narrow down ({text})"
    own = [word for name, word in _OF_THE_VALUES.items() if name in cause.ignores] if _values(needs) else []
    ignored = (own or [word for name, word in _OF_THE_DOCUMENT.items() if name in cause.ignores])[:MAX_IGNORED]
    if not ignored:
        return text
    verb = "do" if len(ignored) > 1 else "does"
    return f"{text}; {'their' if own else 'the'} {_joined(ignored, 'and')} {verb} not matter"


def _joined(words: list[str], link: str = "or") -> str:
    return f" {link} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _either(name: str, values: list[Any]) -> str:
    values = [each for each in values if each != "extreme" or "exponent" not in values]
    return _joined([_CHOICES.get(name, {}).get(value, value) for value in values])


def _amount(name: str, values: list[Any], noun: str) -> str:
    """Of a feature whose plain value does not show the effect."""
    is_more = values[0] >= PLAIN[name]
    count = values[0] if is_more else values[-1]
    counted = f"{count:,} {noun if count != 1 else {'entries': 'entry'}.get(noun, noun[:-1])}"
    return counted if count == FEATURES[name].values[0] else f"{counted} or {'more' if is_more else 'fewer'}"


def _size(needs: Needs) -> list[str]:
    if "size" not in needs:
        return []
    smallest, *_, largest = needs["size"] * 2
    if largest < PLAIN["size"]:
        return ["tiny documents" if largest <= _TINY else f"small documents, up to about {largest} bytes"]
    ends = [f"{size // 1024} kB" if size >= PLAIN["size"] else f"{size} bytes" for size in (smallest, largest)]
    if largest >= FEATURES["size"].usual[-1]:
        return [f"documents of {ends[0]} or more"]
    return [f"documents of about {' to '.join(dict.fromkeys(ends))}"]


def _values(needs: Needs) -> list[str]:
    kinds = needs.get("values", [])
    in_keys = needs.get("key_style") == ["as strings"]
    sign = _either("sign", needs["sign"]) + " " if "sign" in needs else ""
    phrases = []
    if any(name in needs for name in OF_STRINGS) and (not in_keys or "length" in needs):
        phrases.append(_strings(needs))
    if "digits" in needs:
        phrases.append(f"{sign}integers of {_amount('digits', needs['digits'], 'digits')}")
    if "float_form" in needs:
        phrases.append(f"{sign}floats with {_either('float_form', needs['float_form'])}")
    if kinds == ["mixed"] or (kinds and not phrases and (len(kinds) == 1 or len(needs) == 1)):
        phrases.append(sign * (not phrases) + _either("values", kinds))
    return phrases or [f"{sign}numbers"] * bool(sign)


def _strings(needs: Needs) -> str:
    if needs.get("length") == [0]:
        return "empty strings"
    length = f" of {_amount('length', needs['length'], 'characters')}" if "length" in needs else ""
    return f"strings{length}{_content(needs)}"


def _content(needs: Needs) -> str:
    found = []
    if scripts := needs.get("script"):
        found.append("characters beyond ASCII" if scripts == _BEYOND_ASCII else _either("script", scripts))
    if escapes := needs.get("escape"):
        is_any_kind = len(escapes) >= len(FEATURES["escape"].values) / 2
        kinds = "" if is_any_kind else f" ({_either('escape', escapes)})"
        found.append(f"{'many ' * ('escape_share' in needs)}escapes{kinds}")
    return f" with {' and '.join(found)}" if found else ""


def _keys(needs: Needs) -> list[str]:
    if not needs.keys() & {"keys", "key_length", "key_style"}:
        return []
    kind = _either("keys", needs["keys"]) + " " if "keys" in needs else ""
    length = f" of {_amount('key_length', needs['key_length'], 'characters')}" if "key_length" in needs else ""
    styles = [style for style in needs.get("key_style", []) if style != "as strings"]
    style = f" {_either('key_style', styles)}" if styles else _content(needs) * ("key_style" in needs)
    return [f"{kind}keys{length}{style}"]


def _structure(needs: Needs) -> list[str]:
    containers = needs.get("container", [])
    noun = "objects" if {"objects", "records"} <= {*containers} else _either("container", containers or ["containers"])
    phrases = []
    if containers == ["none"]:
        phrases.append("a bare value at the top")
    elif "width" in needs:
        phrases.append(f"{noun} with {_amount('width', needs['width'], 'entries')}")
    elif containers and not (_keys(needs) and noun == "objects"):
        phrases.append(f"in {noun}" if _values(needs) else noun)
    if "depth" in needs:
        phrases.append(f"nesting of {_amount('depth', needs['depth'], 'levels')}")
    if spaces := needs.get("space"):
        phrases.append(f"{'much ' * ('spaces' not in spaces)}white space")
    return phrases
