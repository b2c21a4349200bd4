"""How exact and how honest the harness is, beside benchmark-ips and benchmark-driver. Takes about 33 minutes."""

import itertools
import subprocess

import numpy as np
import pandas as pd

from bench.tools import Observation, load_on_two_cores, progress, with_driver, with_ips, with_rubylab
from rubylab import harness, units
from rubylab.report.markup import Grid
from rubylab.stats.intervals import combine, paired_t

SECONDS, SHORT_SECONDS = 10, 1.5
REPEATS, SHORT_RUNS = 7, 3
BIAS_REPEATS, LONG_RUNS, LONG_TURNS = 4, 3, 25
PAYLOADS = ("tweets", "small hash")
GENERATE = "JSON.generate(data)"
SAME = (GENERATE, GENERATE)
TOOLS = {"rubylab": with_rubylab, "benchmark-ips": with_ips, "benchmark-driver": with_driver}
# 51 parts against 50 of the very same work.
TWO_PERCENT = {
    "tweets": ("JSON.generate(fifty)", "JSON.generate(fifty_one)"),
    "small hash": (f"50.times {{ {GENERATE} }}", f"51.times {{ {GENERATE} }}"),
}
# The payload, the two codes, and the true ratio where it follows from the code.
PAIRS = {
    "small hash, 21 calls against 20": (
        "small hash",
        (f"20.times {{ {GENERATE} }}", f"21.times {{ {GENERATE} }}"),
        1.05,
    ),
    "tweets, twice against once": ("tweets", (GENERATE, f"{GENERATE}; {GENERATE}"), 2.0),
    "tweets, parse against generate": ("tweets", (GENERATE, "JSON.parse(text)"), None),
    "small hash, 50 calls against 10": (
        "small hash",
        (f"10.times {{ {GENERATE} }}", f"50.times {{ {GENERATE} }}"),
        5.0,
    ),
}
# Plain Ruby with nothing of our harness. For each line that it reads, it runs without a break for that many seconds.
LONG_RUN = """{setup}
clock = -> {{ Process.clock_gettime(Process::CLOCK_MONOTONIC) }}
$stdin.each_line do |seconds|
  start, calls = clock.call, 0
  (10.times {{ {code} }}; calls += 10) while clock.call - start < seconds.to_f
  puts (clock.call - start) / calls
  $stdout.flush
end
"""


