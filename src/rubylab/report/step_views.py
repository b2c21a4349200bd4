"""A series of results as an article: each patch, what it gained, and where the time went before and after it."""

from typing import Any

import orjson
import pandas as pd

from rubylab import profiles, units, wording
from rubylab.explaining import patches
from rubylab.explaining.evidence import Row
from rubylab.explaining.explanation import explain, has_evidence, profiles_in
from rubylab.explaining.steps import Step, gains, is_start
from rubylab.notes import cautions
from rubylab.plots.steps import staircase
from rubylab.report import profile_views, recipe, sections
from rubylab.report.blocks import Picture, Prose, Table
from rubylab.report.headline import MOVED, size
from rubylab.report.markup import Grid, markable
from rubylab.report.section import Block, Section

MAX_DIFF_LINES = 200
MAX_FIGURES = 3
MAX_SENTENCES = 4
METHOD = (
    "Each step is a run of its own, in which fresh processes of its code and of a baseline took turns. Gains are "
    "chained from those paired ratios, so a machine that drifts between runs does not count as a gain. Intervals are "
    "95%, and wider where ratios are chained, since a large ratio itself moves from run to run. "
    "Verdicts survive Holm's correction over all steps. Heat maps show shares of each variant's own time."
)
# A variant of a result.
Side = tuple[Step, str]


def article(steps: list[Step], taken_apart: list[profiles.Profile], judging: dict[str, Any]) -> list[Section]:
    """`taken_apart` are profiles from files of their own. Each is matched to a step by the digest of its code."""
    over_last, over_first = gains(steps, judging)
    found = [Section("", _summary(steps, over_last, over_first, judging))]
    before: Side = steps[0], steps[0].variant if is_start(steps[0]) else str(steps[0].baseline)
    for number, step in enumerate(steps[1:] if is_start(steps[0]) else steps, 1):
        after = step, step.variant
        # Where the last step has been committed since, this result alone holds the patch.
        if step.baseline and _is_same_code(before, (step, step.baseline)) and step.checkouts(step.baseline):
            unpatched = step, step.baseline
        else:
            unpatched = before
        own = [table[table["candidate"] == step.name].to_dict("records") for table in (over_last, over_first)]
        blocks = [
            _gain(step, own[0], own[1], judging),
            *_patch(unpatched, after),
            *_heat_maps(before, after, taken_apart),
        ]
        found.append(Section(f"Step {number}: {step.name}", blocks))
        before = after
    frame = steps[-1].frame
    found.append(Section("Method", [Prose([METHOD]), sections.environment(frame)]))
    return [*found, Section("What was timed", [recipe.code(frame)])]


def _is_same_code(one: Side, other: Side) -> bool:
    shared = [name for name in one[0].benchmarks if name in other[0].benchmarks]
    return all(one[0].state(one[1], name) == other[0].state(other[1], name) for name in shared)


def _own_rows(step: Step, judging: dict[str, Any]) -> list[Row]:
    return step.comparisons(judging).to_dict("records")


def _summary(
    steps: list[Step], over_last: pd.DataFrame, over_first: pd.DataFrame, judging: dict[str, Any]
) -> list[Block]:
    last, first = over_last.to_dict("records"), over_first.to_dict("records")
    warnings = [f"{step.name}: {text}" for step in steps for text in cautions.headlines(_own_rows(step, judging))]
    warnings += dict.fromkeys(note["message"] for row in last for note in row["notes"] if note["code"] != "still_open")
    whole_series = {"candidate": "the code after all steps"} if over_last["candidate"].nunique() > 1 else {}
    ends = [wording.sentence(row | whole_series) for row in first if row["candidate"] == steps[-1].name]
    moved = sorted((row for row in last if whole_series and row["verdict"] in MOVED), key=size, reverse=True)
    own_gains = list(map(wording.sentence, moved))
    figures = [
        Picture.of(staircase(own), f"{name}, step by step")
        for name, own in list(over_first.groupby("benchmark", sort=False))[:MAX_FIGURES]
    ]
    opening = Prose([*ends, *warnings], own_gains[:MAX_SENTENCES], marks_code=markable(last))
    return [opening, *figures, _table(last, first)]


