"""The searches from end to end: from a request, from journals, or from a folder of nights, to an answer."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rubylab import notes
from rubylab.errors import InputError
from rubylab.notes import Note
from rubylab.readers import nights as night_files
from rubylab.readers.document import is_search
from rubylab.readers.inputs import paths
from rubylab.readers.options import Options
from rubylab.readers.setting import Setting
from rubylab.searching import answers, bisection, survey, undoing
from rubylab.searching.chronology import in_order
from rubylab.searching.evidence import Session
from rubylab.searching.journal import Journal, Row
from rubylab.searching.request import Request, replay
from rubylab.searching.revisions import Line, Repository, Revision
from rubylab.stats import nights
from rubylab.thresholds import DEFAULT_MARGIN, is_default_margin, parse_margin


class Timeline(NamedTuple):
    course: nights.Course
    skipped: list[Row]
    setting: Setting
    # None for a folder of nights.
    journal: Journal | None = None
    # The name of the study's file, or those of the inputs.
    origin: object = None

    def to_dict(self) -> Row:
        tables = {"points": self.course.points.to_dict("records"), "steps": self.course.steps.to_dict("records")}
        warnings = {"warnings": notes.messages(self.course.notes), "notes": self.course.notes}
        return tables | {"skipped": self.skipped} | warnings


class Bisected(NamedTuple):
    # What `--format json` prints.
    answer: Row
    points: pd.DataFrame


def bisect(request: Request) -> Bisected:
    with request.started("bisect") as (session, line):
        return _bisect_anew(request, session, line)


def _bisect_anew(request: Request, session: Session, line: Line) -> Bisected:
    journal = session.prober.journal

    def branches(before: Revision, merge: Revision) -> list[list[Revision]]:
        found = list(line.repository.branches(before, merge)) if line.repository else []
        journal.scope.setdefault("branches", {})[merge.id] = [[list(each) for each in branch] for branch in found]
        return found

    def suspects(culprit: Revision, later: list[Revision]) -> list[Revision]:
        touching = line.repository.touching(culprit, later[-1]) if line.repository else set()
        found = undoing.suspects(later, touching)
        journal.scope.setdefault("suspects", {})[culprit.id] = [each.id for each in found]
        return found

    found = _bisect(session, line.revisions, branches, suspects)
    if request.output or notes.has(found.answer["notes"], "search_unfinished"):
        journal.save(found.answer)
    elif journal.path:
        # Asked again, the question deserves new measurements.
        journal.path.unlink(missing_ok=True)
    return found


def bisect_again(journal: Journal) -> Bisected:
    def branches(_before: Revision, merge: Revision) -> list[list[Revision]]:
        return [[Revision(*each) for each in branch] for branch in journal.scope.get("branches", {}).get(merge.id, [])]

    def suspects(culprit: Revision, later: list[Revision]) -> list[Revision]:
        return [each for each in later if each.id in journal.scope.get("suspects", {}).get(culprit.id, [])]

    return _bisect(*replay([journal]), branches, suspects)


def _bisect(
    session: Session, line: list[Revision], branches: bisection.Branches, suspects: undoing.Suspects
) -> Bisected:
    journal = session.prober.journal
    found = bisection.bisect(session, line, journal.identity["benchmark"], branches, suspects)
    answer = answers.of_bisection(found, journal, session.prober.used.values())
    return Bisected(answer, answers.points_of_bisection(found, answer["steps"]))


def history(request: Request, shard: str | None, stride: int | None) -> Timeline:
    share = _parse_shard(shard or "1/1")
    if stride is not None and stride < 1:
        raise InputError(f"the stride must be 1 or more, not {stride}")
    with request.started("history") as (session, line):
        scope = session.prober.journal.scope
        scope["plan"] = survey.plan(line.revisions, scope.get("plan", []), stride)
        found = _history(session, line.revisions, share)
    _mark_new(found.course.steps, scope, line.revisions[-1].id)
    session.prober.journal.save(found.to_dict())
    return found


def _mark_new(steps: pd.DataFrame, scope: Row, end: str) -> None:
    """A step is new for the range's end at which it was first reported, however often that job runs."""
    first_ends = {(benchmark, revision): at for benchmark, revision, at in scope.get("reported", [])}
    keys = list(zip(steps["benchmark"], steps["revision"], strict=True))
    steps["new"] = np.array([first_ends.setdefault(key, end) == end for key in keys], dtype=bool)
    scope["reported"] = [[*key, at] for key, at in first_ends.items()]


def history_again(journals: list[Journal], metric: object = None, margin: float | str = DEFAULT_MARGIN) -> Timeline:
    """Its runs were chosen for one metric and one margin, so they cannot answer for others."""
    first = journals[0]
    measured = {row["metric"] for journal in journals for run in journal.runs.values() for row in run["rows"]}
    if metric is not None and measured != {str(metric)}:
        raise InputError(f"this history followed {', '.join(sorted(measured))}; for {metric}, measure another")
    if not is_default_margin(margin) and parse_margin(margin) != first.scope["margin"]:
        raise InputError(f"this history has the margin {first.scope['margin']:.1%}; for another, measure it again")
    session, line = replay(journals)
    found = _history(session, line, (1, 1))
    _mark_new(found.course.steps, session.prober.journal.scope, line[-1].id)
    return found


def _history(session: Session, line: list[Revision], shard: tuple[int, int]) -> Timeline:
    journal = session.prober.journal
    found = survey.survey(session, line, journal.scope["plan"], journal.identity["benchmark"], shard)
    skipped = answers.skipped(session.prober.used.values(), line)
    course = answers.of_survey(found, sharded=shard[1] > 1 or (session.prober.only_replays and not found.finished))
    if course.points.empty and skipped and shard[1] == 1 and found.finished:
        raise InputError(f"no two revisions could be measured. At {skipped[-1]['revision']}: {skipped[-1]['reason']}")
    setting = answers.setting_of(session.prober.used.values())
    return Timeline(course, skipped, setting, journal, Path(journal.scope["study"]).name)


def _parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"shard must look like 1/4, from 1/4 to 4/4, not {text}")
    return int(found[1]), int(found[2])


def journals_among(inputs: list[str], kind: str) -> list[Journal]:
    """Empty if the inputs hold no search at all."""
    files = [path for given in inputs for path, _ in paths(given) if is_search(path)]
    found = [journal for journal in map(Journal.read, files) if journal]
    if wrong := [journal.kind for journal in found if journal.kind != kind]:
        raise InputError(f"{inputs[0]} holds a {wrong[0]}; give it to `rubylab {wrong[0]}`")
    return found


def of_nights(
    inputs: list[str],
    options: Options,
    repo: str | None,
    baseline: str | None,
    metric: str | None,
    margin: float | str,
    retired: Collection[str] = (),
) -> Timeline:
    read = night_files.read(inputs, options, metric)
    here = Repository(Path.cwd())
    warnings: list[Note] = []
    frame = in_order(read, Repository.at(repo) if repo else here if here.exists else None, warnings)
    course = nights.course(frame, baseline, metric, margin)
    left_out = [
        {"revision": name, "subject": "", "benchmark": None, "reason": why} for name, why in read.left_out.items()
    ]
    kept = [
        each
        for each in course.notes
        if each["code"] != "stopped_reporting" or each["fields"]["benchmark"] not in retired
    ]
    folders = sorted({Path(given).resolve().name if Path(given).is_dir() else "" for given in inputs})
    return Timeline(course._replace(notes=warnings + kept), left_out, read.setting, origin=folders)
