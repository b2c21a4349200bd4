"""Writes the document of a shape. One shape and seed always give the same text."""

import functools
import itertools
import random
import string
from collections.abc import Iterator
from typing import Any

from rubylab.hunting.shapes import KINDS, PLAIN, Shape
from rubylab.hunting.trees import Container, Tree, text_of

MAX_BYTES = 100_000
# So many values are made, and then used again in turn.
_POOL = 48
_WORDS = string.ascii_lowercase + "    "
_SCRIPTS = {
    "ascii": _WORDS,
    "digits": string.digits,
    "markup": "<>&'",
    "latin": "àéîöüñçß",
    "japanese": "あいうえお漢字日本語",
    "emoji": "😀🚀🎉💎",
}
_ESCAPES = {
    "none": [""],
    "newline": ["\\n", "\\n", "\\t", "\\r"],
    "quote": ['\\"'],
    "backslash": ["\\\\"],
    "slash": ["\\/"],
    "control": ["\\u0001", "\\u001b"],
    "unicode": ["\\u00e9", "\\u3042", "\\u2028"],
    "surrogate": ["\\ud83d\\ude00"],
}


def text(shape: Shape, seed: int) -> str:
    return _text(frozenset(shape.items()), seed)


# Narrowing a finding asks for the same few documents again and again.
@functools.lru_cache(maxsize=256)
def _text(features: frozenset[tuple[str, Any]], seed: int) -> str:
    shape = dict(features)
    return text_of(_Writer(shape, seed).document(), shape["space"])


class _Writer:
    """A document is a list of units. Each is one container of `width` values, inside `depth` - 1 others."""

    def __init__(self, shape: Shape, seed: int) -> None:
        self._shape, self._rng = shape, random.Random(seed)
        self._values = itertools.cycle(map(self._value, range(_POOL)))
        self._keys: dict[int, str] = {}
        self._key_rng = random.Random(seed)
        self._unique = itertools.count()
        self._bytes = 0

    def document(self) -> Tree:
        container = self._shape["container"]
        if container == "none":
            return next(self._values)
        units = [self._unit()]
        while self._bytes < self._shape["size"]:
            units.append(self._unit())
        if len(units) == 1 and container != "records":
            return units[0]
        return self._in_objects(units) if container == "objects" else Container(None, tuple(units))

    def _in_objects(self, parts: list[Container]) -> Container:
        """Ruby keeps a Hash of over eight entries in another way, so only the `width` may make one."""
        while len(parts) > 1:
            groups = itertools.batched(parts, max(self._shape["width"], PLAIN["width"]))
            parts = [Container(tuple(map(self._key, range(len(group)))), group) for group in groups]
        return parts[0]

    def _unit(self) -> Container:
        # Only a size below the plain one cuts a unit short.
        limit = self._shape["size"] if self._shape["size"] < PLAIN["size"] else MAX_BYTES
        unit = self._container(self._until(limit))
        for _ in range(self._shape["depth"] - 1):
            unit = self._container(iter([unit]))
        return unit

    def _until(self, limit: int) -> Iterator[Tree]:
        for value in itertools.islice(self._values, self._shape["width"]):
            self._bytes += len(value.encode()) + 1
            yield value
            if self._bytes >= limit:
                return

    def _container(self, values: Iterator[Tree]) -> Container:
        keys, items = [], []
        has_keys = self._shape["container"] != "arrays"
        for place, value in enumerate(values):
            items.append(value)
            if has_keys:
                number = {"repeated": place, "duplicate": place // 2}.get(self._shape["keys"])
                keys.append(self._key(next(self._unique) if number is None else number))
                self._bytes += len(keys[-1].encode()) + 1
        self._bytes += 2
        return Container(tuple(keys) if has_keys else None, tuple(items))

    def _key(self, number: int) -> str:
        """It ends in its number, which keeps it apart from the others."""
        if number not in self._keys:
            style = self._shape["key_style"]
            # The ending must be of letters that the start cannot have.
            alphabet = {"digits": string.digits, "letters": "abcdefghij", "as strings": "ABCDEFGHIJ"}[style]
            ending = "".join(alphabet[int(digit)] for digit in str(number))
            length = max(self._shape["key_length"] - len(ending), 1)
            start = self._letters(length, self._key_rng) if style == "as strings" else self._start(style, length)
            self._keys[number] = f'"{start}{ending}"'
        return self._keys[number]

    def _start(self, style: str, length: int) -> str:
        return "0" * length if style == "digits" else "".join(self._key_rng.choices("klmnopqrstuvwxyz", k=length))

    def _value(self, number: int) -> str:
        shape, rng = self._shape, self._rng
        kind = KINDS[number % len(KINDS)] if shape["values"] == "mixed" else shape["values"]
        sign = "-" if shape["sign"] == "negative" else ""
        match kind:
            case "integers":
                return f"{sign}{rng.randrange(10 ** (shape['digits'] - 1), 10 ** shape['digits'])}"
            case "floats":
                return sign + _float(shape["float_form"], rng)
            case "strings":
                return f'"{self._letters(shape["length"], rng)}"'
            case "booleans":
                return rng.choice(["true", "false"])
            case "empty":
                return rng.choice(["[]", "{}"])
        return "null"

    def _letters(self, length: int, rng: random.Random) -> str:
        """A script or an escape that the shape has is there at least once."""
        letters = rng.choices(_WORDS, k=length)
        for name, choices in (("script", _SCRIPTS), ("escape", _ESCAPES)):
            if length and self._shape[name] != PLAIN[name]:
                count = max(round(length * self._shape[f"{name}_share"]), 1)
                chosen = rng.choices(choices[self._shape[name]], k=count)
                for place, letter in zip(rng.sample(range(length), count), chosen, strict=True):
                    letters[place] = letter
        return "".join(letters)


def _float(form: str, rng: random.Random) -> str:
    number = rng.uniform(1, 10)
    return {
        "short": f"{number * 10:.2f}",
        "precise": f"{number * 10:.15f}",
        "long": f"{number:.15f}{rng.getrandbits(100)}",
        "whole": f"{number * 100:.0f}.0",
        "zero": "0.0",
        "exponent": f"{number:.3f}e{rng.choice(['+', '-'])}{rng.randint(5, 20)}",
        "extreme": f"{number:.6f}e{rng.choice(['+', '-'])}{rng.randint(200, 300)}",
    }[form]
