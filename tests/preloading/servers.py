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
# In a namespace of its own, root passes for an ordinary user who owns root's files.
AS_ORDINARY_USER = ["unshare", "--map-user=1", "--map-group=1"]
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
        command = [*(_without_privileges() if name == "gem" else []), *COMMANDS[name], str(listener.fileno())]
        # Pipes, since Python decides for good whether a stream can seek.
        return subprocess.Popen(command, pass_fds=[listener.fileno()], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _without_privileges():
    """For root, Ruby copies itself to start each child, and perf first reads all of the kernel's symbols."""
    if os.geteuid() != 0:
        return []
    probe = f"{shlex.join(AS_ORDINARY_USER)} test -w {shlex.quote(str(HERE))} -a -w ~"
    return [] if subprocess.run(probe, shell=True, capture_output=True, check=False).returncode else AS_ORDINARY_USER
