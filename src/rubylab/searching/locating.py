"""Narrows a difference between two revisions down to the neighbours between which it arose.

This is probabilistic bisection (Horstein, 1963). Every place keeps a probability of holding the step, each run updates
them all, and the next run is at their median. No place is ever ruled out, so a misleading run only costs a detour.
"""

import itertools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rubylab.searching.evidence import Evidence, direction
from rubylab.searching.journal import Row
from rubylab.searching.prober import UnmeasuredError
from rubylab.searching.revisions import Revision
from rubylab.stats import levels
from rubylab.stats.groups import Floats

SURE = 0.93
MAX_REFUTED = 3
MAX_DEPTH = 3
MAX_EFFORT = 4
# A search may take this many runs for each halving, and then for as many halvings again.
RUNS_PER_HALVING, SPARE_HALVINGS = 3, 3
# A run is made long enough for the step to be this many standard errors.
WANTED_Z = 3.0
# A part of a difference is a change of its own if it is this share of it, and this many standard errors.
MIN_SHARE, MIN_Z = 0.25, 3.0
# The stretch that is given for a spread change may leave out this share of it at either end.
MAX_SHARE_OUTSIDE = 0.1
# Below this, the runs since the first test no longer show a difference.
FADED_Z = 1.5


@dataclass
class Change:
    """`line` runs from the last revision known to lie before the change to the first known to lie after it.

    The `kind` is "step" for two neighbours, "hidden" if all between them were skipped, "spread" if the level moves
    more than once, and "open" if the runs or the time ran out.
    """

    kind: Literal["step", "hidden", "spread", "open"]
    line: list[Revision]
    comparison: Row
    # The merges through which it came into the range, outermost first.
    merges: tuple[Revision, ...] = ()
    # Another start of the search would go on here.
    unfinished: bool = False

    @property
    def candidates(self) -> list[Revision]:
        """A commit that changed nothing cannot be the cause."""
        return [after for before, after in itertools.pairwise(self.line) if before.content != after.content]


def examine(evidence: Evidence, line: list[Revision], questions: int = 1, depth: int = 0) -> list[Change]:
    """Follows up a hint that the line's ends differ."""
    hint = evidence.gap(line[0], line[-1]).size
    for comparison in evidence.test(line[0], line[-1], hint, questions):
        if direction(comparison) * hint > 0:
            return locate(evidence, line, comparison, depth)
    return []


def locate(evidence: Evidence, line: list[Revision], whole: Row, depth: int = 0) -> list[Change]:
    """`whole` is the comparison that showed the line's ends to differ. Empty if that does not hold up."""
    search = _Search(evidence, line, whole, depth)
    try:
        return search.run()
    except UnmeasuredError:
        first, last = search.likely_places()
        return [Change("open", line[first : last + 1], whole, unfinished=True)]


