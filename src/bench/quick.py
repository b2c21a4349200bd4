"""`rubylab time` beside benchmark-ips at its defaults, and how long a Ruby cell takes to show a result."""

import json
import subprocess
import sys
import time

import pandas as pd
from jupyter_client.manager import start_new_kernel

from bench.tools import Observation, progress, ruby, scratch
from rubylab.report.markup import Grid

SETUP = 'words = Array.new(120) { |n| "word #{n}" }; fewer = words.first(100)'
BASELINE = "fewer.each { |word| word.upcase }; nil"
# With the number of runs of rubylab and of benchmark-ips, each of which takes 14 s.
CASES = {"20% more work": ("words.each { |word| word.upcase }; nil", 20, 5), "identical code": (BASELINE, 40, 10)}
CELLS = {"verdict and forest plot": "Rubylab::Result.new(result.path)", "timeline": "result.plot(:timeline)"}
KERNELS = 5


def measure() -> list[Observation]:
    seen = []
    for case, (candidate, runs, runs_of_peer) in CASES.items():
        progress(case)
        for number in range(runs):
            seen.append({"case": case, "tool": "rubylab time"} | _with_rubylab(candidate))
            if number % (runs // runs_of_peer) == 0:
                seen.append({"case": case, "tool": "benchmark-ips"} | _with_ips(candidate))
    return seen + [observation for _ in range(KERNELS) for observation in _in_a_new_kernel()]


def _with_rubylab(candidate: str) -> Observation:
    start = time.monotonic()
    command = [sys.executable, "-m", "rubylab", "time", "--format=json", "-s", SETUP, BASELINE, candidate]
    (row,) = json.loads(subprocess.check_output(command))["comparisons"]
    differs = row["verdict"] in ("improved", "regressed")
    return {"seconds": time.monotonic() - start, "ratio": row["ratio"], "differs": differs, "rounds": row["n"]}


def _with_ips(candidate: str) -> Observation:
    script = f"""require "benchmark/ips"; {SETUP}
      report = Benchmark.ips {{ |x| x.report("a") {{ {BASELINE} }}; x.report("b") {{ {candidate} }}; x.compare! }}
      puts report.entries.map(&:ips).reduce(:/)"""
    start = time.monotonic()
    output = ruby("-e", script)
    return {
        "seconds": time.monotonic() - start,
        "ratio": float(output.split()[-1]),
        "differs": "same-ish" not in output,
    }


def _in_a_new_kernel() -> list[Observation]:
    seen = []
    with scratch() as folder:
        manager, client = start_new_kernel(kernel_name="ruby", cwd=folder, stdout=subprocess.DEVNULL)
        try:
            first = f"{SETUP}\nresult = Rubylab.compare(a: -> {{ {BASELINE} }}, b: -> {{ {BASELINE} }}, rounds: 8); nil"
            for name, code in {"": first, **CELLS}.items():
                messages: list[object] = []
                start = time.monotonic()
                client.execute_interactive(code, output_hook=messages.append, timeout=120)
                seen.append({"cell": name, "seconds": time.monotonic() - start})
                if name and "iVBOR" not in str(messages):
                    raise RuntimeError(f"{code} showed no picture")
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)
    return seen[1:]


def tables(observations: list[Observation]) -> list[Grid]:
    runs = pd.DataFrame([each for each in observations if "case" in each])
    rows = [
        [
            str(case),
            str(tool),
            f"{own['seconds'].median():.1f} s",
            f"{own['seconds'].max():.1f} s",
            f"{own['ratio'].min():.2f} to {own['ratio'].max():.2f}",
            f"{own['differs'].sum()} of {len(own)}",
        ]
        for (case, tool), own in runs.groupby(["case", "tool"], sort=False)
    ]
    header = ["case", "tool", "median time", "longest", "ratios", "said that they differ"]
    cells = pd.DataFrame([each for each in observations if "cell" in each]).groupby("cell", sort=False)["seconds"]
    shown = [[str(name), f"{own.median():.2f} s", f"{own.max():.2f} s"] for name, own in cells]
    return [
        Grid(header, rows, frozenset(header[2:])),
        Grid(["a Ruby cell shows", "median time", "longest"], shown, frozenset({"median time", "longest"})),
    ]
