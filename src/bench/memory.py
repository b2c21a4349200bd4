"""Peak memory beside plain processes, and leaks and caches beside memory_profiler. Takes about five minutes."""

import json
import math
import os
import statistics
import subprocess
from pathlib import Path

import rubylab
from bench import leaks, pairs
from bench.tools import Observation, literal, progress, ruby, run_study, scratch
from rubylab import harness, units
from rubylab.report.markup import Grid

CLOSE_PEAK, CLOSE_SIZE = 0.03, 0.10
BURN = "2000.times { |n| n * n }"
# The first three make the same garbage on both sides.
PEAK_PAIRS = [
    pairs.Pair("equal Strings of 100 kB", "", (f'{BURN}; ("x" * 100_000).size', '("x" * 100_000).size')),
    pairs.Pair("equal Strings of 2 kB", "", (f'{BURN}; ("x" * 2000).size', '("x" * 2000).size')),
    pairs.Pair("equal small objects", "", (f"{BURN}; Array.new(50) {{ [] }}.size", "Array.new(50) { [] }.size")),
    *(pair for pair in pairs.PAIRS if pair.name.startswith(("each_with_object", "concat", "tr for"))),
]
PLAIN = """{setup}
left = {calls}
({code}) while (left -= 1) >= 0
puts File.read("/proc/self/status")[/VmHWM:\\s*(\\d+)/, 1]
"""
# When Ruby collects, and so its peak, depends on what it has allocated before. Each plain pair of processes gets
# an unused String of another size, up to this one.
STARTS, MAX_UNUSED_BYTES = 20, 1_000_000
# What a leak adds to the resident size of plain Ruby, from the time at which it has leaked a quarter of this.
RESIDENT_BYTES = 200_000_000
RESIDENT = """{setup}
sizes = [{calls} / 4, {calls}].map do |calls|
  calls.times {{ {code} }}
  GC.start
  File.read("/proc/self/status")[/VmRSS:\\s*(\\d+)/, 1].to_i * 1024
end
puts (sizes[1] - sizes[0]).fdiv({calls})
"""
# As a Rubyist would use it: some calls to warm up, and then a report of as many more.
PROFILER_CALLS = 1000
PROFILER = """require "memory_profiler"
{setup}
{calls}.times {{ {code} }}
puts MemoryProfiler.report {{ {calls}.times {{ {code} }} }}.total_retained_memsize.fdiv({calls})
"""


def measure() -> list[Observation]:
    seen = [_peak(pair) for pair in PEAK_PAIRS]
    with scratch() as folder:
        (folder / "forgetful.c").write_text(leaks.C_SOURCE)
        build = 'require "mkmf"; create_makefile("forgetful"); system("make", exception: true)'
        subprocess.run([harness.ruby(), "-e", build], cwd=folder, check=True, capture_output=True)
        return seen + [_retained(name, case, folder) for name, case in (leaks.LEAKS | leaks.CACHES).items()]


def _study(setup: str, first: str, second: str) -> str:
    codes = f"{{ a: {literal(first)}, b: {literal(second)} }}"
    return f'Rubylab.study("memory") {{ |s| s.benchmark "x", setup: {literal(setup)}, code: {codes}, check: false }}'


def _peak(pair: pairs.Pair) -> Observation:
    progress(pair.name)
    with scratch() as folder:
        result, _ = run_study(folder, _study(pair.setup, *pair.codes), "--metric=peak_memory")
        frame = rubylab.load(result)
        records = json.loads(result.read_text())["records"]
    calls = next(record["processes"][0]["memory_calls"] for record in records if record["type"] == "round")
    time, peak = (rubylab.compare(frame, metric=metric).iloc[0] for metric in ("time", "peak_memory"))
    ours = [float(peak["baseline_value"]), float(peak["candidate_value"])]
    unused = [f'$unused = "x" * {MAX_UNUSED_BYTES * start // STARTS}' for start in range(1, STARTS + 1)]
    bare, *starts = (
        [_plain_peak(PLAIN.format(setup=f"{pair.setup}\n{start}", calls=calls, code=code)) for code in pair.codes]
        for start in ("", *unused)
    )
    found = {"pair": pair.name, "time_ratio": float(time["ratio"]), "calls": calls, "ours": ours}
    return found | {"bare": bare, "starts": starts}


def _plain_peak(program: str) -> float:
    env = {name: os.environ[name] for name in ("PATH", "HOME")} | {"LANG": "C.UTF-8"}
    return int(subprocess.check_output([harness.ruby(), "-e", program], env=env)) * 1024


