"""What a pair's ratio really is: plain, stock Ruby processes that run for seconds, with nothing of our harness."""

import functools
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.pairs import Pair
from bench.tools import literal, ruby
from rubylab import harness

# In turns this short, a moment in which the machine is slow falls on both processes.
WARMUP_SECONDS, TURN_SECONDS, TIMED_SECONDS = 1.5, 0.02, 1.0
# For each line that it reads, it runs without a break for that many seconds, and prints its calls and their time.
PROGRAM = """{setup}
clock = -> {{ Process.clock_gettime(Process::CLOCK_MONOTONIC) }}
batch = 1
$stdout.sync = true
$stdin.each_line do |line|
  seconds, start, calls = line.to_f, clock.call, 0
  while clock.call - start < seconds
    batch.times {{ {code} }}
    calls += batch
  end
  puts "#{{calls}} #{{clock.call - start}}"
  batch = [(calls / seconds / 1000).to_i, 1].max
end
"""
FORUM = """puts JSON.generate(variant: Rubylab::Workloads.forum_variant, folder: Rubylab::Workloads::FORUM,
                              database: Rubylab::Workloads.forum[:reset][1])"""


@functools.cache
def forum() -> dict[str, Any]:
    found: dict[str, Any] = json.loads(ruby("-I", harness.GEM / "lib", "-rrubylab", "-e", FORUM))
    return found


def whole_setup(pair: Pair) -> str:
    if not pair.in_forum:
        return pair.setup
    data = literal(os.path.dirname(forum()["database"]))
    return (
        f'ENV.update("RAILS_ENV" => "production", "FORUM_THREADS" => "1", "RUBYLAB_DATA" => {data}); '
        f"require {literal(forum()['folder'] + '/application')}; Rails.application.initialize!; {pair.setup}"
    )


def long_runs(pair: Pair) -> list[list[float]]:
    """One pair of processes on each of two cores."""

    def on(core: int) -> list[float]:
        sides = zip(pair.codes, pair.flags, strict=True)
        processes = [start(whole_setup(pair), code, flags, in_forum=pair.in_forum) for code, flags in sides]
        return take_turns(processes, core=core)

    cores = sorted(os.sched_getaffinity(0))[-2:]
    with ThreadPoolExecutor(len(cores)) as pool:
        return list(pool.map(on, cores))


def take_turns(
    processes: "list[subprocess.Popen[str]]", seconds: float = TIMED_SECONDS, core: int | None = None
) -> list[float]:
    """Each one's time per call. They take turns on one core, since a whole run each would measure drift."""
    try:
        for process in processes:
            os.sched_setaffinity(process.pid, {max(os.sched_getaffinity(0)) if core is None else core})
        # Under YJIT the loop itself is compiled only after many passes, so the warm-up is in turns as well.
        _run_in_turns(processes, WARMUP_SECONDS)
        totals = _run_in_turns(processes, seconds)
    finally:
        for process in processes:
            process.communicate()
    return [float(spent / calls) for calls, spent in totals]


def _run_in_turns(processes: "list[subprocess.Popen[str]]", seconds: float) -> NDArray[np.float64]:
    """Each one's calls, and their time."""
    totals = np.zeros((len(processes), 2))
    for _ in range(round(seconds / TURN_SECONDS)):
        for side, process in enumerate(processes):
            _order(process)
            totals[side] += _answer(process)
    return totals


def start(setup: str, code: str, flags: str, *, in_forum: bool) -> "subprocess.Popen[str]":
    env = {name: os.environ[name] for name in ("PATH", "HOME")} | {"LANG": "C.UTF-8"}
    command = [harness.ruby(), *flags.split(), "-I", str(harness.GEM / "lib")]
    if in_forum:
        env["BUNDLE_GEMFILE"] = forum()["variant"]["bundle"]
        command.append("-rbundler/setup")
    command += ["-e", PROGRAM.format(setup=setup, code=code)]
    return subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _order(process: "subprocess.Popen[str]") -> None:
    print(TURN_SECONDS, file=process.stdin, flush=True)


def _answer(process: "subprocess.Popen[str]") -> list[float]:
    assert process.stdout
    return [float(word) for word in process.stdout.readline().split()]
