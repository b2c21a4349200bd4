"""Runs rubylab and its peers on two pieces of code, each as its users would."""

import json
import math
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

REPORT_MEMORY = 'at_exit { puts File.read("/proc/self/status")[/VmHWM:\\s*(\\d+)/, 1] }; load ARGV.shift'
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
    output = ruby(
        "-e", REPORT_MEMORY, harness.GEM / "exe" / "rubylab-measure", study, "-o", result, "--print-path", *flags
    )
    cost = {"seconds": time.monotonic() - start, "runner_bytes": int(output.split()[-1]) * 1024}
    return result, cost | {"result_bytes": result.stat().st_size}


def with_rubylab(setup: str, codes: tuple[str, str], seconds: float) -> Observation:
    source = f"""Rubylab.study("bench") do |s|
      %w[a b].each {{ s.variant _1 }}
      s.benchmark "x", setup: {literal(setup)}, code: {{ a: {literal(codes[0])}, b: {literal(codes[1])} }}, check: false
    end"""
    with scratch() as folder:
        result, cost = run_study(folder, source, f"--budget={seconds}")
        frame = rubylab.load(result)
    row = rubylab.compare(frame).iloc[0]
    figures = {name: float(row[name]) for name in ("ratio", "low", "high", "n")}
    times = frame[frame["metric"] == "time"].pivot(index="round", columns="variant", values="value")
    logs = [round(math.log(ratio), 5) for ratio in times["b"] / times["a"]]
    return figures | cost | {"verdict": row["verdict"], "best": times.to_numpy().min(), "log_ratios": logs}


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
