"""What a search found, as the rows of its JSON."""

import itertools
import math
import shlex
from collections.abc import Iterable, Iterator

import pandas as pd

from rubylab import notes, schema
from rubylab.notes import Note, gates
from rubylab.notes import history as says
from rubylab.readers import setting
from rubylab.searching.bisection import Bisection
from rubylab.searching.evidence import Evidence, direction
from rubylab.searching.journal import Journal, Row, Run
from rubylab.searching.locating import Change
from rubylab.searching.remainder import Remainder
from rubylab.searching.revisions import Revision
from rubylab.searching.survey import Survey
from rubylab.stats import gate, levels, retention
from rubylab.stats.nights import Course
from rubylab.thresholds import gate_limit

# A little over the normal quantile, since the scatter is itself an estimate.
_Z = 2.0
_FOR_A_TABLE = ("notes", "test", "margin", "replicates")


def step(change: Change, line: list[Revision]) -> Row:
    kept = ("benchmark", "metric", "unit", "better", "ratio", "low", "high", "verdict", "margin", "n", "replicates")
    after = change.line[-1]
    doubts = [note for note in change.comparison["notes"] if note["headline"]]
    return {name: change.comparison[name] for name in (*kept, "baseline_value", "candidate_value")} | {
        "revision": after.id,
        "subject": after.subject,
        "parent": change.line[0].id,
        "place": line.index(change.merges[0] if change.merges else after),
        "kind": change.kind,
        "candidates": [each.id for each in change.candidates],
        "new": False,
        "goes_on": False,
        "test": change.comparison["test"],
        "warnings": notes.messages(doubts),
        "notes": doubts,
    }


def _creep(rest: Remainder, line: list[Revision]) -> Row:
    size, se = rest.gap
    ratio, low, high = (math.exp(min(size + sign * _Z * se, 700)) for sign in (0, -1, 1))
    comparison = {name: rest.sample[name] for name in ("benchmark", "metric", "unit", "better")}
    comparison |= dict.fromkeys(("baseline_value", "candidate_value", "margin"), math.nan)
    verdict = "regressed" if (size > 0) == (rest.sample["better"] == "lower") else "improved"
    verdict = retention.of_levels(verdict, rest.sample["metric"], (math.nan, math.nan))
    comparison |= {"ratio": ratio, "low": low, "high": high, "verdict": verdict, "test": "t", "notes": []}
    comparison |= {"n": 0, "replicates": "rounds"}
    return step(Change("spread", rest.line, comparison), line) | {"subject": ""}


def _gaps(found: Survey) -> Iterator[Note]:
    """What keeps a finished history from being evidence for a gate."""
    end = found.line[-1]
    skips = [skip for each in found.evidence for run in each.runs for skip in run["skipped"]]
    if failed := [skip for skip in skips if skip["content"] == end.content]:
        yield gates.latest_unusable(names=[end.name], reason=failed[0]["reason"].partition("\n")[0])
    for rest in (rest for rest in found.remainders if not rest.is_creep):
        if rest.worst_factor > gate_limit(found.evidence[0].session.margin):
            name, metric = rest.sample["benchmark"], rest.sample["metric"]
            yield gates.not_ruled_out(benchmark=name, metric=metric, factor=rest.worst_factor)


def skipped(runs: Iterable[Run], revisions: list[Revision]) -> list[Row]:
    reasons: dict[str, dict[str | None, str]] = {}
    for skip in (skip for run in runs for skip in run["skipped"]):
        reasons.setdefault(skip["content"], {})[skip["benchmark"]] = skip["reason"]
    return [
        {"revision": each.id, "subject": each.subject, "benchmark": benchmark, "reason": reason}
        for each in dict.fromkeys(revisions)
        for benchmark, reason in reasons.get(each.content, {}).items()
    ]


def setting_of(runs: Iterable[Run]) -> setting.Setting:
    return setting.merged(run.get("setting", {}) for run in runs)


def search_command(journal: Journal) -> str:
    scope = journal.scope
    only = ["--benchmark", name] if (name := journal.identity["benchmark"]) else []
    # The names of a range of commits will have moved on.
    ends = [Revision(*each).name for each in scope["revisions"][:1] + scope["revisions"][-1:]]
    span = scope["range"] if scope["gem"] else "..".join(ends)
    return shlex.join(["rubylab", journal.kind, scope["study"], span, *only, *scope["words"]])


def why_command(journal: Journal, change: Change, benchmark: str | None) -> str:
    gem = journal.scope["gem"]
    against = (f"{gem}@" if gem else "") + f"{change.line[0].name}..{change.line[-1].name}"
    only = [] if benchmark is None else ["--benchmark", benchmark]
    words = ["rubylab", "why", journal.scope["study"], "--against", against, *only, *journal.scope["words"]]
    return shlex.join(words)


