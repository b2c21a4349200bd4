import os
import signal
import tempfile

import hypothesis
import matplotlib as mpl
import matplotlib.pyplot as plt
import pytest

from support import Lab

mpl.use("agg")
# A test run in the background of a shell ignores SIGINT, and all that it starts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ.pop("RUBYLAB_PAYLOADS", None)
# Searches and unsaved results of the tests are nobody's to keep.
DATA = tempfile.TemporaryDirectory(prefix="rubylab-tests-")
os.environ["RUBYLAB_KEPT"] = DATA.name
hypothesis.settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")
