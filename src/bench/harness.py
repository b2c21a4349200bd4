"""How exact and how honest the harness is on identical code, beside its peers. Takes about 25 minutes."""

import itertools

import numpy as np
import pandas as pd

from bench import pairs
from bench.tools import (
    Observation,
    load_on_two_cores,
    progress,
    with_driver,
    with_ips,
    with_rubylab,
)
from rubylab import units
from rubylab.report.markup import Grid

SECONDS, SHORT_SECONDS = 10, 2
REPEATS, SHORT_RUNS, TWO_PERCENT_RUNS = 2, 4, 2
MACHINES = {"quiet": False, "bursty load": True}
TOOLS = ("rubylab", "benchmark-ips", "benchmark-driver")
SMALL_HASH = 'require "json"; require "rubylab/worker/payloads"; data = Rubylab::Payloads.data("small hash")'
GENERATE = "JSON.generate(data)"
# Each workload's setup and code.
WORKLOADS = {
    "generate a small hash": (SMALL_HASH, GENERATE),
    "generate tweets": (pairs.TWEETS, GENERATE),
    "parse tweets": (pairs.TWEETS, "JSON.parse(text).size"),
    "match log lines": (pairs.LOG, r"lines.count { |line| line.match(/ (5\d\d) /) }"),
    "map and flatten": (pairs.ROWS, "rows.map { |row| row.reverse }.flatten(1)"),
    "call small methods": (pairs.POINTS, "total(points)"),
}
# 51 parts against 50 of the very same work.
TWO_PERCENT = [
    (
        f'{pairs.TWEETS}; fifty = data["statuses"].first(1) * 50; fifty_one = fifty + fifty.first(1)',
        ("JSON.generate(fifty)", "JSON.generate(fifty_one)"),
    ),
    (SMALL_HASH, (f"50.times {{ {GENERATE} }}", f"51.times {{ {GENERATE} }}")),
]


def measure() -> list[Observation]:
    """Each repeat goes through every case, so that all of them meet the machine's good and bad minutes alike."""
    seen: list[Observation] = []
    for repeat, (machine, loaded) in itertools.product(range(REPEATS), MACHINES.items()):
        with load_on_two_cores(loaded):
            for workload, (setup, code) in WORKLOADS.items():
                progress(f"{workload}, {machine}, {repeat + 1} of {REPEATS}")
                where = {"workload": workload, "machine": machine}
                seen += [where | each for each in _identical(setup, code)]
            for setup, codes in TWO_PERCENT * TWO_PERCENT_RUNS:
                seen.append({"test": "2%", "machine": machine} | with_rubylab(setup, codes, SECONDS))
    for _ in range(3):
        empty = ("nil", "nil")
        seen.append({"test": "empty", "tool": "rubylab"} | with_rubylab("", empty, SHORT_SECONDS))
        seen.append({"test": "empty", "tool": "benchmark-ips"} | with_ips("", empty, SHORT_SECONDS, blocks=False))
    seen.append({"test": "double budget"} | with_rubylab(SMALL_HASH, (GENERATE, GENERATE), 2 * SECONDS))
    return seen


def _identical(setup: str, code: str) -> list[Observation]:
    same = (code, code)
    by_tool = {
        "rubylab": with_rubylab(setup, same, SECONDS),
        "benchmark-ips": with_ips(setup, same, SECONDS),
        "benchmark-driver": with_driver(setup, same, SECONDS),
    }
    seen = [{"test": "identical", "tool": tool} | found for tool, found in by_tool.items()]
    return seen + [{"test": "short"} | with_rubylab(setup, same, SHORT_SECONDS) for _ in range(SHORT_RUNS)]


def tables(observations: list[Observation]) -> list[Grid]:
    tests = {str(name): rows for name, rows in pd.DataFrame(observations).groupby("test")}
    return [_errors(tests), _widths(tests["identical"]), _gaps(tests), _costs(tests)]


def _errors(tests: dict[str, pd.DataFrame]) -> Grid:
    table = []
    for machine in (*MACHINES, "both"):
        chosen = list(MACHINES) if machine == "both" else [machine]
        same, short, slower = (
            tests[name][tests[name]["machine"].isin(chosen)] for name in ("identical", "short", "2%")
        )
        errors = {tool: np.sqrt((np.log(same.loc[same["tool"] == tool, "ratio"]) ** 2).mean()) for tool in TOOLS}
        intervals = pd.concat([same[same["tool"] == "rubylab"], short])
        table.append(
            [
                machine,
                *(f"{error:.2%}" for error in errors.values()),
                f"{errors['benchmark-ips'] / errors['rubylab']:.1f}x",
                _count((intervals["low"] <= 1) & (intervals["high"] >= 1)),
                _count(intervals["cautions"].map(bool)),
                _count(slower["verdict"] == "regressed"),
            ]
        )
    header = ["machine", *(f"RMS error, {tool}" for tool in TOOLS), "ips / ours", "cover 1.0", "cautions", "2% found"]
    seconds = tests["identical"].groupby("tool")["seconds"].mean()
    walls = ", ".join(f"{tool} {seconds[tool]:.1f} s" for tool in TOOLS)
    return Grid(header, table, frozenset(header[1:]), f"Mean wall time of one comparison: {walls}.")


def _count(flags: "pd.Series[bool]") -> str:
    return f"{flags.sum()} of {len(flags)}"


def _widths(same: pd.DataFrame) -> Grid:
    same = same.assign(
        log_width=np.log((same["high"] - same["low"]) / 2),
        timed=same["timed_seconds"] / same["seconds"],
        timed_of_core=same["timed_seconds"] / same["seconds"] / same["lanes"],
    )
    table = []
    for workload, rows in [*same.groupby("workload", sort=False), ("all six", same)]:
        ours = rows[rows["tool"] == "rubylab"]
        width = np.exp(ours["log_width"].mean())
        shares = [f"{ours['timed'].mean():.0%}", f"{ours['timed_of_core'].mean():.0%}"]
        table.append([str(workload), f"{ours['n'].median():.0f}", f"{width:.2%}", *shares])
    header = ["workload", "rounds", "half-width", "timed", "timed, of each core"]
    return Grid(header, table, frozenset(header[1:]))


def _gaps(tests: dict[str, pd.DataFrame]) -> Grid:
    """How far the machine moves a time from one comparison to another."""
    ours = pd.concat([tests["identical"].query("tool == 'rubylab'"), tests["short"]])
    table = []
    for workload, times in ours.groupby("workload", sort=False)["baseline_value"]:
        gaps = [max(pair) / min(pair) for pair in itertools.combinations(times, 2)]
        table.append([str(workload), f"{np.median(gaps):.2f}x", f"{max(gaps):.2f}x"])
    header = ["workload", "median gap", "widest gap"]
    return Grid(header, table, frozenset(header[1:]))


def _costs(tests: dict[str, pd.DataFrame]) -> Grid:
    empty = tests["empty"].groupby("tool")["best"].min()
    usual, double = tests["identical"].query("tool == 'rubylab'"), tests["double budget"]
    rows = [[f"empty loop per call, {tool}", units.quantity(seconds, "s")] for tool, seconds in empty.items()]
    for title, column in [("runner's peak memory", "runner_bytes"), ("result file", "result_bytes")]:
        rows.append([f"{title}, largest at {SECONDS} s", units.quantity(usual[column].max(), "B")])
        rows.append([f"{title} at {2 * SECONDS} s", units.quantity(double[column].max(), "B")])
    return Grid(["cost", "measured"], rows, frozenset({"measured"}))
