"""What `rubylab history` needs to analyse and report a folder of nights."""

import gzip
import json
import random
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from bench.tools import Observation, scratch
from rubylab.report.markup import Grid

BENCHMARKS = 50
RECORDED = Path(__file__).resolve().parents[2] / "data/recorded/json-peers.json.gz"
PEAK_MEMORY = "import resource, sys; from rubylab import cli; cli.main(sys.argv[1:]); print(resource.getrusage(0)[2])"


def measure() -> list[Observation]:
    result = json.loads(gzip.decompress(RECORDED.read_bytes()))
    return [
        _history("benchmark-ips", 1000, _rates, planted=BENCHMARKS // 2),
        _history("rubylab", 100, lambda night: result | {"id": f"night {night}"}, planted=0),
    ]


def _rates(night: int) -> list[dict[str, str | float]]:
    """They are made up, and every other benchmark gets 10% slower on a night of its own."""
    chance = random.Random(night)
    slowed = [number % 2 and night >= 19 * number for number in range(BENCHMARKS)]
    rates = [chance.lognormvariate(7, 0.02) / (1.1 if is_slow else 1) for is_slow in slowed]
    return [{"name": f"benchmark {number}", "ips": rate} for number, rate in enumerate(rates)]


def _history(tool: str, nights: int, content: Callable[[int], object], planted: int) -> Observation:
    with scratch() as folder:
        (folder / "nights").mkdir()
        paths = [folder / f"nights/{date(2024, 1, 1) + timedelta(night)}.json" for night in range(nights)]
        size = sum(path.write_text(_compact(content(night))) for night, path in enumerate(paths))
        start = time.monotonic()
        command = [sys.executable, "-c", PEAK_MEMORY, "history", "nights", "-o", "history.html", "--format=json"]
        printed, _, kilobytes = subprocess.check_output(command, cwd=folder, text=True).rstrip().rpartition("\n")
        seconds = time.monotonic() - start
    answer = json.loads(printed)
    found = {"series": len({point["benchmark"] for point in answer["points"]}), "steps": len(answer["steps"])}
    cost = {"seconds": seconds, "bytes": int(kilobytes) * 1024}
    return {"tool": tool, "nights": nights, "size": size, "planted": planted} | found | cost


def _compact(content: object) -> str:
    return json.dumps(content, separators=(",", ":"))


def tables(observations: list[Observation]) -> list[Grid]:
    header = ["format", "nights", "series", "files", "steps planted", "steps found", "time", "peak memory"]
    rows = [
        [
            *(each["tool"], f"{each['nights']:,}", f"{each['series']}", f"{each['size'] / 1e6:.0f} MB"),
            *(f"{each['planted']}", f"{each['steps']}", f"{each['seconds']:.0f} s", f"{each['bytes'] / 1e6:.0f} MB"),
        ]
        for each in observations
    ]
    return [Grid(header, rows, frozenset(header[1:]))]