def _retained(name: str, case: leaks.Case, extension_folder: Path) -> Observation:
    progress(name)
    setup = f"require {literal(str(extension_folder / 'forgetful'))}" if case.in_c else case.setup
    code = f"{leaks.WORK}; {case.code}; nil"
    with scratch() as folder:
        result, cost = run_study(folder, _study(setup, leaks.WORK, code), "--metric=retained_bytes")
        row = rubylab.compare(rubylab.load(result)).iloc[0]
    theirs = float(ruby("-e", PROFILER.format(setup=setup, code=code, calls=PROFILER_CALLS)))
    found = {"ours": float(row["candidate_value"]), "verdict": row["verdict"], "seconds": cost["seconds"]}
    if case.size:
        program = RESIDENT.format(setup=setup, code=case.code, calls=RESIDENT_BYTES // case.size)
        found["resident"] = float(ruby("-e", program))
    return {"case": name, "planted": case.size, "theirs": theirs} | found


def tables(observations: list[Observation]) -> list[Grid]:
    peaks = [each for each in observations if "pair" in each]
    planted = [each for each in observations if each.get("planted")]
    bounded = [each for each in observations if each.get("planted") == 0]
    return [_peaks(peaks), _sizes(planted + bounded), _counts(peaks, planted, bounded)]


def _plain(peak: Observation) -> list[float]:
    return [statistics.geometric_mean(sizes) for sizes in zip(*peak["starts"], strict=True)]


def _off(sizes: list[float], reference: list[float]) -> float:
    """Of the ratio between the two sides."""
    return (sizes[1] / sizes[0]) / (reference[1] / reference[0]) - 1


def _peaks(peaks: list[Observation]) -> Grid:
    header = ["pair", "faster by", "calls", "rubylab", "plain Ruby", "ratio off by", "single starts off by"]
    return Grid(header, [_peak_row(each) for each in peaks], frozenset(header[1:]))


def _peak_row(peak: Observation) -> list[str]:
    plain = _plain(peak)
    sizes = [" and ".join(units.quantity(size, "B") for size in each) for each in (peak["ours"], plain)]
    singles = [_off(start, plain) for start in [peak["bare"], *peak["starts"]]]
    offs = [f"{_off(peak['ours'], plain):+.1%}", f"{min(singles):+.1%} to {max(singles):+.1%}"]
    return [peak["pair"], f"{1 / peak['time_ratio']:.1f}x", f"{peak['calls']:,}", *sizes, *offs]


def _sizes(cases: list[Observation]) -> Grid:
    columns = ("planted", "resident", "ours", "theirs")
    rows = [
        [each["case"], *(units.quantity(each.get(name, math.nan), "B") for name in columns), each["verdict"]]
        for each in cases
    ]
    header = ["case", "planted per call", "resident growth", "rubylab", "memory_profiler", "our verdict"]
    return Grid(header, rows, frozenset(header[1:-1]))


def _counts(peaks: list[Observation], planted: list[Observation], bounded: list[Observation]) -> Grid:
    def tally(flags: list[bool]) -> str:
        return f"{sum(flags)} of {len(flags)}"

    def sized(tool: str) -> str:
        return tally([abs(each[tool] / each["planted"] - 1) <= CLOSE_SIZE for each in planted])

    rows = [
        [
            f"ratio of peak memory within {CLOSE_PEAK:.0%}",
            tally([abs(_off(each["ours"], _plain(each))) <= CLOSE_PEAK for each in peaks]),
            "-",
        ],
        [
            "the same, against one start with no unused String",
            tally([abs(_off(each["ours"], each["bare"])) <= CLOSE_PEAK for each in peaks]),
            "-",
        ],
        [
            "leaks found",
            tally([each["verdict"] == "regressed" for each in planted]),
            tally([each["theirs"] >= 1 for each in planted]),
        ],
        [f"leaks sized within {CLOSE_SIZE:.0%}", sized("ours"), sized("theirs")],
        [
            "bounded cases that seem to leak",
            *(tally([each[tool] >= 1 for each in bounded]) for tool in ("ours", "theirs")),
        ],
        ["longest run", f"{max(each['seconds'] for each in planted + bounded):.0f} s", "-"],
    ]
    return Grid(["in all", "rubylab", "memory_profiler"], rows, frozenset({"rubylab", "memory_profiler"}))
