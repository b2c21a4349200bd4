"""The course of a hunt: draw documents for a while, follow the best leads among them, and begin again."""

import heapq
import math
import random
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from rubylab.hunting import confirming, documents, payload, words
from rubylab.hunting.causes import Cause
from rubylab.hunting.leads import Follower, effect_of
from rubylab.hunting.log import DIFFERENT, FASTER, SLOWER, Lead, Log
from rubylab.hunting.screen import DIFFERENCES, Call, Screen, Try
from rubylab.hunting.shapes import Shape, Space
from rubylab.thresholds import gate_limit
from rubylab.wording import counted

# A document that looks less slow than this is not followed up, unless the margin is larger still.
MIN_FACTOR = 1.05
# Documents are drawn for this share of the whole time at a stretch, and within these bounds in seconds.
STRETCH_SHARE, MIN_STRETCH, MAX_STRETCH = 0.1, 1.0, 30.0
# After each stretch, leads are followed in this order. The slower documents are what was asked for.
TURN = (SLOWER, SLOWER, DIFFERENT, SLOWER, FASTER)
# No lead is taken up with less than this share of a stretch left, and one may run over by this share.
LEAST_FOR_A_LEAD, GRACE = 0.4, 0.5
# Documents go to the gem in batches, unless they are so slow that one would overrun the time.
BATCH, MAX_BATCH_SECONDS = 16, 1.0
# Of two documents that look alike, the smaller is quicker to follow. This much is taken off for each doubling.
COST_OF_SIZE = 0.01
# So many documents are drawn blindly at first, and this share of the later ones.
FIRST_BLIND, BLIND_SHARE = 160, 0.5
PARENTS = 12
LAST_SECONDS = 0.5
# So many of the best are looked at again before one is chosen, and that happens so often for one lead.
SHORTLIST, SHORTLISTS = 6, 5
_SEEDS = 1 << 30


@dataclass
class Limits:
    """For the whole hunt, with what earlier starts of it have done."""

    seconds: float = math.inf
    tries: float = math.inf


