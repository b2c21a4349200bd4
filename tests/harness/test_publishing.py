"""A result or a report gets published, so it holds nothing of the user's but the code that was measured."""

import json
import resource
import signal
import socket
import subprocess

import pytest

import rubylab
from projects import WORK, Project, as_study, gemspec, sizes
from support import BRIEFLY, FIXTURES, RUBY, RUBYLAB, Lab, codes, frame_of

pytestmark = pytest.mark.without_rubygems
TWO = 's.variant "a"; s.variant "b", env: { "B" => "1" }\n'
QUICK = ["study.rb", "-o", "result.json", "--rounds=2", BRIEFLY]


def test_the_users_data_is_on_their_screen_and_nowhere_else(lab):
    # Its commands start no Ruby, and so can take no flags.
    lab.options = ""
    lab.write("people.txt", "ann@private.example")
    lab.study(
        TWO
        + """read = "email = File.read('people.txt')"
      s.benchmark "value", setup: read, code: { a: "email", b: "email.upcase" }
      s.benchmark "input", setup: read + "; email += ENV['B'].to_s", code: "1"
      s.benchmark "error", setup: read, code: "{}.fetch(email)"
      s.benchmark "own error", setup: read, code: "raise 'no account for ' + email"
      s.benchmark "plain error", code: "raise 'not today'"
      s.command "log", "cat people.txt; exit 1"
      s.command "output", "cat people.txt; echo $B" """
    )
    done = lab.command("run", *QUICK, "--format=markdown")
    lab.command("report", "result.json", "-o", "report.html")
    published = done.stdout + lab.result.read_text() + (lab.folder / "report.html").read_text()
    assert "private.example" not in published.lower() and "KeyError" in published and "not today" in done.stdout
    shown = [part for part in done.stderr.split("\nOn ")[1:] if "ann@private.example" in part]
    assert {part.partition(",")[0] for part in shown} == {"value", "input", "error", "own error", "log", "output"}


def test_a_machine_has_an_id_that_lasts_and_is_not_its_name(lab):
    lab.study(TWO + 's.benchmark "x", code: "1"')
    hosts = [lab.measure(rounds=1) and lab.records("start")[0]["machine"]["host"] for _ in range(2)]
    assert hosts[0] == hosts[1] != socket.gethostname() and hosts[0].startswith("machine-")


def test_a_report_of_a_format_1_result_has_neither_its_host_nor_its_excerpts(lab):
    result = json.loads((FIXTURES / "v1/script.json").read_text())
    result["records"][0]["machine"]["host"] = "anns-laptop"
    fields = {"reference": "a", "expected": "ann@private", "actual": "ANN", "offset": None}
    message = 'variant "b" returns another value than "a":\n  a  ann@private\n  b  ANN'
    where = {"benchmark": result["study"]["benchmarks"][0]["name"], "variant": None, "invalid": False}
    result["records"].insert(
        1, {"type": "problem", "code": "different_value", "fields": fields, "message": message} | where
    )
    frame = rubylab.load(lab.write("old.json", json.dumps(result)))
    page = rubylab.write_report(frame, lab.folder / "report.md").read_text()
    assert "another value" in page and "ann@" not in page and "anns-laptop" not in page
    assert set(frame["host"]) == {"anns-laptop"}


def test_a_result_holds_only_the_changes_that_were_measured_and_can_be_repeated_from_those(tmp_path):
    files = {"lib/tiny.rb": f"{WORK}SIZE = 2", "lib/unused.rb": "", "lib/gone.rb": "'in a deleted file'"}
    study = as_study('require "tiny"', "work(SIZE)")
    tiny = Project(tmp_path / "tiny", files | {"tiny.gemspec": gemspec("tiny"), "study.rb": study})
    tiny.edit({"lib/tiny.rb": f"{WORK}require 'size'", "lib/size.rb": "SIZE = 7", "lib/gone.rb": None})
    tiny.edit({"lib/unused.rb": "'in a tracked file'", "scratch.rb": "'in a new file'"})
    assert sizes(tiny, "--against=main") == [2, 7]
    kept = Lab(tmp_path).write("kept.json", tiny.result.read_text())
    assert "SIZE = 7" in kept.read_text() and "'in a " not in kept.read_text() and "scratch" not in kept.read_text()
    tiny.git("reset", "-q", "--hard")
    tiny.git("clean", "-qfd")
    assert sizes(tiny, "--yes", file=kept) == [2, 7]


def test_changed_data_is_not_published_and_so_cannot_be_repeated(tmp_path):
    study = as_study('require "tiny"', "work(SIZE)")
    library = f"{WORK}SIZE = File.read('people.txt').size"
    files = {"lib/tiny.rb": library, "people.txt": "bo", "tiny.gemspec": gemspec("tiny"), "study.rb": study}
    tiny = Project(tmp_path / "tiny", files)
    tiny.edit({"people.txt": "ann@private"})
    assert sizes(tiny, "--against=main") == [2, 11] and "ann@" not in tiny.result.read_text()
    tiny.edit({"people.txt": "cy"})
    assert (
        "cannot measure the same code again" in tiny.command("run", "result.json", "--yes", "-o", "again.json").stderr
    )


