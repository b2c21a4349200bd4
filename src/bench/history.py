"""`rubylab bisect` and `history` on generated repositories under a bursty load, beside `git bisect run`."""

import json
import random
import re
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

from bench.tools import RUNS, Observation, load_on_two_cores, progress, scratch
from rubylab import harness
from rubylab.files import write_whole
from rubylab.report.markup import Grid

COMMITS, BROKEN = 200, 20
WORDS = 200
# The tool, the planted slowdown in percent, and the number of searches.
CASES = [
    ("rubylab bisect", 5, 20),
    ("git bisect run", 5, 5),
    ("rubylab bisect", 2, 2),
    ("rubylab bisect", 0, 20),
    ("rubylab history", 0, 20),
]
# This part takes over an hour, so it goes on from here after an interrupt.
UNFINISHED = RUNS / "bench-history.unfinished"
GEMSPEC = 'Gem::Specification.new { |s| s.name = "shop"; s.version = "1.0"; s.summary = s.author = "x" }'
LIBRARY = """# Revision {number}
module Shop
  WORDS = Array.new({words}) {{ |n| "word #{{n}}" }}
  def self.work = WORDS.each(&:upcase) && nil
end
"""
STUDY = 'Rubylab.study("shop") { |s| s.benchmark "work", setup: "require %(shop)", code: "Shop.work" }'
RATE = 'require "benchmark/ips"; require "shop"; warn Benchmark.ips { |x| x.report("x") { Shop.work } }.entries[0].ips'
# What people write: skip what does not load, and call a commit bad if its rate is nearer to the bad end's.
WRAPPER = """#!/bin/sh
rate=$("{ruby}" -Ilib ../rate.rb 2>&1 >/dev/null) || exit 125
awk "BEGIN {{ exit !($rate > {threshold}) }}"
"""


def measure() -> list[Observation]:
    """The cases take turns, so that a slow hour of the machine falls on all of them."""
    seeds = range(max(searches for _, _, searches in CASES))
    plan = [(tool, percent, seed) for seed in seeds for tool, percent, searches in CASES if seed < searches]
    seen = json.loads(UNFINISHED.read_text()) if UNFINISHED.exists() else []
    with load_on_two_cores(on=True):
        for case in plan[len(seen) :]:
            seen.append(search(*case))
            write_whole({UNFINISHED: json.dumps(seen)})
            progress(json.dumps(seen[-1]))
    UNFINISHED.unlink()
    return seen


def _git(folder: Path, *arguments: str, given: str = "") -> str:
    done = subprocess.run(["git", *arguments], cwd=folder, input=given, capture_output=True, text=True, check=False)
    return done.stdout


def generate(folder: Path, percent: int, seed: int) -> str:
    """Makes the repository, and returns the commit that has the slowdown.

    That commit and its parent load, since no tool could otherwise name one commit.
    """
    chance = random.Random(seed)
    culprit = chance.randint(1, COMMITS)
    broken = chance.sample(sorted(set(range(1, COMMITS)) - {culprit - 1, culprit}), BROKEN)
    stream = []
    for number in range(COMMITS + 1):
        library = LIBRARY.format(number=number, words=WORDS * (100 + percent * (number >= culprit)) // 100)
        files = {"shop.gemspec": GEMSPEC, "lib/shop.rb": library + "def (" * (number in broken)}
        stream += ["commit refs/heads/main", f"committer bench <bench@example.com> {number + 10**9} +0000"]
        stream += [f"data <<END\nChange {number}\nEND"]
        stream += [f"M 644 inline {name}\ndata <<END\n{text}\nEND" for name, text in files.items()]
    folder.mkdir()
    _git(folder, "init", "-b", "main")
    _git(folder, "fast-import", given="\n".join(stream) + "\n")
    _git(folder, "reset", "--hard")
    return _git(folder, "rev-parse", f"main~{COMMITS - culprit}").strip()


def search(tool: str, percent: int, seed: int) -> Observation:
    with scratch() as folder:
        culprit = generate(folder / "shop", percent, seed)
        start = time.monotonic()
        named = _with_git(folder) if tool == "git bisect run" else _with_rubylab(folder, tool.split()[1])
        seconds = time.monotonic() - start
    outcome = "nobody" if not named else "right" if percent and named == [culprit] else "wrong"
    return {"tool": tool, "percent": percent, "seed": seed, "outcome": outcome, "seconds": seconds}


def _with_rubylab(folder: Path, command: str) -> list[str]:
    (folder / "study.rb").write_text(STUDY)
    arguments = [command, "study.rb", f"main~{COMMITS}..main", "--repo=shop", "-o", "search.json"]
    subprocess.run([sys.executable, "-m", "rubylab", *arguments], cwd=folder, capture_output=True, check=True)
    answer = json.loads((folder / "search.json").read_text())
    return [
        step["revision"] for step in answer["steps"] if command == "history" or step["revision"] == answer["culprit"]
    ]


def _with_git(folder: Path) -> list[str]:
    shop, ends = folder / "shop", [f"main~{COMMITS}", "main"]
    (folder / "rate.rb").write_text(RATE)
    rates = []
    for end in ends:
        _git(shop, "checkout", end)
        done = subprocess.run([harness.ruby(), "-Ilib", "../rate.rb"], cwd=shop, capture_output=True, check=True)
        rates.append(float(done.stderr))
    (folder / "wrapper").write_text(WRAPPER.format(ruby=harness.ruby(), threshold=sum(rates) / 2))
    _git(shop, "bisect", "start", *reversed(ends))
    return re.findall(r"^(\w{40}) is the first", _git(shop, "bisect", "run", "sh", "../wrapper"), re.MULTILINE)


def tables(observations: list[Observation]) -> list[Grid]:
    cases = pd.DataFrame(observations).groupby(["tool", "percent"], sort=False)
    header = ["tool", "planted", "named rightly", "named wrongly", "named nobody", "median time", "longest"]
    searches = [
        [
            *(str(tool), f"{percent}%" if percent else "nothing"),
            *(f"{(own['outcome'] == outcome).sum()} of {len(own)}" for outcome in ("right", "wrong", "nobody")),
            *(f"{own['seconds'].median():.0f} s", f"{own['seconds'].max():.0f} s"),
        ]
        for (tool, percent), own in cases
    ]
    return [Grid(header, searches, frozenset(header[2:]))]
