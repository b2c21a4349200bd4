"""Starts the Ruby half. The gem travels inside this package, so any Ruby from 3.1 on PATH is enough."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

from rubylab.errors import InputError

INTERRUPTED = 130
_COMPLAINT = "rubylab: "
_PACKAGE = Path(__file__).resolve().parent
# In a wheel the gem is inside the package, and in a checkout beside it.
GEM = _PACKAGE / "ruby" if (_PACKAGE / "ruby").is_dir() else _PACKAGE.parent / "ruby"


def ruby() -> str:
    beside = Path(sys.prefix) / "bin" / "ruby"
    found = os.environ.get("RUBYLAB_RUBY") or (str(beside) if beside.exists() else shutil.which("ruby"))
    if not found or not shutil.which(found):
        raise InputError("measuring needs Ruby 3.1 or later on PATH, or its path in RUBYLAB_RUBY")
    return found


def _command(program: str, arguments: list[str]) -> list[str]:
    return [ruby(), str(GEM / "exe" / program), *arguments]


def _environment() -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name not in ("RUBYOPT", "RUBYLIB")}
    return env | {"RUBYLAB_PYTHON": sys.executable}


def become(program: str, arguments: list[str]) -> NoReturn:
    """One of the gem's programs takes this process's place."""
    command = _command(program, arguments)
    os.execvpe(command[0], command, _environment())


def call(program: str, arguments: list[str], hear: Callable[[str], None] | None = None) -> tuple[int, str]:
    """Runs one of the gem's programs, and returns its exit status and standard output.

    It holds a pipe from us, and stops as if interrupted when that closes, so even `kill -9` here ends the run.
    `hear` gets the lines of its standard error, which otherwise is ours.
    """
    command = _command(program, arguments)
    read_end, write_end = os.pipe()
    env = _environment() | {"RUBYLAB_PARENT_PIPE": str(read_end)}
    errors = subprocess.PIPE if hear else None
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, pass_fds=[read_end], env=env) as process:
        os.close(read_end)
        try:
            with _passing_on_interrupts(process):
                if hear and process.stderr:
                    # The output is one path, which waits in its pipe meanwhile.
                    for line in process.stderr:
                        hear(line.decode(errors="replace"))
                output = process.communicate()[0]
        finally:
            os.close(write_end)
    return _shell_status(process.returncode), os.fsdecode(output).strip()


def output_of(program: str, arguments: list[str]) -> str:
    """As `call`, with the program's failure as an exception. What else it says goes to our standard error."""
    complaint: list[str] = []

    def hear(line: str) -> None:
        if complaint or line.startswith(_COMPLAINT):
            complaint.append(line)
        else:
            sys.stderr.write(line)

    status, output = call(program, arguments, hear)
    message = "".join(complaint).removeprefix(_COMPLAINT).strip()
    if status == INTERRUPTED:
        raise KeyboardInterrupt(message)
    if status:
        raise InputError(message or f"Ruby ended with status {status}")
    sys.stderr.writelines(complaint)
    return output


def ask(program: str, arguments: list[str]) -> dict[str, Any]:
    """For a program that answers in JSON."""
    return dict(json.loads(output_of(program, arguments)))


def cache() -> Path:
    """The gem's `Support::Paths.cache`."""
    usual = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "rubylab")
    return Path(os.environ.get("RUBYLAB_CACHE", usual)).expanduser()


def data() -> Path:
    """The gem's `Support::Paths.data`."""
    usual = Path(os.environ.get("XDG_DATA_HOME", "~/.local/share"), "rubylab")
    return Path(os.environ.get("RUBYLAB_KEPT", usual)).expanduser()


@contextlib.contextmanager
def _passing_on_interrupts(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    """Ctrl-C may reach both of us or only us. The gem acts on the first that it gets, and says what it kept."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, lambda *_: process.send_signal(signal.SIGINT))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _shell_status(returncode: int) -> int:
    """Python gives minus the signal for a process that was killed, and a shell gives 128 plus the signal."""
    if returncode == 1:
        # Ruby itself has failed, and said why. To the user, 1 would mean a failed gate.
        return 2
    return returncode if returncode >= 0 else 128 - returncode
