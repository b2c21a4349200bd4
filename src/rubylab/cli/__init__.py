"""The `rubylab` command. Results go to standard output; progress and errors go to standard error."""

import codecs
import gc
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Sequence
from types import ModuleType

from rubylab import terms
from rubylab.cli.arguments import parse
from rubylab.link import describe
from rubylab.wording import printable

BAD_INPUT = 2
OUR_FAULT = 70
INTERRUPTED = 130
# What a shell reports for a process that SIGPIPE ended.
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Status 1 is kept for a failed gate, so no error may end Python with it."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Under the C locale, JSON and CSV with escapes in place of letters would be other data.
        encoding = "utf-8" if codecs.lookup(sys.stdout.encoding).name == "ascii" else None
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        with terms.of(terms.Caller.SHELL):
            return _run(argv)
    except KeyboardInterrupt as interrupt:
        return _complain(str(interrupt), INTERRUPTED)
    except BrokenPipeError:
        return _complain("", PIPE_CLOSED)
    except Exception as error:
        failure = describe(error)
        if failure["kind"] == "input":
            return _complain(failure["message"], BAD_INPUT)
        return _complain(
            f"a fault of our own: {failure['message']}. RUBYLAB_DEBUG=1 shows where; please report it", OUR_FAULT
        )


def _run(argv: Sequence[str] | None) -> int:
    # Both end a run as Ctrl-C does, so that no partial file is left.
    for name in (signal.SIGTERM, signal.SIGHUP):
        if threading.current_thread() is threading.main_thread() and signal.getsignal(name) == signal.SIG_DFL:
            signal.signal(name, signal.default_int_handler)
    try:
        arguments = parse(argv)
        status: int = _import_command(arguments.command).main(arguments)
    finally:
        if sys.stdout:
            sys.stdout.flush()
    return status


def _complain(message: str, status: int) -> int:
    """A stream that cannot be written is closed, or Python would try again as it exits, and print a traceback."""
    for stream, text in ((sys.stdout, ""), (sys.stderr, message and f"rubylab: {printable(message)}\n")):
        try:
            print(text, end="", file=stream, flush=True)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return status


def _import_command(name: str) -> ModuleType:
    """Each command imports only what it needs."""
    # Importing pandas makes many objects and no garbage, so collecting during it, or over it later, is lost time.
    gc.disable()
    try:
        return importlib.import_module(f"rubylab.cli.{name}")
    finally:
        gc.freeze()
        gc.enable()
