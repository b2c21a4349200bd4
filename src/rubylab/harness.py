"""Starts the Ruby half. The gem travels inside this package, so any Ruby from 3.1 on PATH is enough."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from rubylab import link
from rubylab.errors import InputError

_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PACKAGE = Path(__file__).resolve().parent
# In a wheel the gem is inside the package, and in a checkout beside it.
GEM = _PACKAGE / "ruby" if (_PACKAGE / "ruby").is_dir() else _PACKAGE.parent / "ruby"


def ruby() -> str:
    beside = Path(sys.prefix) / "bin" / "ruby"
    found = os.environ.get("RUBYLAB_RUBY") or (str(beside) if beside.exists() else shutil.which("ruby"))
    if not found or not shutil.which(found):
        raise InputError("measuring needs Ruby 3.1 or later on PATH, or its path in RUBYLAB_RUBY")
    return found


class Gem:
    """A running Ruby that answers the calls which its cli/services.rb lists, and may call our `services` meanwhile.

    It stops as if interrupted when the link closes, so even `kill -9` here ends a run.
    """

    def __init__(self, services: link.Services | None = None) -> None:
        command = [ruby(), str(GEM / "exe" / "rubylab-measure")]
        ours, theirs = socket.socketpair()
        env = {name: value for name, value in os.environ.items() if name not in ("RUBYOPT", "RUBYLIB")}
        env[link.VARIABLE] = str(theirs.fileno())
        # All that it prints is progress. In a notebook, that must go through the kernel to reach the cell.
        output = subprocess.PIPE if sys.stderr is not sys.__stderr__ else 2
        with theirs:
            self._process = subprocess.Popen(
                command, stdout=output, stderr=subprocess.STDOUT, pass_fds=[theirs.fileno()], env=env
            )
        self._link = link.Link(ours, services or {})
        self._relay = threading.Thread(target=_relay, args=[self._process.stdout], daemon=True)
        self._relay.start()
        self._was_interrupted = False

    def call(self, name: str, **arguments: object) -> Any:
        try:
            with self._passing_on_interrupts():
                answer = self._link.call(name, **arguments)
        except link.ClosedError:
            if not self._was_interrupted:
                raise InputError(f"Ruby ended with status {self._process.wait()} before it was done") from None
        if self._was_interrupted:
            raise KeyboardInterrupt
        return answer

    def close(self) -> None:
        """Waits until it has cleaned up."""
        self._link.close()
        self._process.wait()
        self._relay.join()

    @contextlib.contextmanager
    def _passing_on_interrupts(self) -> Iterator[None]:
        """Ctrl-C may reach both of us or only us. The gem acts on the first that it gets, and says what it kept."""

        def pass_on(*_: object) -> None:
            self._was_interrupted = True
            self._process.send_signal(signal.SIGINT)

        is_main = threading.current_thread() is threading.main_thread()
        names = [
            name for name in _INTERRUPTS if is_main and (name == signal.SIGINT or callable(signal.getsignal(name)))
        ]
        handlers = {name: signal.signal(name, pass_on) for name in names}
        try:
            yield
        finally:
            for name, handler in handlers.items():
                signal.signal(name, handler)


def call(name: str, services: link.Services | None = None, **arguments: object) -> Any:
    """One call to a Ruby of its own."""
    with contextlib.closing(Gem(services)) as gem:
        return gem.call(name, **arguments)


def _relay(output: IO[bytes] | None) -> None:
    if output:
        with output:
            for line in output:
                sys.stderr.write(line.decode(errors="replace"))