class Search:
    """`parts` are those of the user's payload. `on_progress` is called whenever there is more to keep."""

    def __init__(
        self,
        call: Call,
        log: Log,
        space: Space,
        parts: list[str],
        clock: Callable[[], float],
        on_progress: Callable[[str], None],
    ) -> None:
        self._call, self._log, self._space, self._parts = call, log, space, parts
        self._clock, self._on_progress = clock, on_progress
        self._screen = Screen(call, log.tries, clock)
        self._least = math.log(max(MIN_FACTOR, 1 + log.scope["margin"]))
        self._drawn = log.drawn
        # A hunt that goes on must not draw its first documents again.
        self._rng = random.Random(f"{log.identity['seed']} {log.scope['shard']} {self._drawn}")
        self._open = [each for each in log.tries if self._stands_out(each)]
        self._start = clock() - log.seconds
        self._end = math.inf
        self._batch = 1

    def run(self, limits: Limits) -> None:
        log = self._log
        end = self._end = self._start + limits.seconds
        stretch = min(max(STRETCH_SHARE * limits.seconds, MIN_STRETCH), MAX_STRETCH)
        log.is_finished = False
        try:
            for lead in (lead for lead in log.leads if lead.direction != DIFFERENT and not lead.runs):
                self._confirm(lead)
            while self._clock() < end and self._drawn < limits.tries:
                self._explore(min(self._clock() + stretch, end), limits.tries)
                self._follow_some(stretch)
            while limits.seconds == math.inf and self._follow_some(stretch):
                pass
            self._report_unfollowed_differences()
            log.has_open_lead = self._has_open_lead()
            log.is_finished = True
        finally:
            log.seconds = self._clock() - self._start

    def _explore(self, until: float, most_tries: float) -> None:
        while self._drawn < most_tries and self._clock() < until:
            parents = self._parents()
            count = int(min(1 if self._drawn < len(self._parts) else self._batch, most_tries - self._drawn))
            began = self._clock()
            drawn = [self._draw(self._drawn + at, parents) for at in range(count)]
            texts = [self._text(*each) for each in drawn]
            for each, text, sighting in zip(drawn, texts, self._screen.look(texts), strict=False):
                self._log.tries.append(tried := Try(*each, len(text.encode()), sighting))
                self._open += [tried] if self._stands_out(tried) else []
                self._drawn += 1
            is_quick = most_tries < math.inf or (self._clock() - began) / count < MAX_BATCH_SECONDS / BATCH
            self._batch = BATCH if is_quick else 1
        self._tell(f"Tried {counted(len(self._log.tries), 'document')}")

    def _parents(self) -> list[Shape]:
        """What looks slow and has no known cause yet, and now and then a shape of the payload's."""
        timed = (each for each in self._open[-50 * PARENTS :] if each.sighting.score > 0 and not each.is_spent)
        best = heapq.nlargest(PARENTS, timed, key=lambda each: _promise(each, SLOWER))
        own = self._rng.sample(self._log.tries[: len(self._parts)], min(PARENTS, self._drawn, len(self._parts)))
        return [each.shape for each in best + own]

    def _draw(self, number: int, parents: list[Shape]) -> tuple[str, Shape, int]:
        if number < len(self._parts):
            return "payload", payload.shape_of(self._parts[number]), number
        seed = self._rng.randrange(_SEEDS)
        if number == len(self._parts):
            return "random", self._space.plain, seed
        if not parents or number < FIRST_BLIND or self._rng.random() < BLIND_SHARE:
            return "random", self._space.draw(self._rng), seed
        return "steered", self._space.near(self._rng.choice(parents), self._rng), seed

    def _text(self, origin: str, shape: Shape, number: int) -> str:
        return self._parts[number] if origin == "payload" else documents.text(shape, number)

    def _stands_out(self, tried: Try) -> bool:
        is_remarkable = tried.sighting.outcome in DIFFERENCES or abs(tried.sighting.score) >= self._least
        if not is_remarkable or tried.is_spent:
            return False
        text = self._parts[tried.number] if tried.origin == "payload" else ""
        return not any(_explains(lead, tried, text) for lead in self._log.leads)

    def _follow_some(self, stretch: float) -> bool:
        """Returns whether there was anything to follow."""
        was_any = False
        for direction in TURN:
            if self._log.leads and self._end - self._clock() < LEAST_FOR_A_LEAD * stretch:
                break
            if best := self._best(direction):
                self._screen.deadline = max(self._end, self._clock()) + GRACE * stretch
                self._follow(*best, direction)
                was_any = True
        return was_any

    def _best(self, direction: str) -> tuple[Try, float] | None:
        """With its effect. Most of the best scores are noise, so each must come again, at last in new processes."""
        self._open = list(filter(self._stands_out, self._open))
        if direction == DIFFERENT:
            different = [each for each in self._open if each.sighting.outcome in DIFFERENCES]
            return (min(different, key=lambda each: each.bytes), 1.0) if different else None

        def effect(tried: Try) -> float:
            return effect_of(tried.sighting, direction)

        for _ in range(SHORTLISTS):
            hopeful = [each for each in self._open if effect(each) >= self._least and not each.is_spent]
            if not (shortlist := heapq.nlargest(SHORTLIST, hopeful, key=lambda each: _promise(each, direction))):
                break
            shortlist = shortlist[:1] if self._clock() > self._end else shortlist
            for tried in shortlist:
                self._look_again(tried)
            if effect(best := max(shortlist, key=effect)) >= self._least and self._stands_out(best):
                before = effect(best)
                self._screen.renew()
                self._look_again(best)
                if effect(best) >= max(self._least, before / 2) and self._stands_out(best):
                    return best, effect(best)
        return None

    def _report_unfollowed_differences(self) -> None:
        """A hang that was seen must be in the answer, even if there is no time to narrow it down."""
        told = {lead.sighting.kind for lead in self._log.leads if lead.sighting}
        different = (each for each in self._open if each.sighting.outcome in DIFFERENCES and not each.is_spent)
        for tried in sorted(different, key=lambda each: (each.origin == "payload", each.bytes)):
            if tried.sighting.kind not in told:
                told.add(tried.sighting.kind)
                self._screen.deadline = self._clock() + LAST_SECONDS
                self._follow(tried, 1.0, DIFFERENT)

    def _has_open_lead(self) -> bool:
        """Whether a document is left that two more pairs of processes find slower than a gate allows."""
        if not (best := self._best(SLOWER)):
            return False
        for _ in range(2):
            self._screen.renew()
            self._look_again(best[0])
            if best[0].sighting.score < math.log(gate_limit(self._log.scope["margin"])):
                return False
        return True

    def _look_again(self, tried: Try) -> None:
        scores = [look.score for look in self._screen.look([self._text(tried.origin, tried.shape, tried.number)] * 3)]
        is_steady = not any(map(math.isnan, scores))
        tried.sighting = tried.sighting._replace(score=statistics.median(scores) if is_steady else 0.0)

    def _follow(self, start: Try, strength: float, direction: str) -> None:
        text = self._text(start.origin, start.shape, start.number)
        lead = Follower(self._screen, self._space, start, direction, strength).lead(text)
        start.is_spent = True
        if not lead:
            return
        margin = self._log.scope["margin"]
        standing = [each for each, row in confirming.judged(self._log.leads, margin) if confirming.holds(row, each)]
        known = standing + [each for each in self._log.leads if each.direction == DIFFERENT]
        if same := next((each for each in known if is_same(each, lead)), None):
            same.aliases.append(lead.cause)
            return
        self._log.leads.append(lead)
        if direction != DIFFERENT:
            self._tell(f"Measuring afresh: {words.of(lead.cause)}")
            self._confirm(lead)

    def _confirm(self, lead: Lead) -> None:
        confirming.confirm(self._call, lead, self._log.scope["margin"], lambda: self._clock() < self._screen.deadline)

    def _tell(self, text: str) -> None:
        self._log.seconds = self._clock() - self._start
        self._on_progress(text)


def _promise(tried: Try, direction: str) -> float:
    return effect_of(tried.sighting, direction) - COST_OF_SIZE * math.log2(max(tried.bytes / 1024, 1))


def is_same(known: Lead, later: Lead) -> bool:
    kinds = [(each.direction, each.sighting and each.sighting.kind) for each in (known, later)]
    return kinds[0] == kinds[1] and known.cause.takes_in(later.cause)


def _explains(lead: Lead, tried: Try, text: str) -> bool:
    """The `text` is that of a part of the payload, and is empty for a generated document."""
    effect = effect_of(tried.sighting, lead.direction, lead.sighting and lead.sighting.kind)
    return effect > 0 and any(_covers(cause, tried, text, effect) for cause in (lead.cause, *lead.aliases))


def _covers(cause: Cause, tried: Try, text: str, effect: float) -> bool:
    """A part of the payload is known by the words that it needs, and not by its shape."""
    if cause.quotes is not None:
        return all(quote in text for quote in cause.quotes) and bool(text) and cause.explains({}, effect)
    return cause.explains(tried.features, effect)
