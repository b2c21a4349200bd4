"""The link between the languages: one process of each, typed errors, and what a search keeps between its runs."""

import contextlib
import os
import subprocess
from collections import Counter

import pytest

from projects import Project, gemspec
from rubylab import harness
from rubylab.errors import FaultError, InputError, UnusableError
from support import BRIEFLY, FAKE_CLOCK, RUBY


def test_errors_cross_as_their_kinds_and_leave_the_link_usable(lab, monkeypatch):
    monkeypatch.chdir(lab.folder)
    lab.study('s.variant "a", ruby: "/no/ruby"; s.variant "b"; s.benchmark "x", code: "1"')
    with contextlib.closing(harness.Gem()) as gem:
        with pytest.raises(InputError, match="no file called nothing"):
            gem.call("measure", file="nothing.rb", options={}, arguments=[])
        with pytest.raises(UnusableError) as unusable:
            gem.call("measure", file="study.rb", options={}, arguments=[])
        with pytest.raises(FaultError, match="no service"):
            gem.call("exit")
        assert unusable.value.variants == ["a"]
        assert gem.call("redact", words=["é", os.fsdecode(b"\xff")]) == ["é", "\\xFF"]


def test_a_gate_is_advised_by_the_python_that_started_it(lab):
    lab.write("bin/rubylab", "#!/bin/sh\nexit 9\n").chmod(0o755)
    lab.study('s.benchmark "x", code: { a: "spend(1000)", b: "spend(2000)" }, check: false', FAKE_CLOCK)
    path = f"{lab.folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
    (row,) = lab.measure("--fail-on=regressed", "--max-time=5", status=1, env={"PATH": path})
    assert row["verdict"] == "regressed" and lab.records("plan")[0]["planned_looks"] == 4


def test_ruby_gets_pythons_errors_and_works_in_a_folder_that_is_no_utf_8(lab):
    folder = lab.folder / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    (folder / "runs.csv").write_text("variant,value\na,1\na,1.1\nb,2\nb,2.1\n")
    script = """result = Rubylab::Result.new("runs.csv")
      begin; result.comparisons(colour: 1); rescue Rubylab::Error => e; puts e.class, e.message; end
      puts result.comparisons.first[:candidate]"""
    lines = subprocess.check_output([RUBY, "-rrubylab", "-e", script], cwd=folder, text=True).splitlines()
    assert lines[0] == "Rubylab::Error" and "no option `colour:`" in lines[1] and lines[2] == "b"


def test_a_bisection_copies_and_pilots_each_end_once(lab):
    log = lab.folder / "log"
    # Only a pilot evaluates `check:`.
    check = f"File.open('{log}', 'a') {{ _1.puts [NUMBER, Dir.pwd].join(' ') }}"
    benchmark = f's.benchmark "x", setup: "require %q(tiny)", code: "spend(COST)", check: "{check}"'
    study = f'Rubylab.study("t", {FAKE_CLOCK}) {{ |s| {benchmark} }}'
    source = "NUMBER = {}; COST = {}".format
    files = {"tiny.gemspec": gemspec("tiny"), "lib/tiny.rb": source(0, 1000), "study.rb": study}
    tiny = Project(lab.folder / "tiny", files)
    first = tiny.git("rev-parse", "HEAD")
    commits = [tiny.commit({"lib/tiny.rb": source(number, 1000 if number < 3 else 2000)}) for number in range(1, 8)]
    done = tiny.command("bisect", "study.rb", f"{first}..HEAD", "--rounds=2", BRIEFLY)
    assert commits[2][:8] in done.stdout and done.stderr.count("measuring") >= 3
    checks = Counter(line.split()[0] for line in log.read_text().splitlines())
    copies = Counter(line.split()[0] for line in set(log.read_text().splitlines()))
    assert copies["0"] == copies["7"] == 1 and checks["0"] == checks["7"] == min(checks.values())
