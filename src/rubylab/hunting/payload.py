"""The user's own payload, for `--like`: its parts, the shape that is nearest to each, and hiding what it says."""

import random
import re
import statistics
import string
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

from rubylab.errors import InputError
from rubylab.hunting import trees
from rubylab.hunting.shapes import PLAIN, Shape, step_for
from rubylab.hunting.trees import Container, Tree
from rubylab.readers.document import Document

MAX_BYTES = 4_000_000
# json's own limit, unless it is told otherwise.
MAX_DEPTH = 100
MAX_PARTS = 150
# A single value is tried as an array of those that stand under the same key.
_MOST_IN_A_COLUMN = 64
_ESCAPES = {
    "surrogate": r"\\u[dD][89abAB].*",
    "control": r"\\u00[01].|\\[bf]",
    "unicode": r"\\u.*",
    "newline": r"\\[nrt]",
    "quote": r'\\"',
    "backslash": r"\\\\",
    "slash": r"\\/",
}
_SCRIPTS = {"latin": "[\x80-\u07ff]", "japanese": "[\u0800-\uffff]", "emoji": "[\U00010000-\U0010ffff]"}
_KINDS = {"strings": '".*', "booleans": "true|false", "nulls": "null", "integers": r"-?\d+", "floats": ".*"}
# With less of its values than this of one kind, a part is mixed.
_MAIN_SHARE = 0.9
_SAMPLE = 200


def read(path: Path) -> str:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} has over {MAX_BYTES // 10**6} MB, which is too slow to try often; give a part of it")
    document = Document(path)
    if document.json is None:
        raise document.json_error or document.error(None, "holds no JSON document")
    if len(document.unfenced) > MAX_BYTES:
        raise document.error(None, f"holds over {MAX_BYTES // 10**6} MB; give a part of it")
    if max(depth for _, depth in trees.walk(trees.parse(document.unfenced))) > MAX_DEPTH:
        raise document.error(None, f"is nested over {MAX_DEPTH} deep, which json refuses")
    return document.unfenced


def parts(text: str, rng: random.Random) -> list[str]:
    """The whole as it is, and then a container and a column of values for each key, as far as there is room."""
    containers: dict[str, Tree] = {}
    columns: dict[str, list[Tree]] = {}
    for part, depth in trees.walk(trees.parse(text)):
        if isinstance(part, Container):
            for key, item in zip(part.keys or [f"in {depth}"] * len(part.items), part.items, strict=True):
                if isinstance(item, str):
                    columns.setdefault(key, []).append(item)
                elif item.items:
                    containers.setdefault(key, item)
    found = [*containers.values(), *(Container(None, tuple(each[:_MOST_IN_A_COLUMN])) for each in columns.values())]
    texts = list(dict.fromkeys(map(trees.text_of, found)))
    return [text, *rng.sample(texts, min(len(texts), MAX_PARTS))]


def shape_of(text: str) -> Shape:
    """The generated shape that comes nearest."""
    every = list(trees.walk(trees.parse(text)))
    containers = [part for part, _ in every if isinstance(part, Container) and part.items]
    leaves = [part for part, _ in every if isinstance(part, str)]
    keys = [key for each in containers for key in each.keys or ()]
    kind, count = _commonest(leaves[:: len(leaves) // _SAMPLE + 1], _KINDS) or ("empty", 0)
    numbers = [leaf for leaf in leaves if leaf[0] in "-0123456789"]
    floats = [number for number in numbers if not number.lstrip("-").isdigit()]
    found = {
        "size": step_for("size", len(text.encode())),
        "space": "indented" if "\n" in text.strip() else "none",
        "depth": step_for("depth", max(depth for _, depth in every)),
        "width": step_for("width", _median(len(each.items) for each in containers)),
        "container": "none" if not containers else "arrays" if not keys else "objects" if text[0] == "{" else "records",
        "keys": "unique" if len(set(keys)) > len(keys) / 2 else "repeated",
        "key_length": step_for("key_length", _median(len(key) - 2 for key in keys)),
        "values": kind if count >= _MAIN_SHARE * len(leaves[:: len(leaves) // _SAMPLE + 1]) else "mixed",
        "sign": "negative" if _median(number[0] == "-" for number in numbers) else "positive",
        "digits": step_for("digits", _median(len(each) for each in numbers if each.lstrip("-").isdigit())),
        "float_form": _float_form(floats),
    }
    return {**PLAIN, **found, **_of_strings([leaf for leaf in leaves if leaf[0] == '"'])}


def _median(amounts: Iterable[float]) -> float:
    return statistics.median([*amounts] or [0])


def _commonest(texts: list[str], patterns: dict[str, str]) -> tuple[str, int] | None:
    """Each text counts for the first pattern that it matches."""
    counts: Counter[str] = Counter()
    for text, count in Counter(texts).items():
        if name := next((name for name, pattern in patterns.items() if re.fullmatch(pattern, text, re.DOTALL)), None):
            counts[name] += count
    return counts.most_common(1)[0] if counts else None


def _float_form(floats: list[str]) -> str:
    if _median("e" in each.lower() for each in floats):
        return "exponent"
    return "precise" if _median(map(len, floats)) > len("123456.789") else "short"


def _of_strings(strings: list[str]) -> Shape:
    letters = [letter for each in strings[:: len(strings) // _SAMPLE + 1] for letter in trees.characters(each)]
    found = {"length": step_for("length", _median(len(each) - 2 for each in strings))}
    for name, patterns in (("script", _SCRIPTS), ("escape", _ESCAPES)):
        if commonest := _commonest(letters, patterns):
            found |= {name: commonest[0], f"{name}_share": step_for(f"{name}_share", commonest[1] / len(letters))}
    return found


def words_of(tree: Tree) -> list[str]:
    """Its distinct keys and values that masking would change."""
    every = (word for part, _ in trees.walk(tree) for word in ([part] if isinstance(part, str) else part.keys or ()))
    return [word for word in dict.fromkeys(every) if _masked(word) != word]


def masked(tree: Tree, kept: Collection[str] = ()) -> Tree:
    """With other letters and digits in its keys and values, but for those `kept`. Lengths, escapes and scripts stay."""
    if isinstance(tree, str):
        return tree if tree in kept else _masked(tree)
    keys = tree.keys and tuple(key if key in kept else _masked_key(key) for key in tree.keys)
    return Container(keys, tuple(masked(item, kept) for item in tree.items))


def _masked(leaf: str) -> str:
    if leaf[0] != '"':
        digits, mark, exponent = leaf.lower().partition("e") if leaf[0] in "-0123456789" else ("", "", leaf)
        return re.sub("[0-9]", "7", digits) + mark + exponent
    return f'"{"".join(map(_stand_in, trees.characters(leaf)))}"'


def _masked_key(key: str) -> str:
    """Equal keys stay equal, and others apart, as far as their length allows."""
    rng = random.Random(key)
    return re.sub("x", lambda _: rng.choice(string.ascii_lowercase), _masked(key))


def _stand_in(letter: str) -> str:
    if re.fullmatch(r"\\u(?!00[01]).*", letter):
        return "\\u00e9" if len(letter) == len("\\u0000") else "\\ud83d\\ude00"
    if len(letter) > 1 or (letter.isascii() and not letter.isalnum()):
        return letter
    return "7" if letter in string.digits else "xéあ😀"[len(letter.encode(errors="replace")) - 1]
