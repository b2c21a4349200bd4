"""`rubylab bisect` and `history` on generated repositories under a bursty load, beside `git bisect run`."""

import json
import random
import re
import subprocess
import sys
import time
from datetime import date, timedelta
from pathlib import Path

import pandas as pd

from bench.tools import Observation, load_on_two_cores, progress, scratch
from rubylab import harness
from rubylab.report.markup import Grid

COMMITS, BROKEN = 200, 20
WORDS = 200
# The tool, the planted slowdown in percent, and the number of searches.
CASES = [
    ("rubylab bisect", 5, 20),
    ("git bisect run", 5, 5),
    ("rubylab bisect", 2, 5),
    ("rubylab bisect", 0, 20),
    ("rubylab history", 0, 20),
]
NIGHTS, BENCHMARKS = 1000, 50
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
PEAK_MEMORY = "import resource, sys; from rubylab import cli; cli.main(sys.argv[1:]); print(resource.getrusage(0)[2])"


def measure() -> list[Observation]:
    seen = [nights()]
    with load_on_two_cores(on=True):
        for tool, percent, searches in CASES:
            progress(f"{tool}, {percent}%")
            seen += [search(tool, percent, seed) for seed in range(searches)]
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
    return {"tool": tool, "percent": percent, "outcome": outcome, "seconds": seconds}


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


def nights() -> Observation:
    """Files of benchmark-ips with made-up rates, in which every other benchmark has one step."""
    chance = random.Random(1)
    with scratch() as folder:
        (folder / "nights").mkdir()
        for night in range(NIGHTS):
            slowed = [number % 2 and night >= 19 * number for number in range(BENCHMARKS)]
            rates = [chance.lognormvariate(7, 0.02) / (1.1 if is_slow else 1) for is_slow in slowed]
            rows = [{"name": f"benchmark {number}", "ips": rate} for number, rate in enumerate(rates)]
            (folder / f"nights/{date(2024, 1, 1) + timedelta(night)}.json").write_text(json.dumps(rows))
        start = time.monotonic()
        command = [sys.executable, "-c", PEAK_MEMORY, "history", "nights", "-o", "history.html", "--format=json"]
        answer, _, kilobytes = subprocess.check_output(command, cwd=folder, text=True).rstrip().rpartition("\n")
    steps = len(json.loads(answer)["steps"])
    return {"nights": NIGHTS, "steps": steps, "seconds": time.monotonic() - start, "bytes": int(kilobytes) * 1024}


def tables(observations: list[Observation]) -> list[Grid]:
    cases = pd.DataFrame([each for each in observations if "tool" in each]).groupby(["tool", "percent"], sort=False)
    header = ["tool", "planted", "named rightly", "named wrongly", "named nobody", "median time", "longest"]
    searches = [
        [
            *(str(tool), f"{percent}%" if percent else "nothing"),
            *(f"{(own['outcome'] == outcome).sum()} of {len(own)}" for outcome in ("right", "wrong", "nobody")),
            *(f"{own['seconds'].median():.0f} s", f"{own['seconds'].max():.0f} s"),
        ]
        for (tool, percent), own in cases
    ]
    folders = [
        [f"{each['nights']:,}", f"{each['steps']}", f"{each['seconds']:.0f} s", f"{each['bytes'] / 1e6:.0f} MB"]
        for each in observations
        if "nights" in each
    ]
    titles = ["nights", f"steps found, of {BENCHMARKS // 2} planted", "time", "peak memory"]
    return [Grid(header, searches, frozenset(header[2:])), Grid(titles, folders, frozenset(titles))]
