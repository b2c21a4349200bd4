"""Other tools' scripts, run by their own tool and by rubylab: the ratio of the second report to the first."""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from bench.tools import Observation, progress, scratch
from rubylab import harness
from rubylab.report.markup import Grid

TRIALS = 2
SETUP = "list = Array.new(100) { |i| [i, i] }"
CODES = {"flat_map": "list.flat_map { |pair| pair }", "flatten": "list.map { |pair| pair }.flatten(1)"}
LOOPS = "".join(f'  x.report("{name}") {{ 10_000.times {{ {code} }} }}\n' for name, code in CODES.items())
CALLS = "".join(f'  x.report("{name}") {{ {code} }}\n' for name, code in CODES.items())
JOBS = "".join(f"  {name}: '{code}'\n" for name, code in CODES.items())
SCRIPTS = {
    "Benchmark.bm": f'require "benchmark"\n{SETUP}\ntimes = Benchmark.bm do |x|\n{LOOPS}end\np times.map(&:real)',
    "Benchmark.bmbm": f'require "benchmark"\n{SETUP}\ntimes = Benchmark.bmbm do |x|\n{LOOPS}end\np times.map(&:real)',
    "benchmark-memory": f'require "benchmark/memory"\n{SETUP}\nBenchmark.memory do |x|\n{CALLS}end',
    "benchmark-driver": f"prelude: '{SETUP}'\nbenchmark:\n{JOBS}",
}
SCALES = {"": 1, "k": 1e3, "M": 1e6}
# A checkout of ruby-bench, whose benchmark is then run without YJIT and with it.
SUITE, OF_THE_SUITE = "RUBYLAB_RUBY_BENCH", "benchmarks/matmul.rb"


def measure() -> list[Observation]:
    found = []
    for tool, text in SCRIPTS.items():
        with scratch() as folder:
            path = folder / ("speed.yml" if tool == "benchmark-driver" else "speed.rb")
            path.write_text(text)
            found += [_trial(tool, path, _own_costs) for _ in range(TRIALS)]
    if suite := os.environ.get(SUITE):
        variants = ["--variant=interpreter", "--variant=yjit:flags=--yjit"]
        found.append(_trial("ruby-bench", Path(suite, OF_THE_SUITE), _suites_costs, *variants, "--budget=20"))
    return found


def _output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def _own_costs(tool: str, path: Path) -> list[float]:
    if tool == "benchmark-driver":
        text = _output(Path(harness.ruby()).with_name("benchmark-driver"), path).partition("Comparison:")[2]
        rates = dict(re.findall(r"(\w+): +([\d.]+) i/s", text))
        return [1 / float(rates[name]) for name in CODES]
    text = _output(harness.ruby(), path)
    if tool == "benchmark-memory":
        return [float(size) * SCALES[scale] for size, scale in re.findall(r"([\d.]+)([kM]?) +memsize", text)]
    return list(json.loads(text.splitlines()[-1]))


def _suites_costs(_tool: str, path: Path) -> list[float]:
    texts = [_output(harness.ruby(), *flags, path) for flags in ([], ["--yjit"])]
    return [float(re.findall(r"non-warmup iters: (\d+)ms", text)[0]) for text in texts]


def _trial(tool: str, path: Path, own_costs: Callable[[str, Path], list[float]], *flags: str) -> Observation:
    progress(tool)
    start = time.monotonic()
    first, second = own_costs(tool, path)
    middle = time.monotonic()
    with scratch() as folder:
        text = _output(sys.executable, "-m", "rubylab", "run", path, "--format=json", "-o", folder / "r.json", *flags)
    row = json.loads(text)["comparisons"][0]
    seconds = {"own_seconds": middle - start, "seconds": time.monotonic() - middle}
    return {"tool": tool, "own": second / first} | {name: row[name] for name in ("ratio", "low", "high")} | seconds


def tables(observations: list[Observation]) -> list[Grid]:
    rows = []
    for tool in dict.fromkeys(each["tool"] for each in observations):
        runs = [each for each in observations if each["tool"] == tool]
        ours = ", ".join(f"{each['ratio']:.3g} ({each['low']:.3g}-{each['high']:.3g})" for each in runs)
        times = [f"{statistics.median(each[name] for each in runs):.0f} s" for name in ("own_seconds", "seconds")]
        rows.append([tool, ", ".join(f"{each['own']:.3g}" for each in runs), times[0], ours, times[1]])
    return [Grid(["tool", "its own ratios", "it took", "rubylab's ratios (95% CI)", "rubylab took"], rows)]
