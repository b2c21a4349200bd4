"""Follows one lead: finds which of its features matter, and a small document that still shows it.

A property-testing library's shrinker would take one noisy answer as final. Here an effect is an amount, which is
measured again where it lies near a threshold, and is held against that of a plain document.
"""

import contextlib
import functools
import itertools
import math
import statistics
from collections.abc import Callable
from typing import Any

from rubylab.hunting import documents, shapes, trees
from rubylab.hunting.causes import Cause
from rubylab.hunting.screen import OutOfTimeError
from rubylab.hunting.shapes import FEATURES, KINDS, Shape, Space

# Shares of the effect. A simpler shape must keep the first. With the second it shows, and under the third it is gone.
KEPT, SHOWS, GONE = 0.7, 0.4, 0.15
# One look is about this far off, in logarithms, at worst. Looks go on while a threshold is within what is left of that.
NOISE = 0.12
SURE_LOOKS, MOST_LOOKS = 3, 5
MIN_EFFECT = 0.045
SMALL_BYTES = 160
_HALF = 0.5
_SMALL_SIZES = (4, 24, 64, 128, 256, 512)
# Only of these is the plain value itself a need. With the others, any other value would only thin the effect out.
_PLAIN_MAY_MATTER = ("values", "container", "keys")
# The effect is taken as a plain document's own unless it is larger than that by this share.
_MIN_OWN_SHARE = 0.3