def of_bisection(found: Bisection, journal: Journal, runs: Iterable[Run]) -> Row:
    culprit, causes = found.culprit, found.causes
    measured = causes[0].comparison if len(causes) == 1 else found.whole
    shown = measured or next(iter(found.ends), {})
    others = [row["benchmark"] for row in found.ends if direction(row) and row is not found.whole]
    warnings = [says.others_differ(benchmarks=others)] if others else []
    is_finished = found.finished and not any(change.unfinished for change in found.changes)
    warnings += gate.of_rows([*found.ends])
    warnings += [] if is_finished else [says.search_unfinished(sharded=False)]
    from_the_oldest = [change for change in found.changes if change in causes]
    candidates = [] if culprit else [each.id for change in from_the_oldest for each in change.candidates]
    if found.whole and not causes:
        candidates = [each.id for each in found.line[1:]]
    named = found.whole["benchmark"] if found.whole and (len(found.ends) > 1 or journal.identity["benchmark"]) else None
    return {
        "outcome": _outcome(found),
        "culprit": culprit and culprit.line[-1].id,
        "subject": culprit and culprit.line[-1].subject,
        "candidates": candidates,
        **{name: shown.get(name) for name in ("benchmark", "metric", "ratio", "low", "high", "verdict")},
        "merges": [{"revision": each.id, "subject": each.subject} for each in (culprit.merges if culprit else ())],
        "command": why_command(journal, causes[0], named) if causes and shown["test"] != "hang" else None,
        "ends": [{name: row[name] for name in (*schema.PRINTED_COMPARISONS, *_FOR_A_TABLE)} for row in found.ends],
        "steps": [step(change, found.line) for change in found.changes],
        "skipped": [] if shown.get("test") == "hang" and culprit else skipped(runs, found.seen),
        "setting": setting_of(runs),
        "search": search_command(journal),
        "definition": journal.scope.get("definition"),
        "runs_used": len(list(runs)),
        "warnings": notes.messages(warnings),
        "notes": warnings,
    }


def points_of_bisection(found: Bisection, steps: list[Row]) -> pd.DataFrame:
    """As a history's, for the revisions that were tried."""
    evidence = found.evidence
    points = list(_points(str(evidence.benchmark), [evidence], found.line, steps)) if evidence else []
    return pd.DataFrame(points, columns=list(schema.POINTS))


def _outcome(found: Bisection) -> str:
    if found.culprit:
        return "found"
    if not found.whole:
        if found.line[0].content == found.line[-1].content:
            return "same_code"
        return "no_difference" if found.ends else "unusable_end" if found.finished else "open"
    kinds = [change.kind for change in found.causes]
    if not kinds or "open" in kinds:
        return "open"
    return "hidden" if kinds == ["hidden"] else "spread"


def of_survey(found: Survey, *, sharded: bool) -> Course:
    by_benchmark: dict[str, list[Evidence]] = {}
    for evidence in found.evidence:
        by_benchmark.setdefault(str(evidence.benchmark), []).append(evidence)
    steps = [step(change, found.line) for change in found.changes]
    points = [row for name, own in by_benchmark.items() for row in _points(name, own, found.line, steps)]
    steps += [_creep(rest, found.line) for rest in found.remainders if rest.is_creep]
    places = {revision.id: place for place, revision in enumerate(found.line)}
    strides = [places[b] - places[a] for stretch in found.plan for a, b in itertools.pairwise(stretch)]
    warnings = [says.between_checkpoints(revisions=max(strides) - 1)] if max(strides) > 1 else []
    if sharded or not found.finished or any(change.unfinished for change in found.changes):
        warnings.insert(0, says.search_unfinished(sharded=sharded))
    point_table = pd.DataFrame(points, columns=list(schema.POINTS))
    step_table = pd.DataFrame(steps, columns=list(schema.STEPS)).astype(schema.STEP_TYPES)
    return Course(point_table, step_table, [*warnings, *_gaps(found), *retention.gaps(point_table)])


def _points(benchmark: str, evidence: list[Evidence], line: list[Revision], steps: list[Row]) -> Iterator[Row]:
    batches = [batch for each in evidence for batch in each.batches]
    rows = [row for each in evidence for run in each.runs for row in run["rows"] if row["benchmark"] == benchmark]
    metric = rows[0]["metric"] if rows else None
    values = pd.DataFrame(rows, columns=["variant", "value"]).groupby("variant")["value"].mean()
    fit = levels.Fit(batches)
    rises = {row["place"]: row["ratio"] for row in steps if row["benchmark"] == benchmark and row["ratio"] > 0}
    level, origin = 1.0, None
    for place, revision in enumerate(line):
        level *= rises.get(place, 1.0)
        if revision.content not in fit:
            continue
        if origin is None or math.isinf(fit.gap(origin.content, revision.content).se):
            # The first revision, or the first after a gap that no run spans, as between shards.
            level, origin = 1.0, revision
        size, se = fit.gap(origin.content, revision.content)
        ratio, low, high = (math.exp(min(size + sign * _Z * se, 700)) for sign in (0, -1, 1))
        value, first = values[revision.content], values[origin.content]
        if not value or not first:
            # The fit has put a small number in place of the zero.
            ratio = low = high = 0.0 if first else math.nan if value else 1.0
        yield {
            "benchmark": benchmark,
            "revision": revision.id,
            "ratio": ratio,
            "low": low,
            "high": high,
            "metric": metric,
            "against": origin.id,
            "level": level if value and first else ratio,
            "place": place,
            "subject": revision.subject,
            "value": value,
        }
