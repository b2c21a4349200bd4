"""How small a patch a run through `--against` can see in ten seconds. Takes about four minutes."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

import rubylab
from bench import pairs
from bench.harness import GENERATE, SMALL_HASH, WORKLOADS
from bench.tools import LAB_JSON, Observation, literal, progress, run_study, scratch
from rubylab.report.markup import Grid

SECONDS = 10
REPEATS = 2
MARGIN = "0.5%"
GEMSPEC = 'Gem::Specification.new("patched", "1") { |spec| spec.summary = spec.author = "A gem to patch" }'
# What a patch adds to a process without changing its work.
PADDING = "".join(f"def unused_{number}(value) = [value, {number}]\n" for number in range(40))
PADDING += 'UNUSED = Array.new(137) { |number| "unused #{number}" }\n'
PASSES = "def passes = {}\n".format
ONE_TWEET = f'{pairs.TWEETS}; tweet = data["statuses"].first; one = JSON.generate(tweet)'
# The code of each is run 100 times in a call, and 101 times after the patch.
SMALL_WORKLOADS = {
    "generate a small hash": (SMALL_HASH, GENERATE),
    "parse a tweet": (ONE_TWEET, "JSON.parse(one)"),
    "match log lines": (f"{pairs.LOG}; lines = lines.first(9)", WORKLOADS["match log lines"][1]),
    "map and flatten": (f"{pairs.ROWS}; rows = rows.first(20)", WORKLOADS["map and flatten"][1]),
    "call small methods": (f"{pairs.POINTS}; points = points.first(50)", "total(points)"),
}


def measure() -> list[Observation]:
    seen: list[Observation] = []
    for _ in range(REPEATS):
        for name, (setup, code) in WORKLOADS.items():
            progress(f"{name}, padded")
            found = against(setup, code, PASSES(100) + PADDING)
            seen.append({"patch": "padding", "workload": name} | found)
        for name, (setup, code) in SMALL_WORKLOADS.items():
            progress(f"{name}, 1% more")
            found = against(setup, f"passes.times {{ {code} }}; nil", PASSES(101))
            seen.append({"patch": "1%", "workload": name} | found)
    return seen


def against(setup: str, code: str, patched: str) -> Observation:
    """Compares a gem's commit with a working copy whose only file reads `patched`."""
    gems = f', gems: {{ "json" => "{LAB_JSON}" }}' if 'require "json"' in setup else ""
    whole_setup = literal(f'require "patched"; {setup}')
    source = f'Rubylab.study("patch"{gems}) {{ |s| s.benchmark "x", setup: {whole_setup}, code: {literal(code)} }}'
    with scratch() as folder:
        project = _committed_gem(folder / "patched")
        (project / "lib/patched.rb").write_text(patched)
        result, cost = run_study(folder, source, f"--budget={SECONDS}", "--against=HEAD", f"--repo={project}")
        row = rubylab.compare(rubylab.load(result), margin=MARGIN).iloc[0]
    figures = {name: float(row[name]) for name in ("ratio", "low", "high", "n")}
    cautions = [note["code"] for note in row["notes"] if note["headline"]]
    return figures | {"verdict": row["verdict"], "cautions": cautions, "seconds": cost["seconds"]}


def _committed_gem(project: Path) -> Path:
    (project / "lib").mkdir(parents=True)
    (project / "patched.gemspec").write_text(GEMSPEC)
    (project / "lib/patched.rb").write_text(PASSES(100))
    git = ["git", "-c", "user.name=lab", "-c", "user.email=lab@example.com"]
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *words], cwd=project, check=True)
    return project


def tables(observations: list[Observation]) -> list[Grid]:
    runs = pd.DataFrame(observations)
    runs["half_width"] = np.log(runs["high"] / runs["low"]) / 2
    return [_table(runs[runs["patch"] == "padding"], 1.0), _table(runs[runs["patch"] == "1%"], 1.01)]


def _table(runs: pd.DataFrame, truth: float) -> Grid:
    rows = [
        [
            str(workload),
            f"{own['n'].median():.0f}",
            f"{np.exp(np.log(own['half_width']).mean()):.2%}",
            f"{np.sqrt((np.log(own['ratio'] / truth) ** 2).mean()):.2%}",
            f"{((own['low'] <= truth) & (truth <= own['high'])).sum()} of {len(own)}",
            f"{(own['verdict'] == 'regressed').sum()} of {len(own)}",
        ]
        for workload, own in [*runs.groupby("workload", sort=False), ("all", runs)]
    ]
    header = ["workload", "rounds", "half-width", "RMS error", f"cover {truth:g}", "regressed"]
    return Grid(header, rows, frozenset(header[1:]))
