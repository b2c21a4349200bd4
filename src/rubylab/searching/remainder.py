"""What the ends of a range differ by, beyond the steps that were found between them. That is creep."""

import math
from typing import NamedTuple

from rubylab.searching.evidence import EFFORTS, Evidence
from rubylab.searching.journal import Row
from rubylab.searching.locating import Change
from rubylab.searching.prober import UnmeasuredError
from rubylab.searching.revisions import Revision
from rubylab.stats import levels
from rubylab.thresholds import gate_limit

# The standard errors of a 95% interval, and those that show creep although the runs were looked at several times.
Z, SURE_Z = 2.0, 3.5
# Steps that were each measured a little too small or too large leave no creep of this share of them all.
MIN_SHARE_OF_STEPS = 0.15


class Remainder(NamedTuple):
    line: list[Revision]
    # A row of one of the benchmark's runs, for its name and its metric.
    sample: Row
    gap: levels.Gap
    is_creep: bool

    @property
    def worst_factor(self) -> float:
        worse = self.gap.size if self.sample["better"] == "lower" else -self.gap.size
        return math.exp(min(worse + Z * self.gap.se, 700))


def measure(evidence: list[Evidence], line: list[Revision], changes: list[Change]) -> Remainder | None:
    """For one benchmark. Its ends are measured together until the remainder is shown, or shown to be small."""
    measured = {name for each in evidence for batch in each.batches for name in batch.means}
    places = [place for place, revision in enumerate(line) if revision.content in measured]
    if len(places) < 2:
        return None
    span = line[places[0] : places[-1] + 1]
    ends = Evidence(evidence[0].session, "ends", evidence[0].benchmark)
    found = _remainder(evidence, span, changes)
    for effort in EFFORTS:
        try:
            rows = ends.measure([span[0], span[-1]], effort)
        except UnmeasuredError:
            break
        found = _remainder([*evidence, ends], span, changes)
        if not rows or found.is_creep or found.worst_factor <= gate_limit(ends.session.margin):
            break
    return found


def _remainder(evidence: list[Evidence], span: list[Revision], changes: list[Change]) -> Remainder:
    fit = levels.Fit([batch for each in evidence for batch in each.batches])
    whole = fit.gap(span[0].content, span[-1].content)
    steps = [fit.gap(change.line[0].content, change.line[-1].content) for change in changes]
    gap = levels.Gap(whole.size - sum(step.size for step in steps), math.hypot(whole.se, *(step.se for step in steps)))
    smallest = max(math.log1p(evidence[0].session.margin), MIN_SHARE_OF_STEPS * sum(abs(step.size) for step in steps))
    rows = (row for each in evidence for run in each.runs for row in run["rows"])
    sample = next(row for row in rows if row["benchmark"] == evidence[0].benchmark)
    return Remainder(span, sample, gap, is_creep=gap.z > SURE_Z and abs(gap.size) - Z * gap.se > smallest)
