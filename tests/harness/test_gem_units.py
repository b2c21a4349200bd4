"""The gem's Minitest suite. It runs from here so that it shares the two workers, and no core waits for it."""

import re
import subprocess

import pytest

from support import ROOT, RUBY

SUITE = ROOT / "tests" / "ruby" / "all.rb"
SUMMARY = re.compile(r"(?P<runs>\d+) runs, \d+ assertions, 0 failures, 0 errors, (?P<skips>\d+) skips")


def test_the_gems_unit_tests_pass():
    done = subprocess.run([RUBY, SUITE, "--seed=1", "--show-skips"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    summary = SUMMARY.search(done.stdout)
    assert int(summary["runs"]) > 0
    if int(summary["skips"]) > 0:
        pytest.skip(done.stdout)
