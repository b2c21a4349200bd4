"""`bisect` and `history` on real repositories and releases. The code spends time on a fake clock."""

import json
import shlex
import shutil
import signal

import pytest

import rubylab
from projects import WORK, Project, gemspec
from support import BRIEFLY, FAKE_CLOCK, FAKE_CLOCK_FLAG, FIXTURES, MOMENT, Lab, codes, wait_until

BRIEF = ("--rounds=2", BRIEFLY)
STUDY = f"""Rubylab.study("t", {FAKE_CLOCK}) do |s|
  s.benchmark "work", setup: "require 'shop'", code: "spend(COST); work(SIZE).size"
end"""


def code(cost=1000, size=3, more=""):
    return {"lib/shop.rb": f"COST = {cost}; SIZE = {size}\n{WORK}{more}\n"}


@pytest.fixture
def shop(tmp_path):
    return Project(tmp_path / "shop", {"shop.gemspec": gemspec("shop"), "bench.rb": STUDY, **code()})


def answer(lab, *arguments, status=0):
    done = lab.command(*arguments, *(BRIEF if arguments[1].endswith(".rb") else ()), "--format=json")
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def test_bisect_skips_what_is_broken_goes_into_a_merge_resumes_and_leaves_the_checkout_alone(shop):
    start = shop.git("rev-parse", "HEAD")
    shop.git("checkout", "-qb", "topic")
    shop.commit(code(more="# harmless"))
    culprit = shop.commit(code(1500, more="# harmless"))
    shop.commit({"notes": "1"})
    shop.git("checkout", "-q", "main")
    unbuilt = shop.commit({"shop.gemspec": "raise 'no gemspec today'"})
    shop.commit({"shop.gemspec": gemspec("shop"), "readme": "1"})
    shop.git("merge", "-qm", "Merge topic", "topic")
    shop.edit({"lib/shop.rb": "uncommitted ("})
    before, kept = shop.state(), shop.folder.parent / "search.json"
    arguments = ["bisect", "bench.rb", f"{start}..main", "-o", str(kept)]
    with shop.start(*arguments, *BRIEF) as first:
        wait_until(kept.exists)
        first.send_signal(signal.SIGINT)
        assert first.wait() == 130 and "the same command goes on" in first.stderr.read()
    early = json.loads(kept.read_text())["runs"]

    found = answer(shop, *arguments, "--fail-on=regressed", status=1)
    assert (found["culprit"], found["ratio"], found["candidates"]) == (culprit, pytest.approx(1.5), [])
    assert found["merges"][0]["subject"] == "Merge topic" and shop.state() == before
    assert [(row["revision"], "no gemspec today" in row["reason"]) for row in found["skipped"]] == [(unbuilt, True)]
    assert early.items() <= json.loads(kept.read_text())["runs"].items()
    assert f'The culprit is {culprit[:8]} ("change")' in shop.command("bisect", kept).stdout
    (row,) = answer(shop, "run", *shlex.split(found["command"])[2:], "-o", kept.with_name("run.json"))["comparisons"]
    assert (row["candidate"], row["ratio"]) == (culprit[:12], pytest.approx(1.5))


def test_bisect_follows_allocations_in_an_application_with_a_benchmark_ips_script(tmp_path):
    app = Project(tmp_path / "app", {"config.ru": "", **code()})
    app.commit({"readme": "1"})
    culprit = app.commit(code(size=1))
    app.commit({"readme": "2"})
    script = 'require "benchmark/ips"; require "./lib/shop"; Benchmark.ips { |x| x.report("a") { work(SIZE) && 1 } }'
    study = Lab(tmp_path).write("ips.rb", script)
    found = rubylab.bisect(study, "HEAD~3..HEAD", repo=app.folder, metric="allocations", rounds=2, budget=MOMENT)
    assert (found.culprit, found.ratio) == (culprit, 0.5)


def test_a_searchs_file_keeps_no_secret_of_a_scripts_arguments(shop):
    shop.commit({"readme": "1"})
    secrets = ["--token=hunter2hunter2", "postgres://me:hunter2@db/shop", "small"]
    shop.command("history", "bench.rb", "HEAD^..", "-o", "../kept.json", "--max-time=1e-9", "--", *secrets)
    text = (shop.folder.parent / "kept.json").read_text()
    assert "hunter2" not in text and json.loads(text)["scope"]["words"][-1] == "small"


def test_bisect_names_nobody_if_the_ends_agree_or_one_is_broken(shop):
    shop.commit({"readme": "1"})
    assert answer(shop, "bisect", "bench.rb", "HEAD^..HEAD")["outcome"] == "no_difference"
    shop.commit({"lib/shop.rb": "def ("})
    found = answer(shop, "bisect", "bench.rb", "HEAD~2..HEAD", status=3)
    assert (found["outcome"], found["culprit"]) == ("unusable_end", None) and "yntax" in found["skipped"][0]["reason"]