class Narrowing:
    """`effect` looks at a shape once. It is NaN where the variants cannot be compared."""

    def __init__(self, space: Space, seed: int, effect: Callable[[Shape], float], *, is_exact: bool = False) -> None:
        self._space, self._seed, self._effect = space, seed, effect
        self._most_looks = 1 if is_exact else MOST_LOOKS
        self._looks: dict[str, list[float]] = {}
        self._shape: Shape = space.plain
        self._background, self._strength = 0.0, 1.0

    def run(self, shape: Shape, strength: float) -> tuple[Cause, Shape, Shape] | None:
        """Gives the cause, the simplest shape and a small one, or None if the effect melts away.

        When the time is up, all that is left of the shape counts as needed.
        """
        self._shape, self._strength = shape, strength
        cause = simplest = None
        with contextlib.suppress(OutOfTimeError):
            self._take_background()
            self._simplify()
            # The looks that let this shape through were its luckier ones.
            self._looks.pop(documents.text(self._shape, self._seed), None)
            self._strength = self._measured(self._shape)
            if not self._strength >= self._background + MIN_EFFECT:
                return None
            shares = {name: self._scan(name) for name in self._space.free(self._shape)}
            cause = self._cause(shares)
            simplest = self._shape
            self._minimise(cause, shares)
        left = {name: [self._shape[name]] for name in self._space.free(self._shape)}
        remarkable = {name: own for name, own in left.items() if own != [shapes.PLAIN[name]] or name == "values"}
        cause = cause or Cause(remarkable, strength=self._strength, is_narrowed=False)
        return cause, simplest or self._shape, self._shape

    def _measured(self, shape: Shape, threshold: float | None = None) -> float:
        """Without a `threshold` to settle, it takes every look."""
        looks = self._looks.setdefault(documents.text(shape, self._seed), [])
        while len(looks) < self._most_looks and not any(map(math.isnan, looks)):
            if looks and threshold is not None and _is_settled(looks, threshold):
                break
            looks.append(self._effect(shape))
        return math.nan if any(map(math.isnan, looks)) else statistics.median(looks)

    def _share(self, shape: Shape, threshold: float) -> float:
        span = self._strength - self._background
        return (self._measured(shape, self._background + threshold * span) - self._background) / span

    def _sure_share(self, shape: Shape, threshold: float) -> float:
        """Of the many shapes that are tried, one would otherwise get through on a single lucky look."""
        if not (share := self._share(shape, threshold)) >= threshold:
            return share
        looks = self._looks[documents.text(shape, self._seed)]
        while len(looks) < min(self._most_looks, SURE_LOOKS):
            looks.append(self._effect(shape))
        return self._share(shape, threshold)

    def _take_background(self) -> None:
        plain = self._measured(self._space.plain)
        if 0 < plain < (1 - _MIN_OWN_SHARE) * self._strength:
            self._background = plain

    def _simplify(self) -> None:
        """Twice, since giving up one feature can free another."""
        if self._shape["container"] == "none":
            self._put_in_an_array()
        # Large documents take long to look at.
        for name in ("size", "width", "length"):
            if name in self._space.free(self._shape) and self._shape[name] > shapes.PLAIN[name]:
                self._try({name: shapes.PLAIN[name]})
        size = shapes.step_for("size", self._bytes(self._shape))
        if size > max(self._shape["size"], 4 * shapes.PLAIN["size"]) and "size" not in self._space.fixed:
            self._try({"size": size})
        for name in [*FEATURES, *FEATURES]:
            if name in self._space.free(self._shape):
                any(self._try({name: value}) for value in _simpler(name, self._shape[name]))
        idle = FEATURES.keys() - shapes.with_effect(self._shape)
        self._shape = {**self._shape, **{name: self._space.plain[name] for name in idle}}

    def _put_in_an_array(self) -> None:
        """A bare value is mostly just the smallest document, whose effect two brackets would only thin out."""
        alone = {**self._shape, "container": "arrays", "size": _SMALL_SIZES[0], "depth": 1, "space": "none"}
        alone |= self._space.fixed
        if self._share(alone, SHOWS) >= SHOWS:
            self._shape, self._strength = alone, self._measured(alone)

    def _try(self, changes: Shape) -> bool:
        shape = {**self._shape, **changes}
        share = self._sure_share(shape, KEPT)
        if share >= KEPT:
            self._shape = shape
        if share > 1 / KEPT:
            # What was given up had been hiding some of the effect.
            self._strength = max(self._strength, self._measured(shape))
        return share >= KEPT

    def _scan(self, name: str) -> dict[Any, float]:
        """The share of the effect at other values of one feature."""
        feature, own = FEATURES[name], self._shape[name]
        # The containers of a deep document would outweigh its values, unless there are many of those to each.
        base = {**self._shape, "width": 128} if name == "depth" and own == 1 and self._is_bulk else self._shape
        wanted = [
            each for each in feature.values if each not in ("mixed", "none", "duplicate") or each == feature.plain
        ]
        if feature.is_ordered:
            low, high = sorted([own, feature.plain])
            wanted = [each for each in wanted if each in feature.usual or low <= each <= high]
            wanted += [each for each in feature.values if each < own and name in shapes.INTENSITIES]
        return {value: self._share({**base, name: value}, SHOWS) for value in wanted if value != own} | {own: 1.0}

    @property
    def _is_bulk(self) -> bool:
        return bool(self._shape["size"] >= shapes.PLAIN["size"] and self._shape["width"] == shapes.PLAIN["width"])

    def _cause(self, shares: dict[str, dict[Any, float]]) -> Cause:
        cause = Cause({}, strength=self._strength)
        for name, by_value in shares.items():
            feature = FEATURES[name]
            showing = [value for value in feature.values if by_value.get(value, 0) >= SHOWS]
            is_dense = name == "escape_share" and feature.values[0] not in showing
            # Between the two thresholds, the plain value only thins the effect out.
            is_lost = not by_value.get(feature.plain, math.nan) >= (SHOWS + GONE) / 2
            if feature.is_ordered and showing[0] < feature.plain < showing[-1]:
                is_lost = False
            if is_lost or is_dense or _is_rare(name, by_value, showing):
                cause.needs[name] = showing
            elif feature.usual and {*feature.usual} <= {*showing} and self._varies(name):
                cause.ignores.append(name)
        if all(shapes.PLAIN[name] in values for name, values in cause.needs.items()):
            self._add_what_strengthens(cause, shares)
        for name in ("values", "container"):
            if not cause.needs and name in shares and name not in cause.ignores:
                cause.needs[name] = [value for value in FEATURES[name].usual if shares[name].get(value, 0) >= SHOWS]
        # The cost of a call thins out any effect in a small document, so that is news only where nothing else is.
        if not cause.needs and "size" in shares and "size" not in cause.ignores:
            cause.needs["size"] = sorted(size for size, share in shares["size"].items() if share >= SHOWS)
        return cause

    def _add_what_strengthens(self, cause: Cause, shares: dict[str, dict[Any, float]]) -> None:
        """Plain documents show some of the effect, but the ratio that will be reported is of one that has more."""
        for name, by_value in shares.items():
            feature = FEATURES[name]
            if self._shape[name] != feature.plain and by_value.get(feature.plain, 0) < KEPT:
                cause.needs[name] = [value for value in feature.values if by_value.get(value, 0) >= KEPT]
                cause.ignores = [each for each in cause.ignores if each != name]

    def _varies(self, name: str) -> bool:
        """The width of a document with one value is the same whatever its shape says."""
        return len({documents.text({**self._shape, name: each}, self._seed) for each in FEATURES[name].usual}) > 1

    def _control(self, cause: Cause, shares: dict[str, dict[Any, float]]) -> Shape:
        """A change that takes the effect away."""
        for name in (name for name in cause.marks if name != "size"):
            known = {value: share for value, share in shares[name].items() if not math.isnan(share)}
            if min(known.values()) < SHOWS:
                return {name: min(known, key=known.__getitem__)}
        return {}

    def _minimise(self, cause: Cause, shares: dict[str, dict[Any, float]]) -> None:
        """Where no small document keeps most of the effect, one that keeps half of it is better than a large one."""
        # The cost of a call itself thins the effect out, which the strongest value of an amount may make up for.
        amounts = [name for name in ("length", "width", *shapes.INTENSITIES) if name in shares]
        changes = [{}, *({name: max(shares[name], key=shares[name].__getitem__)} for name in amounts)]
        changes += [{name: cause.needs[name][0]} for name in amounts if name in cause.needs]
        sizes = _SMALL_SIZES if "size" in shares else [self._shape["size"]]
        smaller = sorted(({**self._shape, "size": size, **each} for size in sizes for each in changes), key=self._bytes)
        control = self._control(cause, shares)
        for share, most_bytes in ((KEPT, self._bytes(self._shape)), (_HALF, self._bytes(self._shape) / 2)):
            for shape in (each for each in smaller if self._bytes(each) < most_bytes and self._is_wide(each, cause)):
                if self._sure_share(shape, share) >= share and self._is_for_its_cause(shape, cause, control):
                    self._shape = shape
                    return

    def _is_wide(self, shape: Shape, cause: Cause) -> bool:
        """A small size cuts a container short, and the document must have what the words say."""
        if "width" not in cause.needs:
            return True
        parts = (part for part, _ in trees.walk(trees.parse(documents.text(shape, self._seed))))
        return any(isinstance(part, trees.Container) and len(part.items) >= cause.needs["width"][0] for part in parts)

    def _is_for_its_cause(self, shape: Shape, cause: Cause, control: Shape) -> bool:
        """Small documents may be slower for a reason of their own. Then a plain one of that size would be so too."""
        if not control or "size" in cause.needs:
            return True
        is_plain_without = all(self._space.plain[name] in values for name, values in cause.needs.items())
        others = [{**shape, **control}] + [{**self._space.plain, "size": shape["size"]}] * (not is_plain_without)
        return not any(self._share(other, SHOWS) > SHOWS for other in others)

    def _bytes(self, shape: Shape) -> int:
        return len(documents.text(shape, self._seed).encode())