def long_runs(setup: str, codes: tuple[str, str]) -> list[float]:
    """Each code's time per call. Once warm they take turns, since a whole run each would measure drift."""
    commands = [["taskset", "-c", "1", harness.ruby(), "-e", LONG_RUN.format(setup=setup, code=code)] for code in codes]
    processes = [
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for command in commands
    ]

    def block(process: "subprocess.Popen[str]", seconds: float) -> float:
        assert process.stdin and process.stdout
        print(seconds, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    turns = [[block(process, seconds) for process in processes] for seconds in [1.0] + [0.1] * LONG_TURNS]
    for process in processes:
        process.communicate()
    return [float(mean) for mean in 1 / np.mean(1 / np.array(turns[1:]), axis=0)]


def setup_for(payload: str) -> str:
    setup = f'require "json"; require "rubylab/payloads"; data = Rubylab::Payloads.data("{payload}")'
    extra = '; fifty = data["statuses"].first(1) * 50; fifty_one = fifty + fifty.first(1); text = JSON.generate(data)'
    return setup + (extra if payload == "tweets" else "")


def measure() -> list[Observation]:
    """Each repeat goes through every case, so that all of them meet the machine's good and bad minutes alike."""
    seen: list[Observation] = []
    for repeat, loaded, payload in itertools.product(range(REPEATS), (False, True), PAYLOADS):
        where, setup = {"payload": payload, "machine": "bursty load" if loaded else "quiet"}, setup_for(payload)
        progress(f"{payload}, {where['machine']}, {repeat + 1} of {REPEATS}")
        with load_on_two_cores(loaded):
            for tool, run in TOOLS.items():
                seen.append(where | {"test": "identical", "tool": tool} | run(setup, SAME, SECONDS))
            seen.append(where | {"test": "2%"} | with_rubylab(setup, TWO_PERCENT[payload], SECONDS))
            seen += [where | {"test": "short"} | with_rubylab(setup, SAME, SHORT_SECONDS) for _ in range(SHORT_RUNS)]
    for repeat, (name, (payload, codes, _)) in itertools.product(range(BIAS_REPEATS), PAIRS.items()):
        progress(f"{name}, {repeat + 1} of {BIAS_REPEATS}")
        setup = setup_for(payload)
        means = [long_runs(setup, codes) for _ in range(LONG_RUNS)]
        seen.append({"test": "bias", "pair": name, "long_runs": means} | with_rubylab(setup, codes, SECONDS))
    for _ in range(3):
        seen.append({"test": "empty", "tool": "rubylab"} | with_rubylab("", ("nil", "nil"), SHORT_SECONDS))
        seen.append(
            {"test": "empty", "tool": "benchmark-ips"} | with_ips("", ("nil", "nil"), SHORT_SECONDS, blocks=False)
        )
    seen.append({"test": "double budget"} | with_rubylab(setup_for("small hash"), SAME, 2 * SECONDS))
    return seen


def tables(observations: list[Observation]) -> list[Grid]:
    tests = {str(name): rows for name, rows in pd.DataFrame(observations).groupby("test")}
    return [_noise(tests), _bias(tests["bias"]), _costs(tests)]


def _noise(tests: dict[str, pd.DataFrame]) -> Grid:
    def of(test: str, machine: str, payload: str) -> pd.DataFrame:
        rows = tests[test]
        return rows if machine == "all" else rows[(rows["machine"] == machine) & (rows["payload"] == payload)]

    table = []
    for machine, payload in [*itertools.product(("quiet", "bursty load"), PAYLOADS), ("all", "both")]:
        same, slower = of("identical", machine, payload), of("2%", machine, payload)
        errors = {tool: np.sqrt((np.log(same.loc[same["tool"] == tool, "ratio"]) ** 2).mean()) for tool in TOOLS}
        by_rubylab = same[same["tool"] == "rubylab"]
        intervals = pd.concat([by_rubylab, of("short", machine, payload)])
        covering = ((intervals["low"] <= 1) & (intervals["high"] >= 1)).sum()
        accuracy = [
            *(f"{error:.2%}" for error in errors.values()),
            f"{errors['benchmark-ips'] / errors['rubylab']:.1f}x",
        ]
        counts = [f"{covering} of {len(intervals)}", f"{(slower['verdict'] == 'regressed').sum()} of {len(slower)}"]
        spread = np.median([np.std(logs, ddof=1) for logs in by_rubylab["log_ratios"]])
        width = [
            f"{by_rubylab['n'].median():.0f}",
            f"{spread:.1%}",
            f"{((by_rubylab['high'] - by_rubylab['low']) / 2).median():.2%}",
        ]
        table.append([machine, payload, *accuracy, *width, *counts])
    header = [
        "machine",
        "payload",
        *(f"RMS error, {tool}" for tool in TOOLS),
        "ips / ours",
        "rounds",
        "SD of a round",
        "half-width",
        "cover 1.0",
        "2% found",
    ]
    walls = ", ".join(
        f"{tool} {seconds:.1f} s" for tool, seconds in tests["identical"].groupby("tool")["seconds"].mean().items()
    )
    return Grid(header, table, frozenset(header[2:]), f"Mean wall time of one comparison: {walls}.")


def _bias(rows: pd.DataFrame) -> Grid:
    table = []
    for name, own in rows.groupby("pair", sort=False):
        runs, truth = np.concatenate(list(own["long_runs"])), PAIRS[str(name)][2]
        by_rubylab, reference = (
            paired_t(np.concatenate(list(own["log_ratios"]))),
            paired_t(np.log(runs[:, 1] / runs[:, 0])),
        )
        gap = combine(
            by_rubylab.estimate - reference.estimate, [by_rubylab.se**2, reference.se**2], [by_rubylab.df, reference.df]
        )
        shown = ["{:.3f} ({:.3f}-{:.3f})".format(*np.exp(shift[:3])) for shift in (by_rubylab, reference)]
        known = [f"{truth:g}", f"{np.exp(by_rubylab.estimate) / truth - 1:+.1%}"] if truth else ["-", "-"]
        table.append([str(name), *shown, "{:+.1%} ({:+.1%} to {:+.1%})".format(*np.expm1(gap[:3])), *known])
    header = ["pair", "rubylab (95% CI)", "long runs (95% CI)", "off by (95% CI)", "by construction", "off that by"]
    return Grid(header, table, frozenset(header[1:]))


def _costs(tests: dict[str, pd.DataFrame]) -> Grid:
    empty = tests["empty"].groupby("tool")["best"].min()
    usual, double = tests["identical"], tests["double budget"]
    rows = [[f"empty loop per call, {tool}", units.quantity(seconds, "s")] for tool, seconds in empty.items()]
    for title, column in [("runner's peak memory", "runner_bytes"), ("result file", "result_bytes")]:
        rows.append([f"{title}, largest at {SECONDS} s", units.quantity(usual[column].max(), "B")])
        rows.append([f"{title} at {2 * SECONDS} s", units.quantity(double[column].max(), "B")])
    return Grid(["cost", "measured"], rows, frozenset({"measured"}))
