"""Runs rubylab and its peers on two pieces of code, each as its users would."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rubylab
from rubylab import harness

Observation = dict[str, Any]

RUNS = Path(__file__).resolve().parents[2] / "data" / "runs"
LAB_JSON = "3.1.0"
# The peers' times hold no start of Python either, so the gem is told that there is none to judge its result.
REPORT_MEMORY = 'require "rubylab"; def (Rubylab::Notebook::Analysis).available? = false\n'
REPORT_MEMORY += 'at_exit { puts File.read("/proc/self/status")[/VmHWM:\\s*(\\d+)/, 1] }; load ARGV.shift'
# Busy for up to 0.6 s over more memory than a core's own caches hold, then idle for up to 0.6 s.
BURSTS = """
random, buffer, parent = Random.new(ARGV[0].to_i), "x" * 8_000_000, Process.ppid
while Process.ppid == parent
  stop = Time.now + random.rand * 0.6
  buffer.reverse! while Time.now < stop
  sleep random.rand * 0.6
end
"""


def ruby(*arguments: str | Path) -> str:
    return subprocess.run([harness.ruby(), *arguments], check=True, capture_output=True, text=True).stdout


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def load_on_two_cores(on: bool) -> Iterator[None]:
    commands = [["taskset", "-c", str(core), harness.ruby(), "-e", BURSTS, str(core)] for core in (0, 1) if on]
    burners = [subprocess.Popen(command) for command in commands]
    try:
        yield
    finally:
        for burner in burners:
            burner.kill()
            burner.wait()


def run_study(folder: Path, source: str, *flags: str) -> tuple[Path, Observation]:
    """The result's path, and what the run cost."""
    study, result = folder / "study.rb", folder / "result.json"
    study.write_text(source)
    start = time.monotonic()
    output = ruby("-e", REPORT_MEMORY, harness.GEM / "exe" / "rubylab-measure", study, "-o", result, *flags)
    cost = {"seconds": time.monotonic() - start, "runner_bytes": int(output.split()[-1]) * 1024}
    return result, cost | {"result_bytes": result.stat().st_size}


def with_rubylab(
    setup: str,
    codes: tuple[str, str],
    seconds: float | None,
    *,
    options: tuple[str, str] = ("", ""),
) -> Observation:
    """Without `seconds`, the run chooses its time. `options` are each variant's, as Ruby."""
    # The peers load the lab's json, which a variant gets only by name.
    gems = f', gems: {{ "json" => "{LAB_JSON}" }}' if 'require "json"' in setup else ""
    source = f"""Rubylab.study("bench"{gems}) do |s|
      s.variant("a", **{{ {options[0]} }})
      s.variant("b", **{{ {options[1]} }})
      s.benchmark "x", setup: {literal(setup)}, code: {{ a: {literal(codes[0])}, b: {literal(codes[1])} }}, check: false
    end"""
    with scratch() as folder:
        result, cost = run_study(folder, source, *([f"--budget={seconds}"] if seconds else []))
        frame = rubylab.load(result)
        timed = _timed_seconds(json.loads(result.read_text())["records"])
    row = rubylab.compare(frame).iloc[0]
    figures = {name: float(row[name]) for name in ("ratio", "low", "high", "n", "baseline_value")}
    doubts = [note["code"] for note in row["notes"] if note["headline"]]
    best = frame.loc[frame["metric"] == "time", "value"].min()
    return figures | cost | timed | {"verdict": row["verdict"], "best": best, "cautions": doubts}


def _timed_seconds(records: list[dict[str, Any]]) -> Observation:
    processes = [process for record in records if record["type"] == "round" for process in record["processes"]]
    timed_ns = sum(sum(process["slices"]["wall_ns"][process["warmup_slices"] :]) for process in processes)
    lanes = next(record.get("lanes", 1) for record in records if record["type"] == "plan")
    return {"timed_seconds": round(timed_ns / 1e9, 3), "lanes": lanes}


def with_ips(setup: str, codes: tuple[str, str], seconds: float, *, blocks: bool = True) -> Observation:
    """Its default split of 2 s to 5 s between warming up and measuring, scaled to the same wall time."""
    reports = [
        f"x.report({name!r}) {{ {code} }}" if blocks else f"x.report({name!r}, {literal(code)})"
        for name, code in zip("ab", codes, strict=True)
    ]
    with scratch() as folder:
        script = f"""require "benchmark/ips"; {setup}
          Benchmark.ips do |x|
            x.config(warmup: {seconds / 7}, time: {seconds * 2.5 / 7}); {"; ".join(reports)}
            x.save!({literal(str(folder / "ips.json"))})
          end"""
        return _peer(folder / "ips.json", "-e", script)


def with_driver(setup: str, codes: tuple[str, str], seconds: float) -> Observation:
    """It warms each job for half of its run's duration."""
    with scratch() as folder:
        (folder / "jobs.yml").write_text(
            json.dumps({"prelude": setup, "benchmark": dict(zip("ab", codes, strict=True))})
        )
        program = f'Dir.chdir({literal(str(folder))}); load Gem.bin_path("benchmark_driver", "benchmark-driver")'
        flags = ["jobs.yml", "--run-duration", str(seconds / 3.4), "--output", "record"]
        return _peer(folder / "benchmark_driver.record.yml", "-e", program, "--", *flags)


def _peer(output: Path, *arguments: str) -> Observation:
    start = time.monotonic()
    ruby(*arguments)
    seconds = time.monotonic() - start
    frame = rubylab.load(output)
    return {"ratio": float(rubylab.compare(frame)["ratio"].iloc[0]), "best": frame["value"].min(), "seconds": seconds}


def progress(text: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {text}", file=sys.stderr, flush=True)
