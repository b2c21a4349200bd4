"""The features of a generated document, and the values that each can take."""

import random
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from rubylab.errors import InputError

Value = str | float
# A value for each feature. Some have no effect, such as the length of strings where there are none.
Shape = Mapping[str, Any]


class Feature(NamedTuple):
    # Numbers are in rising order.
    values: tuple[Any, ...]
    # That of the least remarkable document.
    plain: Value
    # If a slowdown shows at all of these, the feature is said not to matter.
    usual: tuple[Any, ...] = ()

    @property
    def is_ordered(self) -> bool:
        return not isinstance(self.plain, str)


KINDS = ("integers", "floats", "strings", "booleans", "nulls", "empty")
# They are simplified in this order. The size comes last, so that it can make up for what the others give up.
FEATURES = {
    "space": Feature(("none", "spaces", "indented", "wide"), "none", ("none", "spaces")),
    "container": Feature(("arrays", "objects", "records", "none"), "arrays", ("arrays", "objects", "records")),
    "depth": Feature((1, 2, 4, 8, 16, 32, 64, 96), 1, (1, 4, 16)),
    "values": Feature((*KINDS, "mixed"), "integers", KINDS),
    "key_style": Feature(("letters", "digits", "as strings"), "letters"),
    "keys": Feature(("repeated", "unique", "duplicate"), "repeated", ("repeated", "unique")),
    "key_length": Feature((2, 4, 8, 16, 32, 64, 256), 8),
    "width": Feature((1, 2, 4, 8, 16, 32, 128, 1024), 8, (4, 8, 128)),
    "sign": Feature(("positive", "negative"), "positive"),
    "digits": Feature((1, 3, 6, 9, 12, 18, 20, 40, 100), 3, (1, 3, 9, 18)),
    "float_form": Feature(("short", "precise", "long", "whole", "zero", "exponent", "extreme"), "short"),
    "script": Feature(("ascii", "digits", "markup", "latin", "japanese", "emoji"), "ascii", ("ascii", "japanese")),
    "script_share": Feature((0.02, 0.25, 1), 1),
    "escape": Feature(("none", "newline", "quote", "backslash", "slash", "control", "unicode", "surrogate"), "none"),
    "escape_share": Feature((0.02, 0.1, 0.3, 1), 0.3),
    "length": Feature((0, 1, 4, 16, 32, 64, 256, 1024, 8192), 16, (16, 64, 1024)),
    "size": Feature((4, 16, 64, 256, 1024, 4096, 16384, 65536), 1024, (4, 64, 256, 1024, 4096, 16384)),
}
PLAIN: Shape = {name: feature.plain for name, feature in FEATURES.items()}
OF_STRINGS = ("length", "script", "script_share", "escape", "escape_share")
# These say how much of another feature there is.
INTENSITIES = ("script_share", "escape_share")
# Strings have the most features, and so are drawn most often. Large documents take long, and are drawn least.
_WEIGHTS = {
    "values": (2, 3, 7, 1, 1, 1, 4),
    "container": (3, 3, 3, 1),
    "keys": (4, 4, 1),
    "size": (2, 1, 1, 2, 8, 2, 1, 0.5),
}
# A document in which everything is remarkable shows nothing, since each cost hides the others.
_CHANCE_OF_PLAIN = 0.45
_MOST_CHANGES = 3


def with_effect(shape: Shape) -> list[str]:
    """The features that make a difference to a document of this shape."""
    has_keys = shape["container"] in ("objects", "records")
    has_text = shape["values"] in ("strings", "mixed") or (has_keys and shape["key_style"] == "as strings")
    conditions = {
        ("depth", "width", "size", "space"): shape["container"] != "none",
        ("keys", "key_length", "key_style"): has_keys,
        ("sign",): shape["values"] in ("integers", "floats", "mixed"),
        ("digits",): shape["values"] in ("integers", "mixed"),
        ("float_form",): shape["values"] in ("floats", "mixed"),
        ("length",): shape["values"] in ("strings", "mixed"),
        ("script", "escape"): has_text,
        ("script_share",): has_text and shape["script"] != "ascii",
        ("escape_share",): has_text and shape["escape"] != "none",
    }
    idle = {name for names, holds in conditions.items() if not holds for name in names}
    return [name for name in FEATURES if name not in idle]


def step_for(name: str, amount: float) -> Any:
    """The feature's least value that reaches the amount, or else its largest."""
    values = FEATURES[name].values
    return next((value for value in values if value >= amount), values[-1])


class Space:
    """The shapes that a hunt may try: all, apart from the features that the user holds `fixed`."""

    def __init__(self, only: Iterable[str] = ()) -> None:
        self.fixed = dict(map(_fixed, only))
        self.plain: Shape = {**PLAIN, **self.fixed}

    def free(self, shape: Shape) -> list[str]:
        return [name for name in with_effect(shape) if name not in self.fixed]

    def draw(self, rng: random.Random) -> Shape:
        return {name: _draw(name, rng) for name in FEATURES} | self.fixed

    def near(self, shape: Shape, rng: random.Random) -> Shape:
        """With a few features changed."""
        changed = {**shape, **self.fixed}
        for _ in range(rng.randint(1, _MOST_CHANGES)):
            if free := self.free(changed):
                name = rng.choice(free)
                changed[name] = _draw(name, rng)
        return changed


def _draw(name: str, rng: random.Random) -> Any:
    feature = FEATURES[name]
    if name in _WEIGHTS:
        return rng.choices(feature.values, _WEIGHTS[name])[0]
    return feature.plain if rng.random() < _CHANCE_OF_PLAIN else rng.choice(feature.values)


def _fixed(text: str) -> tuple[str, Value]:
    name, _, given = text.partition("=")
    if name not in FEATURES:
        raise InputError(f"a document has no feature {name!r} to hold; they are {', '.join(FEATURES)}")
    values = {str(value): value for value in FEATURES[name].values}
    if given not in values:
        raise InputError(f"{name} is one of {', '.join(values)}, not {given!r}")
    return name, values[given]