def _is_settled(looks: list[float], threshold: float) -> bool:
    """That an effect is lost is what gets reported, so that takes two looks at least."""
    distance = statistics.median(looks) - threshold
    return abs(distance) > NOISE / len(looks) and (distance > 0 or len(looks) > 1)


def _simpler(name: str, own: Any) -> list[Any]:
    """The simplest first."""
    feature = FEATURES[name]
    if own == feature.plain:
        return []
    if own == "mixed":
        return list(KINDS)
    if not feature.is_ordered:
        return [feature.plain]
    low, high = sorted([own, feature.plain])
    between = [each for each in feature.values if low <= each <= high and each != own]
    return between if own > feature.plain else between[::-1]


def _is_rare(name: str, shares: dict[Any, float], showing: list[Any]) -> bool:
    """Whether a choice matters although the plain one shows the effect: few others do, and the rest show none."""
    known = [share for share in shares.values() if not math.isnan(share)]
    if name not in _PLAIN_MAY_MATTER or len(showing) > (len(known) / 2 if name == "values" else 1) or len(known) < 2:
        return False
    rest = [share for share in known if share < SHOWS]
    return (statistics.median(rest) if name == "values" else max(rest)) < GONE


def shrunk(text: str, shows: Callable[[str], bool], *, enough: int = 0) -> str:
    """Takes parts out for as long as the rest `shows` the effect, or until it has few `enough` bytes."""
    shows = functools.cache(shows)
    with contextlib.suppress(OutOfTimeError):
        while len(text.encode()) > enough:
            tree = trees.parse(text)
            # The first is the same without its white space.
            candidates = map(trees.text_of, itertools.chain([tree], trees.smaller(tree)))
            if (shorter := next((each for each in candidates if each != text and shows(each)), None)) is None:
                break
            text = shorter
    return text
