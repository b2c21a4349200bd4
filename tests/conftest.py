import contextlib
import gc
import os
import signal
import sys
import tempfile

import hypothesis
import matplotlib as mpl
import matplotlib.pyplot as plt
import pytest

import servers
from support import NO_GEMS, Lab

mpl.use("agg")
gc.set_threshold(50_000)
# A test run in the background of a shell ignores SIGINT, and all that it starts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ.pop("RUBYLAB_PAYLOADS", None)
# Searches and unsaved results of the tests are nobody's to keep.
DATA = tempfile.TemporaryDirectory(prefix="rubylab-tests-")
os.environ["RUBYLAB_KEPT"] = DATA.name
hypothesis.settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_configure(config):
    # The processes that run the tests inherit the variables that lead to the servers, which need Linux.
    if sys.platform == "linux" and not hasattr(config, "workerinput"):
        stack = contextlib.ExitStack()
        stack.enter_context(servers.running())
        config.add_cleanup(stack.close)


def pytest_collection_finish():
    # Each full collection would otherwise walk all that the tests' libraries have made.
    gc.freeze()


@pytest.fixture
def lab(tmp_path, request):
    return Lab(tmp_path, NO_GEMS if request.node.get_closest_marker("without_rubygems") else "")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")
