"""From a result with evidence to its findings, the most important first."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from rubylab import profiles, stats
from rubylab.explaining import causes, instructions, leaks, places, shares
from rubylab.explaining.contrast import Contrast, Finding
from rubylab.explaining.evidence import Evidence, Row, rounds_of
from rubylab.explaining.tables import NAMES, tables
from rubylab.stats import retention

MAX_FINDINGS_OF_A_PAIR = 4
# A cause that accounts for this much comes before any finding that only says where the time goes.
LEADING_WEIGHT = 0.35
_MOVED = ("improved", "regressed")
_MAIN_METRICS = ("time", "instructions")
ONE_PROCESS = (
    "This result has the evidence of one process for each variant, and a finding needs several. "
    "Measure it again with `rubylab why`."
)


@dataclass
class Explanation:
    """`tables` has the evidence as rows, by name, and `missing` says which parts could not be had."""

    findings: list[str]
    # The same, each with its `code`, `benchmark`, `variant` and the `share` that it states.
    coded_findings: list[Row]
    tables: dict[str, list[Row]]
    missing: list[str]
    profiles: list["profiles.Profile"] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {
            "findings": self.findings,
            "coded_findings": self.coded_findings,
            **self.tables,
            "missing": self.missing,
        }

    @classmethod
    def from_dict(cls, printed: dict[str, Any]) -> "Explanation":
        rows = {name: printed[name] for name in NAMES}
        return cls(printed["findings"], printed["coded_findings"], rows, printed["missing"])


def has_evidence(frame: pd.DataFrame) -> bool:
    return any(metadata.get("evidence") for metadata in frame.attrs.get("metadata", {}).values())


def profiles_in(frame: pd.DataFrame) -> dict[str, profiles.Profile]:
    """By benchmark: those that the frame's results hold, with the times that the rounds measured."""
    found = {}
    for metadata in frame.attrs.get("metadata", {}).values():
        for benchmark, document in metadata.get("profiles", {}).items():
            own = frame[frame["benchmark"] == benchmark]
            times = own[own["metric"] == "time"].groupby("variant")["value"].mean().dropna().to_dict()
            if len(own):
                found[benchmark] = profiles.parse(document).of(set(own["variant"])).with_times(times)
    return found


def explain(frame: pd.DataFrame, judging: dict[str, Any]) -> Explanation:
    """`judging` has the options of `compare`. Its metric plays no part: time, instructions and leaks are explained."""
    options: dict[str, Any] = judging | {"metric": "all"}
    every = stats.compare(frame, **options).to_dict("records")
    main = [row for row in every if row["metric"] in _MAIN_METRICS and row["verdict"] != "invalid"]
    found = profiles_in(frame)
    sides = _sides(frame, main, found)
    ranked: list[tuple[tuple[int, float], Row]] = []
    for row in main:
        for place, (variant, code, sentence, share) in enumerate(_findings(row, every, sides)):
            coded = _coded(frame, code, row["benchmark"], variant, sentence) | {"share": share}
            # Each comparison's first finding comes before any second one, and the largest change leads.
            size = max(row["ratio"], 1 / row["ratio"]) if row["verdict"] in _MOVED else 0
            ranked.append(((place if size else MAX_FINDINGS_OF_A_PAIR, -size), coded))
    # A leak needs no other variant to be told, and follows the comparisons' first findings.
    for (benchmark, variant), side in sides.items():
        if leak := leaks.sentence(side):
            ranked.append(((0, 1 / side.leak), _coded(frame, "retained", benchmark, variant, leak) | {"share": None}))
    coded_findings = [each for _, each in sorted(ranked, key=lambda each: each[0])]
    missing = list(dict.fromkeys(note for profile in found.values() for note in profile.notes))
    missing += [ONE_PROCESS] * any("costs" in side.record and not side.again for side in sides.values())
    sampled = [profile for profile in found.values() if len(profile.stacks)]
    return Explanation([each["sentence"] for each in coded_findings], coded_findings, tables(sides), missing, sampled)


def _coded(frame: pd.DataFrame, code: str, benchmark: str, variant: str, sentence: str) -> Row:
    opening = f"On {benchmark}, " if frame["benchmark"].nunique() > 1 else ""
    return {"code": code, "benchmark": benchmark, "variant": variant, "sentence": f"{opening}{sentence}."}


def _sides(frame: pd.DataFrame, main: list[Row], found: dict[str, profiles.Profile]) -> dict[tuple[str, str], Evidence]:
    totals = {(row["benchmark"], row[side]): row[f"{side}_value"] for row in main for side in ("baseline", "candidate")}
    measured_leaks = retention.leaks(frame)
    sides = {}
    for metadata in frame.attrs.get("metadata", {}).values():
        for record in metadata.get("evidence", []):
            key = benchmark, variant = record["benchmark"], record["variant"]
            rounds = rounds_of(frame, benchmark, variant)
            # A variant that is compared with no other still has its evidence shown.
            total = totals.get(key) or next((rounds[name].mean() for name in _MAIN_METRICS if name in rounds), None)
            if total or "live_memory" in record:
                profile = found.get(benchmark)
                sides[key] = Evidence(variant, total or 0.0, rounds, record, profile, measured_leaks.get(key))
    return sides


def _findings(
    row: Row, every: list[Row], sides: dict[tuple[str, str], Evidence]
) -> list[tuple[str, str, str, float | None]]:
    """Each with its variant, its code, its sentence and its share."""
    found = []
    for pair in _both_ways(row, every, sides):
        own = [*causes.find(pair), *places.find(pair), *instructions.find(pair)]
        # The findings on allocations and on the heap have said what the collector costs.
        if any(each.code in ("allocations", "live_heap") and each.weight >= causes.MIN_WEIGHT for each in own):
            own = [each for each in own if each.code != "collector"]
        if not pair.gap:
            aside = f", although {pair.more.name} was not shown to be slower" if pair.unit == "s" else ""
            own = [each._replace(sentence=each.sentence + aside) for each in own]
        own.sort(key=_importance, reverse=True)
        for finding, (sentence, share) in zip(own, shares.worded(own, pair), strict=True):
            found.append((_importance(finding), (pair.more.name, finding.code, sentence, share)))
    return [each for _, each in sorted(found, key=lambda each: -each[0])[:MAX_FINDINGS_OF_A_PAIR]]


def _importance(finding: Finding) -> float:
    leads = finding.is_cause and finding.weight >= LEADING_WEIGHT
    return finding.weight + (2 if finding.is_deepest else 1 if leads else 0)


def _both_ways(row: Row, every: list[Row], sides: dict[tuple[str, str], Evidence]) -> Iterator[Contrast]:
    baseline, candidate = (sides.get((row["benchmark"], row[side])) for side in ("baseline", "candidate"))
    if not baseline or not candidate:
        return
    same = [each for each in every if all(each[key] == row[key] for key in ("benchmark", "baseline", "candidate"))]
    for more, less, verdict in ((candidate, baseline, "regressed"), (baseline, candidate, "improved")):
        is_slower = row["verdict"] == verdict
        least_factor = (row["low"] if verdict == "regressed" else 1 / row["high"]) if is_slower else 1
        worse_in = frozenset(each["metric"] for each in same if each["verdict"] == verdict)
        yield Contrast(
            more, less, row["unit"], max(more.total - less.total, 0) if is_slower else 0, least_factor, worse_in
        )
