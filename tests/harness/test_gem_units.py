"""The gem's Minitest suite, a file at a time. It runs from here so that it shares the two workers."""

import os
import re
import shutil
import subprocess

import pytest

from support import ROOT, RUBY

FOLDER = ROOT / "tests" / "ruby"
SUMMARY = re.compile(r"(?P<runs>\d+) runs, \d+ assertions, 0 failures, 0 errors, (?P<skips>\d+) skips")


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*_test.rb")), ids=lambda file: file.stem)
def test_the_gems_unit_tests_pass(file):
    command = [RUBY, f"-r{FOLDER / 'helper.rb'}", file, "--seed=1", "--show-skips"]
    env = os.environ | {"JRUBY_OPTS": "--dev"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    summary = SUMMARY.search(done.stdout)
    without_jruby = 0 if shutil.which("jruby") else done.stdout.count("needs jruby")
    assert int(summary["runs"]) > 0 and int(summary["skips"]) == without_jruby, done.stdout
