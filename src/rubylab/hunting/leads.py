"""Turns a try that stood out into a lead: a cause, and a small document."""

import contextlib
import math
import statistics
from collections import deque
from collections.abc import Callable

from rubylab.hunting import documents, narrowing, payload, trees
from rubylab.hunting.causes import Cause
from rubylab.hunting.log import DIFFERENT, SLOWER, Lead
from rubylab.hunting.narrowing import KEPT, SMALL_BYTES, Narrowing
from rubylab.hunting.screen import TURNS, OutOfTimeError, Screen, Sighting, Try
from rubylab.hunting.shapes import Shape, Space
from rubylab.hunting.trees import Tree

MASKING_SECONDS = 10.0
MAX_QUOTES = 4


def effect_of(sighting: Sighting, direction: str, kind: object = None) -> float:
    """For a difference, it is whether the sighting is of that `kind`."""
    if direction == DIFFERENT:
        return math.nan if sighting.outcome == "refused" else float(sighting.kind == kind)
    return sighting.score if direction == SLOWER else -sighting.score


class Follower:
    def __init__(self, screen: Screen, space: Space, start: Try, direction: str, strength: float) -> None:
        self._screen, self._space, self._start = screen, space, start
        self._direction, self._strength = direction, strength
        self._is_exact = direction == DIFFERENT
        self._turns = 0 if self._is_exact else TURNS

    def lead(self, text: str) -> Lead | None:
        """`text` is the try's document. None if the effect does not come again."""
        found = self._of_payload(text) if self._start.origin == "payload" else self._of_shape(self._start.shape)
        if not found or not self._is_exact:
            return found
        found.document = narrowing.shrunk(found.document, self._shows)
        self._screen.renew()
        (found.sighting,) = self._screen.look([found.document], 0)
        return found if found.sighting.kind == self._start.sighting.kind else None

    def _of_shape(self, shape: Shape) -> Lead | None:
        seed = self._start.number
        # The processes that made it look remarkable may have done so by their own luck.
        self._screen.renew()
        found = Narrowing(self._space, seed, self._on_shape, is_exact=self._is_exact).run(shape, self._strength)
        if not found:
            return None
        cause, simplest, small = found
        return Lead(self._direction, cause, documents.text(small, seed), larger=documents.text(simplest, seed))

    def _of_payload(self, text: str) -> Lead | None:
        """A generated document is preferred, since it can be varied, and holds none of the user's data."""
        steps: list[Callable[[str], str]] = [
            str,
            lambda whole: narrowing.shrunk(whole, self._shows, enough=SMALL_BYTES),
        ]
        for step in steps:
            text = step(text)
            shape = {**payload.shape_of(text), **self._space.fixed}
            with contextlib.suppress(OutOfTimeError):
                if self._shows(documents.text(shape, self._start.number)):
                    return self._of_shape(shape)
        # Hiding the user's words is worth some time past the limit.
        self._screen.allow(MASKING_SECONDS)
        tree = trees.parse(text)
        words = payload.words_of(tree)
        kept = self._needed(tree, words)
        hidden = trees.text_of(payload.masked(tree, kept))
        cause = Cause({}, strength=self._strength, quotes=kept if len(kept) <= MAX_QUOTES else [])
        return Lead(self._direction, cause, text if kept == words else hidden)

    def _needed(self, tree: Tree, words: list[str]) -> list[str]:
        """Those that must stay as they are. It tries to do without all, then without each half, and so on."""
        kept, groups = words, deque([words])
        with contextlib.suppress(OutOfTimeError):
            while groups and (group := groups.popleft()):
                dropped = set(group)
                rest = [word for word in kept if word not in dropped]
                if self._shows(trees.text_of(payload.masked(tree, set(rest)))):
                    kept = rest
                elif len(group) > 1:
                    groups += [group[: len(group) // 2], group[len(group) // 2 :]]
        return kept

    def _on_shape(self, shape: Shape) -> float:
        return self._effect(self._screen.follow_shape(shape, self._start.number, self._turns))

    def _effect(self, sighting: Sighting) -> float:
        return effect_of(sighting, self._direction, self._start.sighting.kind)

    def _shows(self, text: str) -> bool:
        looks = [self._effect(self._screen.follow(text, self._turns))]
        if looks[0] >= KEPT * self._strength and not self._is_exact:
            looks += [self._effect(self._screen.follow(text, self._turns)) for _ in range(2)]
        return statistics.median(looks) >= KEPT * self._strength
