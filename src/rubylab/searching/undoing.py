"""Halving finds a place where the level changed, which need not be the last. This looks for a later undoing of it."""

from collections.abc import Callable

from rubylab.searching.evidence import Evidence, direction
from rubylab.searching.locating import Change, locate
from rubylab.searching.revisions import Revision
from rubylab.searching.survey import REVERT

# Takes a revision that made a change and those after it, and gives the ones at which it may have been undone.
Suspects = Callable[[Revision, list[Revision]], list[Revision]]
# Of each kind of suspect: reverts, commits to the same files, and any revision.
MAX_OF_A_KIND = 8
PER_RUN = 8
# A revision that has less than this share of a change left is rid of it.
MAX_SHARE_LEFT = 0.3


def suspects(later: list[Revision], touching: set[str]) -> list[Revision]:
    """`touching` has the ids of those that change one of the same files."""
    same_files = [each for each in later if each.id in touching]
    reverts = [each for each in later if REVERT.search(each.subject)]
    kinds = ([each for each in reverts if each.id in touching], reverts, same_files, later)
    chosen = {each for kind in kinds for each in _spread_over(kind)}
    return [each for each in later if each in chosen]


def _spread_over(revisions: list[Revision]) -> list[Revision]:
    if len(revisions) <= 2 * MAX_OF_A_KIND:
        return revisions
    return [revisions[at * len(revisions) // MAX_OF_A_KIND] for at in range(MAX_OF_A_KIND)]


def lasting(
    evidence: Evidence, line: list[Revision], changes: list[Change], sign: int, choose: Suspects
) -> list[Change]:
    """The changes, without those in the direction `sign` that were undone, and with what came in their place."""
    for at, change in enumerate(changes):
        later = line[line.index(change.line[-1]) + 1 :]
        if direction(change.comparison) != sign or change.kind not in ("step", "hidden") or len(later) < 2:
            continue
        chosen = choose(change.line[-1], later)
        for start in range(0, len(chosen), PER_RUN):
            evidence.measure([*change.line[:: len(change.line) - 1], *chosen[start : start + PER_RUN]])
        undone = next((each for each in reversed(later[:-1]) if _is_rid_of(evidence, change, each)), None)
        if undone is None:
            continue
        rest = line[line.index(undone) :]
        expected = evidence.gap(change.line[0], change.line[-1]).size
        # A fresh run must show that the newer end has a change of its own since then.
        for whole in (row for row in evidence.test(undone, line[-1], expected) if direction(row) == sign):
            if abs(evidence.gap(undone, line[-1]).size) > MAX_SHARE_LEFT * abs(expected) or len(changes) > 1:
                return changes[:at] + lasting(evidence, rest, locate(evidence, rest, whole), sign, choose)
    return changes


def _is_rid_of(evidence: Evidence, change: Change, revision: Revision) -> bool:
    size = evidence.gap(change.line[0], change.line[-1]).size
    left, fall = evidence.gap(change.line[0], revision), evidence.gap(change.line[-1], revision)
    return bool(size) and fall.z > 2 and left.size / size < MAX_SHARE_LEFT
