"""How fast the analysis is: 3.6 million request times beside `json.load`, a CSV beside pandas, and two commands."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from bench.tools import Observation, scratch
from rubylab.report.markup import Grid

FILES, THREADS, REQUESTS, REPEATS = 120, 30, 1000, 11
RECORDED = Path(__file__).resolve().parents[2] / "data" / "recorded" / "json-releases.json.gz"
# Each runs in a fresh interpreter, and prints its seconds after the imports and its peak memory.
TIMED = """
import glob, io, json, sys, time
import matplotlib; matplotlib.use("agg")
import rubylab, rubylab.plots, rubylab.readers
{prepare}
start = time.perf_counter()
{work}
print(time.perf_counter() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
STEPS = {
    "json.load of the files": ("", "kept = [json.load(open(path)) for path in glob.glob('runs/*')]"),
    "load_samples": ("", "rubylab.load_samples('runs')"),
    "load_samples and the percentile table": ("", "rubylab.stats.percentiles(rubylab.load_samples('runs'))"),
    "distribution plot, saved": (
        "samples = rubylab.load_samples('runs')",
        "rubylab.plots.distribution(samples).figure.savefig(io.BytesIO())",
    ),
    "pandas.read_csv of a million rows": ("import pandas", "pandas.read_csv('million.csv')"),
    "load and compare of those rows": ("import rubylab.stats", "rubylab.compare(rubylab.load('million.csv'))"),
}
# Each step is held against the last of these before it.
PEERS = ("json.load of the files", "pandas.read_csv of a million rows")


def measure() -> list[Observation]:
    seen = []
    with scratch() as folder:
        _write_inputs(folder)
        commands = {
            "rubylab compare on the recorded json study": ["compare", str(RECORDED)],
            "HTML report, 50 benchmarks by 4 variants": ["report", "wide.csv", "--paired", "-o", "wide.html"],
        }
        for _ in range(REPEATS):
            for name, (prepare, work) in STEPS.items():
                script = TIMED.format(prepare=prepare, work=work)
                seconds, kilobytes = subprocess.check_output(
                    [sys.executable, "-c", script], cwd=folder, text=True
                ).split()
                seen.append({"step": name, "seconds": float(seconds), "bytes": int(kilobytes) * 1024})
            for name, arguments in commands.items():
                start = time.monotonic()
                subprocess.run(
                    [sys.executable, "-m", "rubylab", *arguments], cwd=folder, check=True, capture_output=True
                )
                size = (folder / arguments[-1]).stat().st_size if arguments[0] == "report" else None
                seen.append({"step": name, "seconds": time.monotonic() - start, "file_bytes": size})
    return seen


def _write_inputs(folder: Path) -> None:
    """Made-up times in the shape of Rails Ruby Bench's files. Only their number matters here."""
    random = np.random.default_rng(1)
    (folder / "runs").mkdir()
    for number in range(FILES):
        times = random.lognormal(-2, 0.8, (THREADS, REQUESTS)).round(9).tolist()
        run = {
            "version": 2,
            "settings": {},
            "environment": {"RUBY_VERSION": f"2.{number % 3}"},
            "requests": {"times": times},
        }
        (folder / "runs" / f"{number}.json").write_text(json.dumps(run, indent=2))
    cells = pd.MultiIndex.from_product([[f"benchmark {n}" for n in range(50)], list("abcd"), range(30)])
    wide = cells.to_frame(name=["benchmark", "variant", "round"]).assign(value=random.lognormal(0, 0.03, len(cells)))
    wide.rename(columns={"value": "value (s)"}).to_csv(folder / "wide.csv", index=False)
    cells = pd.MultiIndex.from_product([[f"benchmark {n}" for n in range(10)], list("ab"), range(50_000)])
    values = random.lognormal(0, 0.03, len(cells)).round(6)
    cells.to_frame(name=["benchmark", "variant", "round"]).assign(**{"value (s)": values}).to_csv(
        folder / "million.csv", index=False
    )


def tables(observations: list[Observation]) -> list[Grid]:
    medians = pd.DataFrame(observations).groupby("step", sort=False).median()
    peers = medians["seconds"].where(medians.index.isin(PEERS)).ffill()

    def size(value: float) -> str:
        return f"{value / 1e6:.1f} MB" if value > 0 else "-"

    rows = [
        [
            str(step),
            f"{row['seconds']:.2f} s",
            f"{row['seconds'] / peers[str(step)]:.2f}" if step in STEPS else "-",
            size(row["bytes"]),
            size(row["file_bytes"]),
        ]
        for step, row in medians.iterrows()
    ]
    header = ["step", "time", "against its peer", "peak memory", "file"]
    return [
        Grid(
            header, rows, frozenset(header[1:]), f"{FILES * THREADS * REQUESTS:,} request times; medians of {REPEATS}."
        )
    ]
