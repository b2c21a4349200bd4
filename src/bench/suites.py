"""`rubylab tests` on suites of 500 tests: what it finds, what it blames when nothing changed, and how long it takes."""

import json
import random
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from bench.projects import EAGER, commit_all, forum_repository
from bench.tools import Observation, load_on_two_cores, progress, scratch
from rubylab import harness
from rubylab.report.markup import Grid

TESTS, TRIALS, NULL_TRIALS = 500, 10, 20
# Its three methods allocate nothing, a few large objects and many small ones.
LIBRARY = """module Work
  def self.sum(size, test)
    total = 0
    (4 * size).times { |i| total += i }
    total
  end

  def self.sort(size, test)
    Array.new(size) { |i| i * 7919 % 10_007 }.sort.size
  end

  def self.join(size, test)
    Array.new(size) { |i| i.to_s }.join(",").size
  end
end
"""
METHODS = ("sum", "sort", "join")
LOOP = "(4 * size).times"
# Every third test runs this line, so that only the time can tell which of them is slower.
PLANT = "(test == {test} ? 8 * size : 4 * size).times"
LOADING = "Dir['test/*_test.rb'].each { |file| require File.expand_path(file) }"
# These fill the forum's suite up to its size.
FILLING = """require "test_helper"
class UsersTest < ForumTest
  {count}.times {{ |i| define_method("test_user_#{{i}}") {{ assert User.find(1 + i % 100).posts.limit(20).to_a }} }}
end
"""
FORUM_TESTS = 62
TITLES = {
    "twice": "2x, on a line that a third of the tests run",
    "query": "an N+1 query in the forum",
    "null": "nothing, under load",
}


def measure() -> list[Observation]:
    with scratch() as folder:
        gem = _gem(folder / "gem")
        found = [_planted(gem, seed) for seed in range(TRIALS)]
        found += [_null(gem, seed) for seed in range(NULL_TRIALS)]
        forum = _forum(folder / "forum")
        return found + [_query(forum) for _ in range(TRIALS)]


def _gem(folder: Path) -> Path:
    sizes = random.Random(1)
    (folder / "test").mkdir(parents=True)
    (folder / "lib").mkdir()
    (folder / "lib/work.rb").write_text(LIBRARY)
    for file in range(10):
        calls = {test: (METHODS[test % 3], int(10 ** sizes.uniform(2.7, 4.7))) for test in range(file, TESTS, 10)}
        lines = [f"  def test_{test} = assert(Work.{name}({size}, {test}))" for test, (name, size) in calls.items()]
        head = f'require "minitest/autorun"\nrequire "work"\nclass Work{file}Test < Minitest::Test'
        (folder / f"test/work{file}_test.rb").write_text("\n".join([head, *lines, "end\n"]))
    commit_all(folder)
    return folder


def _forum(folder: Path) -> Path:
    """Of its three tests of the list of topics, one is left."""
    forum_repository(folder)
    topics = folder / "test/topics_test.rb"
    topics.write_text(re.sub("def test_(?=the_list_(is_a_page|ends))", "def ", topics.read_text()))
    (folder / "test/users_test.rb").write_text(FILLING.format(count=TESTS - FORUM_TESTS))
    commit_all(folder)
    controllers = folder / "controllers.rb"
    controllers.write_text(controllers.read_text().replace(EAGER, "@topics = Topic."))
    return folder


def _planted(gem: Path, seed: int) -> Observation:
    test = random.Random(seed).randrange(0, TESTS, 3)
    (gem / "lib/work.rb").write_text(LIBRARY.replace(LOOP, PLANT.format(test=test)))
    return _trial(gem, "twice", f"Work{test % 10}Test#test_{test}", "Work.sum")


def _null(gem: Path, seed: int) -> Observation:
    """The sides differ in the names of locals, and in a constant that moves the heap's layout."""
    unused = f"UNUSED = Array.new({1000 * seed}) {{ |i| i.to_s }}\n"
    (gem / "lib/work.rb").write_text(LIBRARY.replace("size", "count").replace(".count", ".size") + unused)
    with load_on_two_cores(on=True):
        return _trial(gem, "null", None, None)


def _query(forum: Path) -> Observation:
    return _trial(forum, "query", "TopicsTest#test_the_list_is_json", 'FROM "users"', "-rbundler/setup")


def _trial(folder: Path, case: str, test: str | None, cause: str | None, *flags: str) -> Observation:
    progress(TITLES[case])
    start = time.monotonic()
    plain = [harness.ruby(), *flags, "-Ilib", "-Itest", "-e", LOADING]
    subprocess.run(plain, cwd=folder, check=True, capture_output=True)
    middle = time.monotonic()
    flagged = ["--against=main", "--format=json", "--fail-on=regressed", "--overwrite"]
    command = [sys.executable, "-m", "rubylab", "tests", *flagged, f"--output={folder.parent / 'result.json'}"]
    done = subprocess.run(command, cwd=folder, check=False, capture_output=True)
    seconds = {"plain_seconds": middle - start, "seconds": time.monotonic() - middle}
    answer = json.loads(done.stdout)
    blamed = {row["benchmark"] for row in answer["comparisons"] if row["verdict"] in ("regressed", "improved")}
    told = [each["sentence"] for each in answer["causes"] if test in each["tests"]]
    return seconds | {
        "case": case,
        "tests": answer["compared"],
        "found": test in blamed,
        "named": any(cause in sentence for sentence in told if cause),
        "others": sorted(blamed - {test}),
        "status": done.returncode,
        "visible": answer["smallest_visible"],
    }


def tables(observations: list[Observation]) -> list[Grid]:
    header = ["planted", "found", "cause named", "runs that blame another test", "gate without evidence"]
    header += ["said it could see", "a plain run", "took", "of 6 plain runs and 30 s"]
    return [Grid(header, [_row(case, [each for each in observations if each["case"] == case]) for case in TITLES])]


def _row(case: str, runs: list[Observation]) -> list[str]:
    def count(name: str) -> str:
        return f"{sum(bool(each[name]) for each in runs)} of {len(runs)}"

    def middle(name: str) -> float:
        return float(statistics.median(each[name] for each in runs))

    found = ["-", "-"] if case == "null" else [count("found"), count("named")]
    without_evidence = f"{sum(each['status'] == 3 for each in runs)} of {len(runs)}"
    share = max(each["seconds"] / (6 * each["plain_seconds"] + 30) for each in runs)
    times = [f"{middle('plain_seconds'):.1f} s", f"{middle('seconds'):.0f} s", f"at most {share:.0%}"]
    return [TITLES[case], *found, count("others"), without_evidence, f"{middle('visible'):.2f}x", *times]