def test_history_shards_measures_each_content_once_and_goes_on_to_new_commits(shop):
    start = shop.git("rev-parse", "HEAD")
    slow, undone = shop.commit(code(2000)), shop.commit(code())
    broken = shop.commit({"lib/shop.rb": "raise 'not today'"})
    for number in range(3):
        shop.commit(code(more=f"# {number}"))
    out = Lab(shop.folder.parent)
    for shard in (1, 2):
        answer(
            shop, "history", "bench.rb", f"{start}..", f"--shard={shard}/2", "-o", out.folder / f"shards/{shard}.json"
        )
    assert answer(out, "history", "shards/1.json")["notes"][0]["code"] == "search_unfinished"
    whole = answer(out, "history", "shards", "-o", "all.json")
    assert [(row["revision"], row["ratio"]) for row in whole["steps"]] == [
        (slow, pytest.approx(2)),
        (undone, pytest.approx(0.5)),
    ]
    assert [row["ratio"] for row in whole["points"]] == pytest.approx([1, 2, 1, 1, 1, 1])
    assert [row["revision"] for row in whole["skipped"]] == [broken] and not whole["notes"]
    earlier = json.loads((out.folder / "all.json").read_text())["runs"]
    assert all(len(set(key.split()[2:-1])) == len(key.split()[2:-1]) for key in earlier)

    last, newest = shop.git("rev-parse", "HEAD"), shop.commit(code(3000, size=4))
    again = ["history", "bench.rb", f"{start}..", "-o", out.folder / "all.json", "--fail-on=regressed"]
    steps = answer(shop, *again, status=1)["steps"]
    assert [(row["revision"], row["notes"][0]["code"]) for row in steps if row["new"]] == [(newest, "different_value")]
    added = [
        run
        for key, run in json.loads((out.folder / "all.json").read_text())["runs"].items()
        if key not in earlier and not key.startswith("ends ")
    ]
    trees = {shop.git("rev-parse", f"{commit}^{{tree}}") for commit in (last, newest)}
    assert {row["variant"] for run in added for row in run["rows"]} == trees
    answer(shop, *again, status=1)
    shop.commit({"readme": "1"})
    answer(shop, *again, status=0)
    shop.edit({"bench.rb": STUDY + "\n# edited"})
    assert "measured with another study" in shop.command(*again).stderr


def test_bisect_names_the_slowdown_that_is_still_there(shop):
    start = shop.git("rev-parse", "HEAD")
    reverted = shop.commit(code(2000))
    for number in range(3):
        shop.commit({"readme": str(number)})
    shop.git("revert", "--no-edit", reverted)
    culprit = shop.commit(code(2100))
    shop.commit({"readme": "last"})
    assert answer(shop, "bisect", "bench.rb", f"{start}..", "-o", "../kept.json")["culprit"] == culprit
    assert answer(shop, "bisect", "../kept.json")["culprit"] == culprit


def test_bisect_finds_the_commit_that_hangs(shop):
    start = shop.git("rev-parse", "HEAD")
    shop.commit({"readme": "1"})
    culprit = shop.commit(code(more="def work(_) = sleep"))
    shop.commit({"readme": "2"})
    found = answer(shop, "bisect", "bench.rb", f"{start}..", "--timeout=2", "--fail-on=regressed", status=1)
    assert (found["outcome"], found["culprit"], found["ratio"]) == ("found", culprit, None)


def test_ends_that_return_different_values_are_searched_in_a_study(shop):
    start = shop.git("rev-parse", "HEAD")
    shop.commit(code(size=4))
    culprit = shop.commit(code(2000, size=4))
    shop.commit(code(2000, size=5))
    found = answer(shop, "bisect", "bench.rb", f"{start}..")
    assert (found["culprit"], found["skipped"]) == (culprit, [])


