"""What the tests share: a folder in which to run the real command, and small frames."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import handover

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
RECORDED = ROOT / "data" / "recorded"
RUBYLAB = str(Path(sys.prefix) / "bin" / "rubylab")
RUBY = str(Path(sys.prefix) / "bin" / "ruby")
COMMAND_SECONDS = 600
# The budget of a run whose answer does not rest on real time.
MOMENT = 0.01
BRIEFLY = f"--budget={MOMENT}"
# A pilot needs many calls to see what they do to their input, and a round to hold a rare one.
MANY_CALLS = "--budget=0.2"
# Loading RubyGems is most of a worker's start, so a test that has nothing to do with gems goes without.
NO_GEMS = 'flags: ["--disable-gems"]'
BOTH_WITHOUT_GEMS = "--variant=both:flags=--disable-gems"
# Workers with this flag see time pass only when their code calls `spend`.
FAKE_CLOCK_FLAG = f"-r{FIXTURES / 'fake_clock.rb'}"
FAKE_CLOCK = f'flags: ["{FAKE_CLOCK_FLAG}", "--disable-gems"]'
AWKWARD_LABELS = ["a|b", "<b>x</b>", "$x$", "=1+1", "NA", "2.10", "🚀", "_日本語_", '"q", r']


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def public_data(name):
    """Public result files and payloads, which are too large or not ours to keep here."""
    path = Path(os.environ.get("RUBYLAB_PUBLIC_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"the public data ({name}) is absent; set RUBYLAB_PUBLIC_DATA")
    return path


class Lab:
    def __init__(self, folder, options=""):
        self.folder = folder
        # For a study that gives none of its own.
        self.options = options

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def study(self, body, options=""):
        options = options or self.options
        return self.write("study.rb", f'Rubylab.study("test"{options and ", "}{options}) do |s|\n{body}\nend\n')

    def command(self, *arguments, env=None, stdin=""):
        command = [RUBYLAB, *map(str, arguments)]
        if not env and not stdin and handover.can_stand_in("command"):
            return self._in_a_fork(command)
        options = {"cwd": self.folder, "env": os.environ | (env or {}), "input": stdin, "timeout": COMMAND_SECONDS}
        return subprocess.run(command, text=True, capture_output=True, check=False, **options)

    def _in_a_fork(self, command):
        """The test's own process is the fork's stand-in, which spares the start of a shell and of a Python."""
        with contextlib.ExitStack() as stack:
            files = [stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3)]
            descriptors = [file.fileno() for file in files]
            _, connection = handover.start_fork("command", ["rubylab", *command[1:]], str(self.folder), descriptors)
            stack.callback(connection.close)
            connection.settimeout(COMMAND_SECONDS)
            status = connection.recv(16)
            for file in files:
                file.seek(0)
            _, stdout, stderr = (file.read() for file in files)
        assert status, stderr
        return subprocess.CompletedProcess(command, int(status), stdout, stderr)

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [RUBYLAB, *arguments], cwd=self.folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
        )

    def measure(self, *flags, status=0, file="study.rb", rounds=2, env=None):
        """Runs the study briefly, and returns its comparisons."""
        brief = ["-o", "result.json", "--overwrite", f"--rounds={rounds}", BRIEFLY, "--format=json"]
        done = self.command("run", file, *brief, *flags, env=env)
        assert done.returncode == status, done.stderr + done.stdout
        # What the user saw beside the verdicts, which no result holds.
        self.screen = done.stderr
        return json.loads(done.stdout)["comparisons"]

    @property
    def result(self):
        return self.folder / "result.json"

    def records(self, kind):
        return [record for record in json.loads(self.result.read_text())["records"] if record["type"] == kind]


def notes(row):
    return "\n".join(row["warnings"])


def case_of(note):
    """Its code, or where several cases share that, the name of its own."""
    return note["fields"].get("case", note["code"])


def codes(holder):
    """As `case_of`, for a row's notes or those in `attrs`, and for the causes inside them."""

    def within(value):
        if isinstance(value, dict):
            own = {value.get("fields", {}).get("case", value["code"])} if "code" in value else set()
            return own | within(list(value.values()))
        return {code for item in value for code in within(item)} if isinstance(value, list) else set()

    return within(holder.get("notes", []))


def result_with(lab, kind="script", **fields):
    """A released result in which every process has these fields, for figures that a real run cannot be made to give."""
    result = json.loads((FIXTURES / f"v1/{kind}.json").read_text())
    for record in result["records"]:
        for process in record.get("processes", []):
            process.update(fields)
    return lab.write("changed.json", json.dumps(result))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{int(pid)}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def frame_of(benchmark="b", **variants):
    rows = [
        (benchmark, name, number, value) for name, values in variants.items() for number, value in enumerate(values)
    ]
    return pd.DataFrame(rows, columns=["benchmark", "variant", "round", "value"])


def samples_of(runs, metric="latency"):
    """From {(variant, round): values}."""
    sizes = [len(values) for values in runs.values()]
    variants, rounds = zip(*runs, strict=True)
    columns = {
        "benchmark": "b",
        "variant": np.repeat(variants, sizes),
        "round": np.repeat(rounds, sizes),
        "value": np.concatenate(list(runs.values())),
        "at": np.concatenate([np.arange(size) for size in sizes]),
    }
    shared = {"metric": metric, "unit": "s", "phase": "measure", "calls": 1, "client": 0, "pair": None}
    return pd.DataFrame(columns | shared)
