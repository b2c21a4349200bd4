"""Exponents of known curves beside the benchmark-trend gem, and crossovers at known sizes. Takes about six minutes."""

import json
import math
import subprocess
import sys
import time
from typing import NamedTuple

from bench.tools import Observation, progress, ruby
from rubylab.report.markup import Grid


class Curve(NamedTuple):
    # Its cost goes as size ** power * log(size) ** logs.
    power: float
    logs: int
    sizes: str
    code: str
    setup: str = "nil"

    def exponent(self, largest: float) -> float:
        """The true one, in the middle of the last factor of ten."""
        return self.power + self.logs / math.log(largest / math.sqrt(10))


SPIN = "def spin(steps) = (steps -= 1 while steps > 0)"
SORTED = "list = Array.new(size) { _1 }"
CURVES = {
    "an Array's middle": Curve(0, 0, "10..100000", "list[size / 2].abs.succ.pred", SORTED),
    "binary search": Curve(0, 1, "10..100000", "list.bsearch { _1 >= 1 }", SORTED),
    "counting divisors": Curve(0.5, 0, "10..100000000", "(1..Integer.sqrt(size)).count { size % _1 == 0 }"),
    "a count": Curve(1, 0, "10..100000", "list.count { _1.odd? }", SORTED),
    "a loop after a fixed cost": Curve(1, 0, "10..100000", "spin(20_000 + size)", SPIN),
    "sorting": Curve(1, 1, "10..100000", "list.sort { _1 <=> _2 }", "list = Array.new(size) { rand(1 << 30) }"),
    "uniq by scanning": Curve(2, 0, "1..1000", "list.each_with_object([]) { _2 << _1 unless _2.include?(_1) }", SORTED),
    "three nested loops": Curve(
        3, 0, "1..1000", "list.sum { |a| list.sum { |b| list.sum { |c| a ^ b ^ c } } }", SORTED
    ),
}
# Both sides run the same loop, so they take the same time where they take the same number of steps.
CROSSINGS = {
    "n² against 30 n": (30, "1..1000", "size * size", "30 * size"),
    "n against a constant": (1370, "10..100000", "size", "1370"),
    "2 n against n + 7,300": (7300, "10..100000", "2 * size", "size + 7300"),
    "n² / 100 + n against 4 n + 130": (338.4, "10..10000", "size * size / 100 + size", "4 * size + 130"),
}
# It stops at the size at which rubylab stopped, and its setups are not timed.
TREND = """require "benchmark/trend"; require "json"
ends, setup, code = JSON.parse(ARGV[0])
sizes = Benchmark::Trend.range(*ends, ratio: 2)
calls = sizes.map { |size| eval("#{setup}; -> { #{code} }") }
_, trends = Benchmark::Trend.infer_trend(sizes, repeat: 20) { |_, at| calls[at].call }
puts JSON.generate([trends[:power][:slope], trends.max_by { |_, fit| fit[:residual] }.first], allow_nan: true)"""


def measure() -> list[Observation]:
    return [*map(_curve, CURVES), *map(_crossing, CROSSINGS)]


def _time(sizes: str, setup: str, *codes: str) -> Observation:
    start = time.monotonic()
    command = [sys.executable, "-m", "rubylab", "time", f"--scale=size={sizes}", "-s", setup, *codes, "--format=json"]
    return dict(json.loads(subprocess.check_output(command))) | {"seconds": time.monotonic() - start}


def _curve(name: str) -> Observation:
    progress(name)
    curve = CURVES[name]
    answer = _time(curve.sizes, curve.setup, curve.code)
    (row,) = answer["growth"]
    smallest = int(curve.sizes.partition("..")[0])
    sizes = [smallest, int(row["largest"])]
    power, kind = json.loads(ruby("-e", TREND, json.dumps([sizes, curve.setup, curve.code])))
    own = {key: row[key] for key in ("exponent", "low", "high")}
    return {"curve": name, "largest": sizes[-1], "seconds": answer["seconds"], "peer": power, "peer_kind": kind} | own


def _crossing(name: str) -> Observation:
    progress(name)
    _, sizes, *steps = CROSSINGS[name]
    answer = _time(sizes, SPIN, *(f"spin({each})" for each in steps))
    found = [[row[key] for key in ("size", "low", "high")] for row in answer["crossovers"]]
    return {"crossing": name, "found": found, "seconds": answer["seconds"]}


def tables(observations: list[Observation]) -> list[Grid]:
    return [
        _of_curves([each for each in observations if "curve" in each]),
        _of_crossings([each for each in observations if "crossing" in each]),
    ]


def _of_curves(observations: list[Observation]) -> Grid:
    header = ["curve", "largest size", "true exponent", "rubylab (95% CI)", "off by", "took"]
    header += ["benchmark-trend's power", "its best fit"]
    rows = []
    for each in observations:
        true = CURVES[each["curve"]].exponent(each["largest"])
        rows.append(
            [
                *(each["curve"], f"{each['largest']:,}", f"{true:.2f}"),
                f"{each['exponent']:.2f} ({each['low']:.2f} to {each['high']:.2f})",
                *(f"{abs(each['exponent'] - true):.2f}", f"{each['seconds']:.0f} s"),
                *(f"{each['peer']:.2f}", each["peer_kind"]),
            ]
        )
    return Grid(header, rows, frozenset(header[1:-1]))


def _of_crossings(observations: list[Observation]) -> Grid:
    header = ["steps", "true crossover", "rubylab (95% CI)", "off by", "took"]
    rows = []
    for each in observations:
        true = CROSSINGS[each["crossing"]][0]
        found = "; ".join(f"{size:,.1f} ({low:,.1f}-{high:,.1f})" for size, low, high in each["found"])
        errors = "; ".join(f"{size / true - 1:+.1%}" for size, _, _ in each["found"])
        rows.append([each["crossing"], f"{true:,}", found or "none", errors or "-", f"{each['seconds']:.0f} s"])
    return Grid(header, rows, frozenset(header[1:]))
