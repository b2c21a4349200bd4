"""What a pair's ratio really is: plain, stock Ruby processes that run for seconds, with nothing of our harness."""

import functools
import json
import os
import subprocess
from typing import Any

import numpy as np

from bench.pairs import Pair
from bench.tools import literal, ruby
from rubylab import harness

WARMUP_SECONDS, TURN_SECONDS, TURNS = 2.0, 0.1, 20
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


def long_run(pair: Pair) -> list[float]:
    sides = zip(pair.codes, pair.flags, strict=True)
    return take_turns([start(whole_setup(pair), code, flags, in_forum=pair.in_forum) for code, flags in sides])


def take_turns(processes: "list[subprocess.Popen[str]]", turns: int = TURNS) -> list[float]:
    """Each one's time per call. Once warm they take turns on one core, since a whole run each would measure drift."""
    try:
        # Under YJIT the loop itself is compiled only after many passes, so the warm-up is in turns as well.
        for _ in range(round(WARMUP_SECONDS / TURN_SECONDS)):
            for process in processes:
                _order(process)
            for process in processes:
                _answer(process)
        for process in processes:
            os.sched_setaffinity(process.pid, {max(os.sched_getaffinity(0))})
        totals = np.zeros((2, 2))
        for _ in range(turns):
            for side, process in enumerate(processes):
                _order(process)
                totals[side] += _answer(process)
    finally:
        for process in processes:
            process.communicate()
    return [float(seconds / calls) for calls, seconds in totals]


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
