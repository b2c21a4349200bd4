"""`history` over a range: a light pass over checkpoints, and then a search wherever two neighbours seem to differ.

The range is cut into stretches that need nothing from one another, so that each can go to another machine.
"""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rubylab.searching import remainder
from rubylab.searching.evidence import Evidence, Session
from rubylab.searching.locating import Change, examine
from rubylab.searching.prober import UnmeasuredError
from rubylab.searching.revisions import Revision

MAX_CHECKPOINTS = 48
GAPS_PER_STRETCH = 5
# Two checkpoints are looked into if they differ by this many standard errors, and by this share of the margin.
HINT_Z, HINT_SHARE_OF_MARGIN = 1.8, 0.9
REVERT = re.compile(r"\b(revert|undo|roll(ed)? ?back)", re.IGNORECASE)

# The ids of a stretch's checkpoints. Its last one is the next stretch's first.
Stretch = list[str]


class _Hint(NamedTuple):
    z: float
    evidence: Evidence
    line: list[Revision]


@dataclass
class Survey:
    line: list[Revision]
    plan: list[Stretch]
    evidence: list[Evidence] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    # Of each benchmark, once the whole range is done.
    remainders: list[remainder.Remainder] = field(default_factory=list)
    finished: bool = True


def plan(line: list[Revision], earlier: list[Stretch], stride: int | None) -> list[Stretch]:
    """Keeps the `earlier` stretches that still lie in the line, so that only new revisions cost time."""
    places = {revision.id: place for place, revision in enumerate(line)}
    within = ([places[each] for each in stretch if each in places] for stretch in earlier)
    kept = [stretch for stretch in within if len(stretch) > 1 and (not stride or _widest(stretch) <= stride)]
    edges = [0, *(place for stretch in kept for place in (stretch[0], stretch[-1])), len(line) - 1]
    uncovered = list(zip(edges[::2], edges[1::2], strict=True))
    stride = stride or max(math.ceil(sum(last - first for first, last in uncovered) / MAX_CHECKPOINTS), 1)
    undone = set(_before_reverts(line))
    for first, last in uncovered:
        points = sorted({*range(first, last, stride), last, *(place for place in undone if first < place < last)})
        kept += [points[at : at + GAPS_PER_STRETCH + 1] for at in range(0, len(points) - 1, GAPS_PER_STRETCH)]
    return [[line[place].id for place in stretch] for stretch in sorted(kept)]


def _widest(places: list[int]) -> int:
    return max(later - place for place, later in itertools.pairwise(places))


def _before_reverts(line: list[Revision]) -> Iterator[int]:
    """What a commit undoes is still there in its parent, however briefly it lasted."""
    contents = {line[0].content}
    for place, (parent, commit) in enumerate(itertools.pairwise(line)):
        if commit.content != parent.content and (commit.content in contents or REVERT.search(commit.subject)):
            yield place
        contents.add(commit.content)


def survey(
    session: Session, line: list[Revision], stretches: list[Stretch], benchmark: str | None, shard: tuple[int, int]
) -> Survey:
    found = Survey(line, stretches)
    places = {revision.id: place for place, revision in enumerate(line)}
    checkpoints = sorted({places[each] for stretch in stretches for each in stretch})
    hints = []
    for stretch in stretches[shard[0] - 1 :: shard[1]]:
        own = [places[each] for each in stretch]
        evidence = Evidence(session, stretch[-1][:12], benchmark)
        try:
            hints += _first_pass(found, evidence, own, [place for place in checkpoints if place < own[0]])
        except UnmeasuredError:
            found.finished = False
    # The clearest come first, in case the time runs out.
    for hint in sorted(hints, key=lambda hint: -hint.z):
        try:
            found.changes += examine(hint.evidence, hint.line, questions=_benchmarks_in(hint.evidence))
        except UnmeasuredError:
            found.finished = False
    found.changes.sort(key=lambda change: places[change.line[-1].id])
    if found.finished and shard[1] == 1:
        _add_remainders(found)
    return found


def _add_remainders(found: Survey) -> None:
    for name in dict.fromkeys(each.benchmark for each in found.evidence):
        evidence = [each for each in found.evidence if each.benchmark == name]
        changes = [change for change in found.changes if change.comparison["benchmark"] == name]
        found.remainders += filter(None, [remainder.measure(evidence, found.line, changes)])


def _benchmarks_in(evidence: Evidence) -> int:
    return max(len({row["benchmark"] for row in run["rows"]}) for run in evidence.runs)


def _first_pass(found: Survey, evidence: Evidence, own: list[int], earlier: list[int]) -> list[_Hint]:
    line = found.line
    # Where the range's own ends fail, the nearest revisions that work take their places.
    spares_before = earlier[::-1] if earlier else list(range(own[0] + 1, own[1]))
    spares_after = list(range(own[-1] - 1, own[-2], -1)) if own[-1] == len(line) - 1 else []
    evidence.measure([line[place] for place in own])
    # Too few may have worked for any run to name the benchmarks.
    if not evidence.benchmarks and any(evidence.is_usable(line[place]) for place in own):
        own = _mended(evidence, line, own, own[0], spares_before)
    hints = []
    for each in [evidence] if evidence.benchmark else [evidence.of(name) for name in _named_in(evidence)]:
        found.evidence.append(each)
        places = _mended(each, line, _mended(each, line, own, own[0], spares_before), own[-1], spares_after)
        usable = [place for place in places if each.is_usable(line[place])]
        for first, last in itertools.pairwise(usable):
            gap = each.gap(line[first], line[last])
            if gap.z > HINT_Z and abs(gap.size) > HINT_SHARE_OF_MARGIN * math.log1p(each.session.margin):
                hints.append(_Hint(gap.z, each, line[first : last + 1]))
    return hints


def _named_in(evidence: Evidence) -> list[str]:
    failed = [skip["benchmark"] for run in evidence.runs for skip in run["skipped"] if skip["benchmark"]]
    return list(dict.fromkeys(evidence.benchmarks + failed))


def _mended(evidence: Evidence, line: list[Revision], own: list[int], end: int, spares: list[int]) -> list[int]:
    """The checkpoints, with the first of the `spares` that works in place of an `end` that does not."""
    if evidence.is_usable(line[end]):
        return own
    for spare in spares:
        usable = [place for place in own if evidence.is_usable(line[place])]
        if not usable:
            break
        partner = min(usable, key=lambda place: abs(place - spare))
        evidence.measure([line[place] for place in sorted([spare, partner])])
        if evidence.is_usable(line[spare]):
            return sorted({*own, spare} - {end})
    return own
