"""The server for the command or for Python kernels. Its arguments are its name and its listening socket."""

import atexit
import contextlib
import fcntl
import gc
import importlib
import io
import os
import resource
import runpy
import select
import signal
import socket
import sys
import tempfile
from pathlib import Path

from handover import LINK

RESULT = Path(__file__).resolve().parents[1] / "fixtures/v1/script.json"
MODULES = {
    "command": [
        *(f"rubylab.cli.{name}" for name in ("run", "time", "compare", "report", "history", "bisect", "profile")),
        *("rubylab.cli.why", "rubylab.cli.why_output", "rubylab.cli.serve", "rubylab.report.for_ruby", "scipy.stats"),
        *("rubylab.cli.doctor", "rubylab.cli.hunt", "rubylab.search_services", "ruptures", "nbclient"),
    ],
    "kernel": [
        *("ipykernel.kernelapp", "ipykernel.debugger", "psutil", "pdb"),
        *("ipywidgets", "matplotlib.pyplot", "matplotlib.backends.backend_agg", "scipy.stats"),
        *("rubylab.lab", "rubylab.plots", "rubylab.report.writing", "rubylab.running", "rubylab.tracing"),
        *("rubylab.workbench", "ruptures", "statsmodels.stats.power"),
    ],
}


def load(name):
    if name == "kernel":
        # The kernel sets this too, but only after matplotlib has read it here.
        os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
        # A kernel of its own is started with a flag that spares it this warning.
        os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"
    for module in MODULES[name]:
        importlib.import_module(module)
    if name == "command":
        rehearse()
    else:
        # Its hook draws each figure for a window that is not there, before the notebook draws it for itself.
        sys.modules["matplotlib.pyplot"].install_repl_displayhook = lambda: None
    gc.freeze()
    gc.set_threshold(50_000)


def rehearse():
    """pandas and matplotlib load much of themselves, and their fonts, only on first use."""
    said = io.StringIO()
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        for words in (["compare", "--format=json"], ["compare"], ["report", "-o", f"{folder}/report.html"]):
            sys.modules["rubylab.cli"].main([*words, str(RESULT)])


def await_a_fork(listener):
    """Returns in each fork, with its connection. The server ends with its standard input, as the test run does."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while select.select([sys.stdin, listener], [], [])[0] == [listener]:
        connection, _ = listener.accept()
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            return connection
        connection.close()
    sys.exit()


def take_over(connection):
    message, descriptors, *_ = socket.recv_fds(connection, 1 << 20, 4)
    folder, count, *words = os.fsdecode(message).split("\0")
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(word.split("=", 1) for word in words[int(count) :])
    sys.argv = words[: int(count)]
    tempfile.tempdir = None
    stand_in = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED)
    resource.setrlimit(resource.RLIMIT_FSIZE, resource.prlimit(stand_in, resource.RLIMIT_FSIZE))
    for number, descriptor in enumerate(descriptors[:3]):
        os.dup2(descriptor, number)
        os.close(descriptor)
    if descriptors[3:]:
        os.environ[LINK] = str(descriptors[3])
    # The kernel kills us when the stand-in's end of the connection closes.
    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(connection, fcntl.F_SETFL, os.O_ASYNC)
    connection.send(b"%d" % os.getpid())


def run_module():
    try:
        runpy.run_module(sys.argv[0], run_name="__main__")
    except SystemExit as ending:
        return ending.code or 0
    return 0


if __name__ == "__main__":
    load(sys.argv[1])
    connection = await_a_fork(socket.socket(fileno=int(sys.argv[2])))
    take_over(connection)
    status = run_module()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    connection.send(b"%d" % status)
    os._exit(0)
