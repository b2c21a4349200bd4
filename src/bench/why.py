"""`rubylab why` on planted causes, on releases of json and beside memory_profiler; counts and profiles under load."""

import json
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pandas as pd

from bench import json_pairs, planted
from bench.tools import Observation, literal, load_on_two_cores, progress, ruby, scratch
from rubylab import profiles
from rubylab.report.markup import Grid

RUNS = 3
RUNS_OF_IDENTICAL = 8
RUNS_OF_RELEASES = 5
WITH_MEMORY_PROFILER = ["a quadratic copy", "an allocation in a loop", "a slow C function"]
# 201 parts of some work against 200, with a Hash in it, so that hash seeds play their part.
HALF_A_PERCENT = """Rubylab.study("half a percent") do |s|
  s.benchmark "x", code: { a: "200.times { part }; nil", b: "201.times { part }; nil" }, setup: <<~RUBY
    WORDS = Array.new(50) { |n| "word \\#{n}" }
    def part = WORDS.each_with_object({}) { |word, sizes| sizes[word.upcase] = word.size }
  RUBY
end
"""
MEMORY_PROFILER = """require "json"; require "memory_profiler"; require ARGV[0]
call = eval("-> {{ " + {code} + " }}"); 3.times {{ call.call }}
report = MemoryProfiler.report(top: 1000) {{ call.call }}
puts JSON.generate(report.allocated_memory_by_location.to_h {{ [File.basename(_1[:data]), _1[:count]] }})"""


def measure() -> list[Observation]:
    seen = []
    for name, case in [*planted.CAUSES.items(), ("identical code", planted.IDENTICAL)]:
        progress(name)
        # The first run builds what the study needs.
        seen += [_explain(name, case) for _ in range(1 + (RUNS if case.code else RUNS_OF_IDENTICAL))][1:]
    for name, pair in json_pairs.PAIRS.items():
        progress(name)
        seen += [_explain_releases(name, pair) for _ in range(RUNS_OF_RELEASES)]
    progress("under load")
    with load_on_two_cores(on=True):
        seen += [_count() for _ in range(RUNS)]
        seen += [_profile() for _ in range(RUNS)]
    return seen


def _rubylab(folder: Path, *arguments: str) -> tuple[str, float]:
    start = time.monotonic()
    output = subprocess.check_output([sys.executable, "-m", "rubylab", *arguments], cwd=folder, text=True)
    return output, time.monotonic() - start


def bytes_by_line(folder: Path, code: str) -> dict[str, float]:
    """What memory_profiler finds in one call of the code, which is in impl.rb."""
    found: dict[str, float] = json.loads(ruby("-e", MEMORY_PROFILER.format(code=literal(code)), folder / "impl.rb"))
    return {line: size for line, size in found.items() if line.startswith("impl.rb")}


def own_bytes_by_line(answer: str, variant: str) -> dict[str, float]:
    """The same, from the output of `rubylab why --format json`."""
    rows = pd.DataFrame(json.loads(answer)["allocations"])
    rows = rows[(rows["file"] == "impl.rb") & (rows["variant"] == variant)]
    return {f"impl.rb:{line}": float(size) for line, size in rows.groupby("line")["bytes"].sum().items()}


def _explain(name: str, case: planted.Planted) -> Observation:
    with scratch() as folder:
        answer, seconds = _rubylab(folder, "why", planted.write(case, folder).name, "--format=json")
        findings = json.loads(answer)["findings"]
        seen = {"case": name, "seconds": seconds, "first": next(iter(findings), None)}
        seen["right"] = planted.is_named(case, answer) if case.code else not findings
        if name in WITH_MEMORY_PROFILER:
            seen |= {"ours": own_bytes_by_line(answer, "b"), "theirs": bytes_by_line(folder, case.codes[1])}
    return seen


def _explain_releases(name: str, pair: json_pairs.Releases) -> Observation:
    with scratch() as folder:
        study = json_pairs.write(pair, folder).name
        answer, _ = _rubylab(folder, "why", study, f"--against=json@{pair.versions}", "--format=json")
    findings = json.loads(answer)["coded_findings"]
    return {
        "releases": name,
        "findings": [each["sentence"] for each in findings],
        "shares": [each["share"] or 0 for each in findings],
    }


def _count() -> Observation:
    with scratch() as folder:
        (folder / "study.rb").write_text(HALF_A_PERCENT)
        answer, seconds = _rubylab(folder, "run", "study.rb", "--metric=instructions", "--format=json")
    (row,) = json.loads(answer)["comparisons"]
    return {"count": True, "seconds": seconds} | {name: row[name] for name in ("ratio", "low", "high", "verdict")}


def _profile() -> Observation:
    with scratch() as folder:
        study = planted.write(planted.CAUSES["a slow C function"], folder).name
        (row,) = json.loads(_rubylab(folder, "run", study, "--budget=4", "--format=json")[0])["comparisons"]
        _rubylab(folder, "profile", study, "--seconds=1", "-o", "out")
        profiled = profiles.load(folder / "out/profile.speedscope.json").own_time("ruby").sum()
    return {"profile_over_run": [profiled["a"] / row["baseline_value"], profiled["b"] / row["candidate_value"]]}


def tables(observations: list[Observation]) -> list[Grid]:
    cases = pd.DataFrame([each for each in observations if "case" in each]).groupby("case", sort=False)
    named = [[str(name), f"{own['right'].sum()} of {len(own)}", f"{own['seconds'].max():.0f} s"] for name, own in cases]
    compared = {each["case"]: each for each in observations if "theirs" in each}
    sizes = [
        [name, line, f"{each['ours'].get(line, 0):,.0f}", f"{each['theirs'].get(line, 0):,.0f}"]
        for name, each in compared.items()
        for line in sorted({*each["ours"], *each["theirs"]})
    ]
    counts = [
        [
            f"{each['ratio']:.4f}",
            f"{each['low']:.4f} to {each['high']:.4f}",
            each["verdict"],
            f"{each['seconds']:.0f} s",
        ]
        for each in observations
        if "count" in each
    ]
    ratios = [ratio for each in observations for ratio in each.get("profile_over_run", [])]
    return [
        Grid(["planted cause", "answered rightly", "longest"], named, frozenset({"answered rightly", "longest"})),
        _releases([each for each in observations if "releases" in each]),
        Grid(["case", "line", "rubylab", "memory_profiler"], sizes, frozenset({"rubylab", "memory_profiler"})),
        Grid(["ratio of instructions", "95% CI", "verdict", "time"], counts, frozenset({"time"})),
        Grid(
            ["profiles", "time per call, over the run's"],
            [[str(len(ratios)), f"{min(ratios):.2f} to {max(ratios):.2f}"]],
        ),
    ]


def _releases(observations: list[Observation]) -> Grid:
    rows = []
    for name, pair in json_pairs.PAIRS.items():
        runs = [each for each in observations if each["releases"] == name]
        firsts = Counter(json_pairs.subject(each["findings"][0]) if each["findings"] else "none" for each in runs)
        usual, count = firsts.most_common(1)[0]
        findings = [finding for each in runs for finding in each["findings"]]
        false = sum(not re.search(pair.cause, finding) for finding in findings)
        shares = f"{max(sum(each['shares']) for each in runs):.0%}"
        rows.append([name, usual, f"{count} of {len(runs)}", f"{false} of {len(findings)}", shares])
    header = ["json release", "usual first finding", "runs with it", "false findings", "largest sum of shares"]
    return Grid(header, rows, frozenset(header[2:]))