@dataclass
class _Search:
    evidence: Evidence
    line: list[Revision]
    whole: Row
    depth: int

    @property
    def gap(self) -> levels.Gap:
        return self.evidence.gap(self.line[0], self.line[-1])

    @property
    def usable(self) -> list[int]:
        """The places that can be measured. Of neighbours with the same content, the first stands for all."""
        places = [0]
        for place, revision in enumerate(self.line):
            if self.evidence.is_usable(revision) and revision.content != self.line[places[-1]].content:
                places.append(place)
        return places

    def run(self) -> list[Change]:
        runs_left = RUNS_PER_HALVING * (math.log2(len(self.line)) + SPARE_HALVINGS)
        refuted = skips_in_a_row = 0
        while runs_left > 0 and refuted < MAX_REFUTED:
            if self.gap.z < FADED_Z or not all(map(self.evidence.is_usable, (self.line[0], self.line[-1]))):
                return []
            if (middle := self._in_between()) is not None:
                return self._both_sides(middle)
            places, chances = self._chances()
            best = int(chances.argmax())
            skipped_before = len(self.evidence.unusable)
            if chances[best] < SURE:
                self._probe(self._most_telling(places, chances, skips_in_a_row))
            elif found := self._confirm(places[best], places[best + 1]):
                return found
            if len(self.evidence.unusable) > skipped_before:
                skips_in_a_row += 1
            else:
                skips_in_a_row = 0
                runs_left -= 1
                refuted += chances[best] >= SURE
        return self._stretch("open", *self.likely_places())

    def _chances(self) -> tuple[list[int], Floats]:
        places = self.usable
        changes = np.cumsum([0, *(a.content != b.content for a, b in itertools.pairwise(self.line))])
        prior = np.diff(changes[places]).astype(float)
        contents = [self.line[place].content for place in places]
        return places, levels.step_chances(self.evidence.batches, contents, self.gap.size, prior)

    def _most_telling(self, places: list[int], chances: Floats, skips_in_a_row: int) -> int:
        """The median, but further from skipped revisions the more were met, since those come in stretches."""
        inner, below = np.array(places[1:-1]), chances.cumsum()[:-1]
        worth = below * (1 - below)
        if skips_in_a_row:
            skipped = np.array([place for place, each in enumerate(self.line) if not self.evidence.is_usable(each)])
            distance = np.abs(inner[:, None] - skipped).min(axis=1, initial=len(self.line))
            worth *= distance / (distance + skips_in_a_row**2 - 1)
        return int(inner[worth.argmax()])

    def _probe(self, place: int) -> None:
        # The error of one run at the plain budget, going by the latest.
        batch, variance = self.evidence.batches[-1], levels.variances(self.evidence.batches)[-1]
        fewest_rounds = min(each.rounds for each in self.evidence.batches)
        se = math.sqrt(2 * variance * batch.rounds / fewest_rounds)
        effort = min(max(round((WANTED_Z * se / self.gap.size) ** 2), 1), MAX_EFFORT)
        self.evidence.measure([self.line[0], self.line[place], self.line[-1]], effort)

    def _is_change(self, first: int, last: int) -> bool:
        part = self.evidence.gap(self.line[first], self.line[last])
        return part.z > MIN_Z and abs(part.size) >= MIN_SHARE * abs(self.gap.size)

    def _measured(self) -> list[int]:
        contents = {name for batch in self.evidence.batches for name in batch.means}
        return [place for place in self.usable if self.line[place].content in contents]

    def _in_between(self) -> int | None:
        """A revision that is like neither end, which one step cannot explain."""
        odd = (place for place in self._measured() if self._is_change(0, place) and self._is_change(place, -1))
        return next(odd, None)

    def _both_sides(self, middle: int) -> list[Change]:
        found = self._within(0, middle) + self._within(middle, len(self.line) - 1)
        if any(change.kind in ("step", "hidden") for change in found):
            return found
        measured = self._measured()
        first = max(place for place in measured if place < middle and self._is_like(place, 0))
        later = (place for place in measured if place > middle and self._is_like(place, -1))
        return self._stretch("spread", first, min(later, default=len(self.line) - 1))

    def _is_like(self, place: int, end: int) -> bool:
        part = self.evidence.gap(self.line[place], self.line[end])
        return abs(part.size) + part.se <= MAX_SHARE_OUTSIDE * abs(self.gap.size)

    def _within(self, first: int, last: int) -> list[Change]:
        if self.depth >= MAX_DEPTH or not self._is_change(first, last):
            return []
        return examine(self.evidence, self.line[first : last + 1], depth=self.depth + 1)

    def _confirm(self, first: int, last: int) -> list[Change]:
        # The parent itself is measured, and not an earlier commit with its content.
        first = max(place for place in range(first, last) if self.line[place].content == self.line[first].content)
        change = self._tested("step" if last == first + 1 else "hidden", first, last)
        return [*self._within(0, first), change, *self._within(last, len(self.line) - 1)] if change else []

    def likely_places(self) -> tuple[int, int]:
        places, chances = self._chances()
        first, last = np.searchsorted(chances.cumsum(), [0.005, 0.995])
        return places[first], places[last + 1]

    def _stretch(self, kind: Literal["spread", "open"], first: int, last: int) -> list[Change]:
        """The whole line stands in if the narrower stretch does not show the change."""
        ends = dict.fromkeys([(first, last), (0, len(self.line) - 1)])
        change = next(filter(None, (self._tested(kind, *each) for each in ends)), None)
        return [change] if change else []

    def _tested(self, kind: Literal["step", "hidden", "spread", "open"], first: int, last: int) -> Change | None:
        for comparison in self.evidence.test(self.line[first], self.line[last], self.gap.size):
            if direction(comparison) == direction(self.whole):
                return Change(kind, self.line[first : last + 1], comparison)
        return None
