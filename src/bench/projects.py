"""`--against` as a contributor uses it: on the forum with an N+1 query, and after an edit to the json gem's C."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from bench import reference
from bench.tools import Observation, progress, ruby, scratch
from rubylab import harness
from rubylab.report.markup import Grid

TRIALS = 3
BUDGET_SECONDS = 10
# In two seconds, the plain loops differ among themselves by a fifth.
PLAIN_SECONDS = 8
EAGER = "@topics = Topic.includes(:user)."
BOOT = """ENV.update("RAILS_ENV" => "production", "FORUM_THREADS" => "1", "RUBYLAB_DATA" => "{folder}/data")
require "{folder}/application"
client = Rack::MockRequest.new(Rails.application.initialize!)"""
REQUEST = 'client.get("/topics.json").body'
JSON_SCRIPT = """require "benchmark/ips"; require "json"; data = { "words" => ["river stone " * 8] * 50 }
Benchmark.ips { |x| x.report("generate") { JSON.generate(data) } }"""
GENERATOR = "ext/json/ext/generator"


def measure() -> list[Observation]:
    with scratch() as folder:
        forum = forum_with_a_mended_branch(folder)
        observations = [_forum_trial(forum) for _ in range(TRIALS)]
    with scratch() as folder:
        gem = _json_checkout(folder)
        return observations + [_edit_trial(gem) for _ in range(TRIALS)]


def _git(folder: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def commit_all(folder: Path) -> None:
    _git(folder, "init", "-b", "main")
    _git(folder, "add", "-A")
    _git(folder, "commit", "-m", "first")


def _against_main(folder: Path, *flags: str) -> Observation:
    command = [sys.executable, "-m", "rubylab", "run", "bench.rb", "--against=main", "--format=json", *flags]
    start = time.monotonic()
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
    row = json.loads(done.stdout)["comparisons"][0]
    return {"seconds": time.monotonic() - start} | {name: row[name] for name in ("ratio", "low", "high", "n")}


def forum_repository(folder: Path) -> Path:
    ruby("-rrubylab", "-e", "Rubylab::Workloads.forum_repository(ARGV[0])", folder)
    return folder


def forum_with_a_mended_branch(folder: Path) -> Path:
    """`folder / "main"` is a plain copy of the slow side, for the reference."""
    forum = forum_repository(folder / "forum")
    controllers = forum / "controllers.rb"
    mended = controllers.read_text()
    controllers.write_text(mended.replace(EAGER, "@topics = Topic."))
    shutil.copytree(forum, folder / "main")
    _git(forum, "commit", "-am", "Load each topic's user by itself")
    _git(forum, "checkout", "-b", "mended")
    controllers.write_text(mended)
    _git(forum, "commit", "-am", "Load the topics' users at once")
    boot = BOOT.format(folder="#{__dir__}")
    script = f'require "benchmark/ips"\n{boot}\nBenchmark.ips {{ |x| x.report("topics") {{ {REQUEST} }} }}\n'
    (forum / "bench.rb").write_text(script)
    return forum


def _forum_trial(forum: Path) -> Observation:
    progress("the forum")

    def plain_loops() -> list[float]:
        boots = [BOOT.format(folder=folder) for folder in (forum.with_name("main"), forum)]
        processes = [reference.start(boot, REQUEST, "", in_forum=True) for boot in boots]
        return reference.take_turns(processes, PLAIN_SECONDS)

    before = plain_loops()
    ours = _against_main(forum)
    return {"case": "forum", "long_runs": [before, plain_loops()]} | ours


def _json_checkout(folder: Path) -> Path:
    unpacking = ["unpack", "json", "--version=2.7.2", f"--target={folder}"]
    ruby("-C", folder, "-rrubygems/gem_runner", "-e", "Gem::GemRunner.new.run(ARGV)", "--", *unpacking)
    gem = folder / "json-2.7.2"
    (gem / "bench.rb").write_text(JSON_SCRIPT)
    commit_all(gem)
    _against_main(gem, "--budget=1")
    return gem


def _edit_trial(gem: Path) -> Observation:
    progress("an edit to generator.c")
    with (gem / GENERATOR / "generator.c").open("a") as source:
        source.write(f"/* {time.time()} */\n")
    ours = _against_main(gem, f"--budget={BUDGET_SECONDS}")
    with scratch() as folder:
        start = time.monotonic()
        for command in ([harness.ruby(), str(gem / GENERATOR / "extconf.rb")], ["make"]):
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return {"case": "edit", "compile_seconds": time.monotonic() - start} | ours


def tables(observations: list[Observation]) -> list[Grid]:
    forum, edits = ([each for each in observations if each["case"] == case] for case in ("forum", "edit"))
    return [
        Grid(["rubylab (95% CI)", "plain loops", "off by", "rounds", "took"], [_forum_row(each) for each in forum]),
        Grid(["edit to verdict", "compiling alone", "budget", "the rest"], [_edit_row(each) for each in edits]),
    ]


def _forum_row(seen: Observation) -> list[str]:
    times = np.array(seen["long_runs"])
    plain = np.exp(np.log(times[:, 1] / times[:, 0]).mean())
    interval = f"{seen['ratio']:.3f} ({seen['low']:.3f}-{seen['high']:.3f})"
    return [interval, f"{plain:.3f}", f"{seen['ratio'] / plain - 1:+.1%}", str(seen["n"]), f"{seen['seconds']:.0f} s"]


def _edit_row(seen: Observation) -> list[str]:
    rest = seen["seconds"] - seen["compile_seconds"] - BUDGET_SECONDS
    return [f"{seconds:.1f} s" for seconds in (seen["seconds"], seen["compile_seconds"], BUDGET_SECONDS, rest)]