def _table(over_last: list[Row], over_first: list[Row]) -> Table:
    """A step's own times would not agree with its ratios, since the machine drifts between runs."""
    starts: dict[str, float] = {}
    rows = []
    for row, whole in zip(over_last, over_first, strict=True):
        name, unit = row["benchmark"], row["unit"]
        if name not in starts:
            starts[name] = whole["baseline_value"]
            rows.append([name, "the start", units.quantity(starts[name], unit), "-", "-", "-"])
        value = units.quantity(starts[name] * whole["ratio"], unit)
        rows.append([name, row["candidate"], value, wording.change(row), row["verdict"], wording.change(whole)])
    metric = wording.spoken(over_last[0]["metric"])
    header = ["benchmark", "step", metric, "over the last", "verdict", "over the start"]
    caption = (
        f"Each step's {metric} is that of the start, multiplied by the ratios that were measured. "
        f"Equivalent means within {over_last[0]['margin'] * 100:g}%."
    )
    first = int(len(starts) == 1)
    return Table(Grid(header[first:], [row[first:] for row in rows], frozenset({metric}), caption))


def _gain(step: Step, over_last: list[Row], over_first: list[Row], judging: dict[str, Any]) -> Prose:
    paragraphs = [
        wording.sentence(row) + (f" Over the start, that makes {wording.change(whole)}." if differs else "")
        for row, whole in zip(over_last, over_first, strict=True)
        for differs in [row["baseline"] != whole["baseline"] and whole["verdict"] != "invalid"]
    ]
    warnings = [
        note["message"] for row in _own_rows(step, judging) for note in row["notes"] if note["code"] != "still_open"
    ]
    findings = explain(step.frame, judging | {"baseline": step.baseline}).findings if has_evidence(step.frame) else []
    return Prose(paragraphs, list(dict.fromkeys(filter(None, warnings + findings))), marks_code=markable(over_last))


def _patch(before: Side, after: Side) -> list[Block]:
    old, new = (step.checkouts(variant) for step, variant in (before, after))
    remarks = []
    diffs = []
    for checkout in new:
        earlier = next((each for each in old if (each["option"] == "app") == (checkout["option"] == "app")), None)
        if earlier and earlier["content"] == checkout["content"]:
            continue
        diff = patches.between(earlier, checkout) if earlier else None
        if diff is None:
            remarks.append(_why_no_diff(checkout))
        diffs.append((checkout["diff"] or "") if diff is None else diff)
    if old or not new:
        diffs += _study_diffs(before, after)
    lines = "".join(dict.fromkeys(diffs)).splitlines()
    if len(lines) > MAX_DIFF_LINES:
        remarks.append(f"These are the first {MAX_DIFF_LINES} of the diff's {len(lines):,} lines.")
    if not lines and not remarks:
        remarks.append("The results show no change in the code.")
    return [Prose(remarks, code="\n".join(lines[:MAX_DIFF_LINES]), language="diff")]


def _why_no_diff(checkout: Row) -> str:
    if not checkout["commit"]:
        return "The code is in no git commit, so its result holds no diff."
    commit = checkout["commit"][:12]
    if checkout["diff"]:
        return f"These are the uncommitted changes on top of commit {commit}. What else changed is not known here."
    return f"This is commit {commit}. To see its diff, make the report in a folder of its repository."


def _study_diffs(before: Side, after: Side) -> list[str]:
    diffs = []
    for benchmark in (name for name in after[0].benchmarks if name in before[0].benchmarks):
        old, new = (step.definition(variant, benchmark) for step, variant in (before, after))
        for key in dict.fromkeys([*old, *new]):
            diffs.append(patches.between_texts(key, *(_text(side.get(key, "")) for side in (old, new))))
    return diffs


def _text(value: object) -> str:
    return value if isinstance(value, str) else orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()


def _heat_maps(before: Side, after: Side, taken_apart: list[profiles.Profile]) -> list[Block]:
    """Of the first benchmark that has a profile."""
    for benchmark in after[0].benchmarks:
        found = {
            "before": profile_of(before, benchmark, taken_apart),
            "after": profile_of(after, benchmark, taken_apart),
        }
        sides = {when: each for when, each in found.items() if each}
        if not sides:
            continue
        profile, variant = next(iter(sides.values()))
        frames = profile.best_lines(variant)
        return [
            block
            for when, (profile, variant) in sides.items()
            for block in profile_views.heat_map(profile, variant, frames, f"{benchmark}, {when} {after[0].name}")
        ]
    return []


def profile_of(side: Side, benchmark: str, taken_apart: list[profiles.Profile]) -> tuple[profiles.Profile, str] | None:
    step, variant = side
    own = profiles_in(step.frame).get(benchmark)
    if own and variant in own.variants:
        return own, variant
    contents = [each["content"] for each in step.checkouts(variant)]
    for profile in (each for each in taken_apart if contents and each.name == benchmark):
        for recording in (each for each in profile.recordings if each.get("contents") == contents):
            return profile, recording["variant"]
    return None
