"""`bisect`: shows that the ends differ, finds where, and follows that into a merged branch."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from rubylab.searching import hanging, undoing
from rubylab.searching.evidence import Evidence, Session, direction
from rubylab.searching.journal import Row
from rubylab.searching.locating import Change, locate
from rubylab.searching.prober import UnmeasuredError
from rubylab.searching.revisions import Revision

# Takes a revision and the next one, and gives the lines of work that the latter merged.
Branches = Callable[[Revision, Revision], Iterable[list[Revision]]]
# A step is the culprit unless it is surely under this share of the whole difference.
MIN_SHARE_OF_CULPRIT = 0.6


@dataclass
class Bisection:
    line: list[Revision]
    # The ends against each other, for each benchmark.
    ends: list[Row] = field(default_factory=list)
    # The one of those that was searched.
    whole: Row | None = None
    changes: list[Change] = field(default_factory=list)
    # Every revision that the search could have measured.
    seen: list[Revision] = field(default_factory=list)
    finished: bool = True
    # The runs of the benchmark that was searched for a step.
    evidence: Evidence | None = None

    @property
    def causes(self) -> list[Change]:
        """The changes in the direction of the whole, the largest first."""
        own = [each for each in self.changes if self.whole and direction(each.comparison) == direction(self.whole)]
        return sorted(own, key=lambda each: -_bounds(each.comparison)[0])

    @property
    def culprit(self) -> Change | None:
        if not self.whole or len(self.causes) != 1 or self.causes[0].kind != "step":
            return None
        return self.causes[0] if _accounts_for(self.causes[0].comparison, self.whole) else None


def bisect(
    session: Session, line: list[Revision], benchmark: str | None, branches: Branches, suspects: undoing.Suspects
) -> Bisection:
    found = Bisection(line, seen=list(line))
    try:
        evidence = _compare_ends(session, found, benchmark)
        if name := hanging.benchmark_of(evidence, line):
            evidence = evidence.of(name)
            found.whole = hanging.comparison(evidence, line[0], line[-1])
            found.ends.append(found.whole)
            found.changes = hanging.locate(evidence, line)
        elif differing := [row for row in found.ends if direction(row)]:
            found.whole = max(differing, key=lambda row: _bounds(row)[0])
            evidence = found.evidence = evidence.of(found.whole["benchmark"])
            changes = locate(evidence, line, found.whole)
            if not any(change.unfinished for change in changes):
                changes = undoing.lasting(evidence, line, changes, direction(found.whole), suspects)
            found.changes = changes
            found.changes = [each for change in changes for each in _inside(evidence, change, branches, found.seen)]
    except UnmeasuredError:
        found.finished = False
    return found


def _compare_ends(session: Session, found: Bisection, benchmark: str | None) -> Evidence:
    """Another value shows a revision to be broken only if the two ends agree on theirs."""
    evidence = Evidence(session, "bisect", benchmark)
    found.ends = evidence.test(found.line[0], found.line[-1])
    if any(skip.get("code") == "different_value" for run in evidence.runs for skip in run["skipped"]):
        session.prober.allow_other_values()
        session.prober.used.clear()
        evidence = Evidence(session, "bisect-any-value", benchmark)
        found.ends = evidence.test(found.line[0], found.line[-1])
    return evidence


def _inside(evidence: Evidence, change: Change, branches: Branches, seen: list[Revision]) -> list[Change]:
    """What made a merge's change. The merge itself stays if no branch shows it, as when it came from the merging."""
    for branch in branches(*change.line) if change.kind == "step" else []:
        seen += branch
        branch = _with_usable_ends(evidence, branch)  # noqa: PLW2901
        expected = evidence.gap(*change.line).size
        for whole in evidence.test(branch[0], branch[-1], expected):
            if direction(whole) != direction(change.comparison) or not _accounts_for(whole, change.comparison):
                continue
            merges = (*change.merges, change.line[-1])
            inner = [replace(each, merges=merges) for each in locate(evidence, branch, whole)]
            if inner:
                return [deepest for each in inner for deepest in _inside(evidence, each, branches, seen)]
    return [change]


def _with_usable_ends(evidence: Evidence, branch: list[Revision]) -> list[Revision]:
    """A branch may start from a commit that does not load, or end in one that the merge mended."""
    while len(branch) > 1:
        evidence.measure([branch[0], branch[-1]])
        start, stop = int(not evidence.is_usable(branch[0])), len(branch) - (not evidence.is_usable(branch[-1]))
        if stop - start in (0, len(branch)):
            break
        branch = branch[start:stop]
    return branch


def _bounds(comparison: Row) -> tuple[float, float]:
    """The least and the most that the log ratio may be, whatever its sign. A change from or to zero is infinite."""
    sizes = [abs(math.log(comparison[end])) if comparison[end] > 0 else math.inf for end in ("low", "high")]
    return min(sizes), max(sizes)


def _accounts_for(part: Row, whole: Row) -> bool:
    return _bounds(part)[1] >= MIN_SHARE_OF_CULPRIT * _bounds(whole)[0]
