"""Starts the servers that handover.py tells of, for the length of a test run."""

import contextlib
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
COMMANDS = {
    "command": [sys.executable, HERE / "python_server.py", "command"],
    "kernel": [sys.executable, HERE / "python_server.py", "kernel"],
    "gem": [RUBY, HERE / "gem_server.rb"],
}


@contextlib.contextmanager
def running():
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rubylab-servers-")))
        for name in COMMANDS:
            stack.callback(_start(name, folder).kill)
        ruby = folder / "ruby"
        ruby.write_text(
            f'#!/bin/sh\nexec {shlex.join(map(str, [sys.executable, "-S", HERE / "as_ruby.py", RUBY]))} "$@"'
        )
        ruby.chmod(0o755)
        os.environ.update({handover.FOLDER: str(folder), "PYTHONPATH": str(HERE), "RUBYLAB_RUBY": str(ruby)})
        yield


def _start(name, folder):
    (folder / f"{name}.surroundings").write_text(handover.surroundings(name))
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(str(folder / name))
        listener.listen()
        command = [*COMMANDS[name], str(listener.fileno())]
        # Pipes, since Python decides for good whether a stream can seek.
        return subprocess.Popen(command, pass_fds=[listener.fileno()], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