def test_a_history_outlives_the_cache_and_tries_a_skipped_revision_again(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("RUBYLAB_CACHE", str(tmp_path / "cache"))
    start, outage = shop.git("rev-parse", "HEAD"), Lab(tmp_path).write("outage", "")
    shop.commit({"readme": "1"})
    newest = shop.commit(code(2000, more=f"raise 'no network' if File.exist?({str(outage)!r})"))
    arguments = ["history", "bench.rb", f"{start}..", "--fail-on=regressed"]
    found = answer(shop, *arguments, status=3)
    assert [row["revision"] for row in found["skipped"]] == [newest] and found["notes"][0]["code"] == "latest_unusable"
    outage.unlink()
    found = answer(shop, *arguments, status=1)
    assert [row["revision"] for row in found["steps"]] == [newest] and not found["skipped"]
    shutil.rmtree(tmp_path / "cache")
    done = shop.command(*arguments, *BRIEF)
    assert done.returncode == 1 and "easuring" not in done.stderr


def test_a_search_that_lay_in_the_cache_is_moved_out_and_goes_on(shop, tmp_path, monkeypatch):
    shop.commit({"readme": "1"})
    monkeypatch.setenv("RUBYLAB_CACHE", str(tmp_path / "cache"))
    for folder in ("cache", "data"):
        monkeypatch.setenv("RUBYLAB_KEPT", str(tmp_path / folder))
        done = shop.command("history", "bench.rb", "HEAD^..", *BRIEF)
    assert "Going on from" in done.stderr and not any((tmp_path / "cache/searches").iterdir())


def test_bisect_goes_through_the_releases_of_a_gem(lab):
    cost = 'Gem::Version.new(JSON::VERSION) >= Gem::Version.new("2.12.2") ? 900 : 1800'
    setup = f"setup: %q(require 'json'; cost = {cost})"
    lab.study(
        f"s.benchmark 'y', {setup}, code: 'spend(cost + 900)'; s.benchmark 'x', {setup}, code: 'spend(cost)'",
        f'flags: "{FAKE_CLOCK_FLAG}"',
    )
    found = answer(lab, "bisect", "study.rb", "json@2.12.0..2.12.2")
    assert found["culprit"] == "2.12.2" and "--against json@2.12.1..2.12.2 --benchmark x" in found["command"]
    assert [(note["code"], note["fields"]["benchmarks"]) for note in found["notes"]] == [("others_differ", ["y"])]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("main", "is no range"),
        ("main...topic", "is no range"),
        ("nowhere..main", "no commit, branch or tag called nowhere"),
        ("main..main~1", "give the older commit first"),
        ("main..main", "the same commit"),
        ("topic..main", "start where they part"),
        ("json@2.7.2..2.7.99", "json has no release 2.7.99; it has 2.7.0"),
        ("json@2.8.0..2.7.2", "give the older release first"),
    ],
)
def test_a_bad_range_gets_one_clear_message(shop, given, words):
    shop.git("checkout", "-qb", "topic")
    shop.commit({"a": "1"})
    shop.git("checkout", "-q", "main")
    shop.commit({"b": "1"})
    with pytest.raises(rubylab.InputError, match=words):
        rubylab.bisect(shop.folder / "bench.rb", given, **({} if "@" in given else {"repo": shop.folder}))


def test_a_shallow_clone_says_how_to_get_its_history(shop):
    start = shop.git("rev-parse", "HEAD")
    shop.commit({"a": "1"})
    shop.git("clone", "-q", "--depth=1", shop.folder.as_uri(), "../shallow")
    done = Lab(shop.folder.parent / "shallow").command("history", "bench.rb", f"{start}..HEAD")
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "git fetch --unshallow" in done.stderr


def test_a_search_that_was_saved_in_format_1_still_opens(lab):
    saved = FIXTURES / "v1/searches/history.json"
    history = rubylab.history(saved)
    tidied = lab.write("tidied.json", json.dumps(json.loads(saved.read_text()), sort_keys=True, indent=2))
    assert rubylab.history(tidied).steps.equals(history.steps)
    assert history.steps["ratio"].tolist() == pytest.approx([2, 0.5]) and len(history.skipped) == 1


def test_a_leak_that_all_revisions_have_is_named_and_lets_no_gate_pass(shop):
    keeping = "KEPT = []; def work(_) = KEPT << 'x' * 5000"
    start = shop.commit(code(more=keeping))
    shop.commit(code(more=f"{keeping} # again"))
    search = ("bench.rb", f"{start}..main", "--metric=retained_bytes", "--fail-on=regressed")
    found = answer(shop, "history", *search, status=3)
    assert found["steps"] == [] and "latest_still_grows" in codes(found) and "gained 5.0" in " ".join(found["warnings"])


def test_a_saved_search_is_neither_read_for_another_metric_nor_replaced_by_another_range(shop):
    with pytest.raises(rubylab.InputError, match="followed time; for allocations"):
        rubylab.history(FIXTURES / "v1/searches/history.json", metric="allocations")
    start = shop.git("rev-parse", "HEAD")
    middle = shop.commit(code(more="# the same"))
    shop.commit(code(2000))
    kept = shop.folder.parent / "found.json"
    answer(shop, "bisect", "bench.rb", f"{start}..main", "-o", kept)
    before = kept.read_text()
    done = shop.command("bisect", "bench.rb", f"{start}..{middle}", "-o", kept)
    assert "another range" in done.stderr and kept.read_text() == before
