"""A bisection whose one end gives no answer in time. Each revision then either hangs or does not."""

import math

from rubylab import schema
from rubylab.searching.evidence import Evidence
from rubylab.searching.journal import Row
from rubylab.searching.locating import Change
from rubylab.searching.revisions import Revision


def benchmark_of(evidence: Evidence, line: list[Revision]) -> str | None:
    """One on which an end hangs, and the other works."""
    skips = [skip for run in evidence.runs for skip in run["skipped"]]
    for skip in (skip for skip in skips if skip["code"] == "hang"):
        others = [each for each in skips if each["benchmark"] in (None, skip["benchmark"]) and each != skip]
        if not others and skip["content"] in (line[0].content, line[-1].content):
            return skip["benchmark"]
    return None


def comparison(evidence: Evidence, before: Revision, after: Revision) -> Row:
    """It has a verdict, but no ratio."""
    row: Row = dict.fromkeys(schema.COMPARISONS, math.nan)
    row |= {"benchmark": evidence.benchmark, "metric": "time", "unit": "s", "better": "lower", "n": 0}
    row |= {"baseline": before.name, "candidate": after.name, "method": "timeout", "test": "hang"}
    return row | {"verdict": "regressed" if _hangs(evidence, after) else "improved", "warnings": [], "notes": []}


def locate(evidence: Evidence, line: list[Revision]) -> list[Change]:
    """Each revision runs beside the end that works. Empty if the last two do not differ when they are run again."""
    first, last = 0, len(line) - 1
    newer_hangs = _hangs(evidence, line[-1])
    working = line[0] if newer_hangs else line[-1]
    while between := [at for at in range(first + 1, last) if not _is_broken(evidence, line[at])]:
        middle = min(between, key=lambda at: abs(2 * at - first - last))
        evidence.measure([working, line[middle]])
        if not _is_broken(evidence, line[middle]):
            first, last = (first, middle) if _hangs(evidence, line[middle]) == newer_hangs else (middle, last)
    evidence.measure([line[first], line[last]], effort=2)
    hanging = line[last] if newer_hangs else line[first]
    if [skip["content"] for skip in evidence.runs[-1]["skipped"]] != [hanging.content]:
        return []
    found = comparison(evidence, line[first], line[last])
    return [Change("step" if last == first + 1 else "hidden", line[first : last + 1], found)]


def _hangs(evidence: Evidence, revision: Revision) -> bool:
    skips = (skip for run in evidence.runs for skip in run["skipped"] if skip["benchmark"] == evidence.benchmark)
    return any(skip["content"] == revision.content and skip["code"] == "hang" for skip in skips)


def _is_broken(evidence: Evidence, revision: Revision) -> bool:
    return not evidence.is_usable(revision) and not _hangs(evidence, revision)
