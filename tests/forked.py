"""Runs the command in a process that is forked from one that has done its imports, and has drawn a figure.

Those take two seconds, and the tests start the command many hundreds of times.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

STREAMS = ("stdin", "stdout", "stderr")
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["preloaded"])


def run(command, folder, stdin, seconds):
    """As `subprocess.run` with captured text. `command` starts with the path of `rubylab`."""
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, name) for name in STREAMS]
        files[0].write_text(stdin)
        process = CONTEXT.Process(target=_be_the_command, args=(command, folder, dict(os.environ), files))
        process.start()
        process.join(seconds)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(command, seconds)
        return subprocess.CompletedProcess(command, process.exitcode, files[1].read_text(), files[2].read_text())


def _be_the_command(command, folder, env, files):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    for number, (name, path) in enumerate(zip(STREAMS, files, strict=True)):
        with path.open("a" if number else "r") as file:
            os.dup2(file.fileno(), number)
            # It stays open until the process ends.
            setattr(sys, name, open(number, file.mode, buffering=1, errors="backslashreplace", closefd=False))  # noqa: SIM115
    sys.argv = command
    runpy.run_module("rubylab", run_name="__main__")
