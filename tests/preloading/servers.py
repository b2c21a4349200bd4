"""Starts the servers that handover.py tells of, for the length of a test run."""

import contextlib
import json
import os
import shlex
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import handover
from support import RUBY

HERE = Path(__file__).resolve().parent
# A fork's first collections would copy most of the server's pages.
WITH_ROOMY_HEAP = ["env", *(f"RUBY_GC_HEAP_{size}_INIT_SLOTS={200_000 >> size}" for size in range(5))]
COMMANDS = {
    "command": [sys.executable, HERE / "python_server.py", "command"],
    "kernel": [sys.executable, HERE / "python_server.py", "kernel"],
    "gem": [*WITH_ROOMY_HEAP, RUBY, HERE / "ruby_server.rb", "gem"],
    "iruby": ["env", "LC_ALL=C.UTF-8", RUBY, HERE / "ruby_server.rb", "iruby"],
}


@contextlib.contextmanager
def running():
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rubylab-servers-")))
        os.environ["PYTHONPATH"] = str(HERE)
        for name in COMMANDS:
            stack.callback(_start(name, folder).kill)
        ruby = folder / "ruby"
        ruby.write_text(
            f'#!/bin/sh\nexec {shlex.join(map(str, [sys.executable, "-S", HERE / "as_ruby.py", RUBY]))} "$@"'
        )
        ruby.chmod(0o755)
        os.environ.update({handover.FOLDER: str(folder), "RUBYLAB_RUBY": str(ruby)})
        yield


def with_served_ruby_kernel(folder):
    """Returns a value for JUPYTER_PATH, under which the lab's Ruby kernel is forked from its server."""
    (installed,) = Path(sys.prefix).glob("share/jupyter/kernels/*ruby*/kernel.json")
    spec = json.loads(installed.read_text())
    spec["argv"][0] = os.environ.get("RUBYLAB_RUBY", RUBY)
    own = folder / "kernels" / installed.parent.name
    own.mkdir(parents=True)
    (own / installed.name).write_text(json.dumps(spec))
    return str(folder)


def _start(name, folder):
    (folder / f"{name}.surroundings").write_text(handover.surroundings(name))
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(str(folder / name))
        listener.listen()
        command = [*COMMANDS[name], str(listener.fileno())]
        # Pipes, since Python decides for good whether a stream can seek.
        return subprocess.Popen(command, pass_fds=[listener.fileno()], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
