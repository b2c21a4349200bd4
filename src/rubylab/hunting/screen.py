"""Has the gem try documents in a long-lived pair of processes. Its figures choose leads, and give no verdict."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rubylab.hunting import documents, shapes
from rubylab.hunting.shapes import Shape

# Calls a service of the gem's Hunting::Ground.
Call = Callable[..., Any]

TURNS = 8
# A pair of processes has its own luck, of some per cent, so none is kept for more documents than this.
LIFE = 400
DIFFERENCES = ("value", "raised", "died", "hang")


class OutOfTimeError(Exception):
    pass


class Sighting(NamedTuple):
    """What one look at a document showed."""

    # "timed", "refused" by both variants, or one of DIFFERENCES.
    outcome: str
    # The logarithm of the candidate's time over the baseline's.
    score: float = math.nan
    seconds: float = math.nan
    # The one that failed, and the class of its error.
    variant: str | None = None
    error: str | None = None
    detail: str = ""

    @property
    def kind(self) -> tuple[str, str | None, str | None]:
        return self.outcome, self.variant, self.error


@dataclass
class Try:
    # "random", "steered", "payload", or "narrowing" for one that was made to follow a lead.
    origin: str
    shape: Shape
    # The seed of a generated document, or the number of a part of the payload.
    number: int
    bytes: int
    sighting: Sighting
    # Nothing more is to be learnt from it.
    is_spent: bool = False

    @property
    def features(self) -> Shape:
        """Those that have an effect, with the size that the document really has."""
        found = {name: self.shape[name] for name in shapes.with_effect(self.shape)}
        return found | {"size": shapes.step_for("size", self.bytes / 2)}


class Screen:
    def __init__(self, call: Call, tries: list[Try], clock: Callable[[], float]) -> None:
        self._call, self._tries, self._clock = call, tries, clock
        self._age = 0
        # From this time on, following a lead raises OutOfTimeError.
        self.deadline = math.inf

    def renew(self) -> None:
        """The next documents go to new processes."""
        self._age = LIFE

    def allow(self, seconds: float) -> None:
        """Moves the deadline, if it is nearer than that."""
        self.deadline = max(self.deadline, self._clock() + seconds)

    def look(self, texts: Sequence[str], turns: int = TURNS) -> list[Sighting]:
        """There are none for the texts after one that makes a process crash or hang."""
        is_fresh = self._age >= LIFE
        self._age = len(texts) + (0 if is_fresh else self._age)
        return list(map(_sighting, self._call("hunt_screen", documents=texts, turns=turns, fresh=is_fresh)))

    def follow(self, text: str, turns: int = TURNS) -> Sighting:
        if self._clock() > self.deadline:
            raise OutOfTimeError
        return self.look([text], turns)[0]

    def follow_shape(self, shape: Shape, seed: int, turns: int = TURNS) -> Sighting:
        text = documents.text(shape, seed)
        sighting = self.follow(text, turns)
        self._tries.append(Try("narrowing", shape, seed, len(text.encode()), sighting, is_spent=True))
        return sighting


def _sighting(reply: dict[str, Any]) -> Sighting:
    if not reply.get("seconds"):
        return Sighting(reply["outcome"], **{name: reply[name] for name in Sighting._fields[3:] if name in reply})
    baseline, candidate = reply["seconds"]
    if min(*baseline, *candidate) <= 0:
        return Sighting("timed", 0.0, 0.0)
    # Other programs can only add time, so the least times are the steadiest.
    return Sighting("timed", math.log(min(candidate) / min(baseline)), min(baseline))