def test_redaction_leaves_ordinary_labels_alone_and_merges_none(lab):
    ordinary = [
        "GET /sort?key=name",
        "GET /sort?key=date",
        "Bearer prefix",
        "/login?token=expired",
        "/new?password=short",
    ]
    secret = ["/feed?token=a1b2c3d4e5f6", "/feed?token=f6e5d4c3b2a1"]
    lab.study(TWO + "\n".join(f's.benchmark {label!r}, code: "1"' for label in ordinary + secret))
    hidden = ["/feed?token={{redacted}}", "/feed?token={{redacted}} (2)"]
    assert [row["benchmark"] for row in lab.measure(rounds=1)] == ordinary + hidden
    table = lab.command("compare", "result.json").stdout
    assert all(label in table for label in ordinary + hidden) and "a1b2c3" not in lab.result.read_text()


def test_a_search_and_its_report_do_not_name_the_home_folder(tmp_path):
    home = Lab(tmp_path / "users" / "alice")
    shop = Project(home.folder / "shop", {"shop.gemspec": gemspec("shop"), "lib/shop.rb": WORK})
    shop.commit({"bench.rb": 'Rubylab.study("t") { |s| s.benchmark "x", setup: "require %q(shop)", code: "1" }'})
    flags = [f"--variant=mine:flags=-I{home.folder}/lib", "--rounds=2", BRIEFLY, "--max-time=1e-9"]
    env = {"HOME": str(home.folder)}
    shop.command("bisect", shop.folder / "bench.rb", "HEAD^..", *flags, "-o", "../bisect.html", env=env)
    for number in range(1, 8):
        home.write(f"nights/2026-01-0{number}.csv", f"variant,value (s)\nmain,{'1' * (number < 7)}\n")
    for name in ("nights.html", "nights.json"):
        shop.command("history", home.folder / "nights", "-o", f"../{name}", env=env)
    published = [path.read_text() for path in home.folder.glob("*.*") if path.is_file()]
    assert len(published) == 4 and not any("alice" in text for text in published)
    assert sum("~/" in text for text in published) == 4


@pytest.mark.parametrize("name", ["NOTES.md", "index.html"])
def test_a_report_replaces_only_its_own_earlier_self(lab, name):
    def report(source, *flags):
        done = lab.command("report", FIXTURES / f"v1/{source}.json", "-o", name, *flags)
        return done.returncode == 2 and done.stderr

    page = lab.write(name, "my notes")
    assert "rubylab did not write it" in report("command") and page.read_text() == "my notes"
    assert not report("command", "--overwrite") and not report("command")
    assert "another comparison" in report("server")
    page.write_text(f"My own remark.\n{page.read_text()}")
    assert "has been edited" in report("command")


def test_nor_does_any_other_output_replace_a_file_of_the_users(lab):
    frame = frame_of(a=[1, 2, 3], b=[4, 5, 6])
    own = [lab.write(name, "mine") for name in ("r-1-forest.png", "n-runs.json", "h.md")]
    for name in ("r.md", "n.ipynb"):
        with pytest.raises(rubylab.InputError, match="exists"):
            rubylab.write_report(frame, lab.folder / name)
    assert lab.command("history", FIXTURES / "v1/searches/history.json", "-o", "h.md").returncode == 2
    assert [path.read_text() for path in own] == ["mine"] * 3


def test_each_comparison_of_blocks_gets_a_report_of_its_own(lab):
    lab.write("mine.png", "mine")
    lab.write(
        "two.rb",
        """require "rubylab"
        first = Rubylab.compare(a: -> { [] }, b: -> { [].dup }, rounds: 2, budget: 0.01)
        second = Rubylab.compare(a: -> { {} }, b: -> { {}.dup }, rounds: 2, budget: 0.01)
        puts [first, second, first].map { _1.report.inspect }
        2.times { first.plot.save("ours.png") }
        first.plot.save("mine.png")""",
    )
    done = subprocess.run([RUBY, "two.rb"], cwd=lab.folder, text=True, capture_output=True, check=False)
    assert done.stdout.split()[1::2] == ["blocks.html", "blocks-2.html", "blocks.html"], done.stderr
    assert "mine.png exists, and rubylab did not draw it" in done.stderr


def test_a_run_that_starts_on_a_full_disk_can_be_resumed(lab):
    lab.study(TWO + f's.benchmark "x", code: "{"1;" * 600}1"')

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    options = {"cwd": lab.folder, "capture_output": True, "text": True, "preexec_fn": limit_file_size}
    done = subprocess.run([RUBYLAB, "run", *QUICK], check=False, **options)
    assert done.returncode == 2 and "cannot write result.json" in done.stderr and not lab.result.exists()
    done = lab.command("run", *QUICK, "--resume", "--format=json")
    assert done.returncode == 0 and "unfinished_run" not in codes(json.loads(done.stdout))
