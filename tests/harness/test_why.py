"""`rubylab why` on real processes. What rests on times is in `make bench` and tests/analysis/test_findings.py."""

import importlib
import json
import subprocess

import pytest

import rubylab
from projects import passing_on, quick_boot
from support import BRIEFLY, FAKE_CLOCK, MANY_CALLS, NO_GEMS, ROOT, RUBY, Lab, case_of, codes

pytestmark = pytest.mark.without_rubygems
BRIEF = ["--rounds=2", BRIEFLY, "--seconds=0.1", "--format=json"]


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "src")
    return importlib.import_module("bench.why")


def why(lab, *flags, file="study.rb", status=0):
    done = lab.command("why", file, "-o", "result.json", *BRIEF, *flags)
    assert done.returncode == status, done.stderr
    return done.stdout


def without_perf(study):
    """As on a machine that lacks it, since it takes most of an explanation's time."""
    absent = "def (Rubylab::Profiling::Perf).record(*) = raise(Rubylab::Error, 'perf is not installed')"
    study.write_text(f"{absent}\n{study.read_text()}")


def total(answer, table, column, variant):
    return sum(row[column] for row in answer[table] if row["variant"] == variant)


def finding(answer, code):
    (found,) = (each["sentence"] for each in answer["coded_findings"] if each["code"] == code)
    return found


def test_bytes_and_lines_are_memory_profilers_and_the_result_can_be_read_again(lab, bench):
    bench.planted.write(bench.planted.CAUSES["a quadratic copy"], lab.folder)
    printed = why(lab)
    theirs = bench.bytes_by_line(lab.folder, "add")
    assert bench.own_bytes_by_line(printed, "b") == theirs and theirs["impl.rb:6"] > 4e6
    assert "Strings at impl.rb:6 (`out += word`)" in finding(json.loads(printed), "allocations")
    assert "String#+" in {row["function"] for row in json.loads(printed)["methods"]}

    (row,) = json.loads(lab.command("compare", "result.json", "--metric=allocated_bytes", "--format=json").stdout)[
        "comparisons"
    ]
    assert row["candidate_value"] == sum(theirs.values()) and row["verdict"] == "regressed"
    assert lab.command("why", "result.json", "--format=json").stdout == printed
    assert rubylab.why(lab.result).findings == json.loads(printed)["findings"]

    lab.write("printed.json", printed)
    for source, report in [("result.json", "r.html"), ("result.json", "r.ipynb"), ("printed.json", "r.md")]:
        done = lab.command("report", source, "-o", report)
        assert done.returncode == 0 and "Strings at impl.rb:6" in (lab.folder / report).read_text(), done.stderr


def test_an_n_plus_one_is_counted_by_its_line_without_its_values(lab, bench):
    study = bench.planted.write(bench.planted.CAUSES["an N+1 query"], lab.folder)
    study.write_text(study.read_text().replace('setup: "', f"setup: \"require '{ROOT}/src/workloads/forum/boot'; "))
    without_perf(study)
    answer = json.loads(why(lab, "--rounds=1", *passing_on(quick_boot())))
    assert [total(answer, "queries", "queries", variant) for variant in "ab"] == [2, 26]
    assert "runs 25 times, as in an N+1, at impl.rb:9" in finding(answer, "queries")
    assert any("IN (?, ...)" in row["sql"] for row in answer["queries"])


def test_side_exits_are_counted_per_call_with_their_place_and_reason(lab, bench):
    without_perf(bench.planted.write(bench.planted.CAUSES["a YJIT exit"], lab.folder))
    answer = json.loads(why(lab))
    quick, slow = answer["yjit"]
    assert (quick["side_exits"], slow["side_exits"], slow["reasons"]) == (0, 200, {"opt_plus_overflow": 200})
    (site,) = (row for row in answer["side_exits"] if row["variant"] == "b")
    assert (site["file"], site["line"], site["instruction"], site["exits"]) == ("impl.rb", 2, "opt_plus", 200)


def test_before_each_is_in_no_count_and_no_profile_and_a_leak_is_named(lab):
    lab.study("""s.benchmark "x", code: { a: "work", b: "$kept << PAD * 4000; work" }, before_each: "refill",
      setup: <<~RUBY
        $kept = []
        PAD = "x"
        def refill = Array.new(3000) { +"refilled" }
        def work = (1..3000).each { }.then { nil }
      RUBY""")
    answer = json.loads(why(lab))
    assert [(row["variant"], row["class"], row["objects"]) for row in answer["allocations"]] == [("b", "String", 1)]
    assert [(row["variant"], row["objects"]) for row in answer["retained"] if row["objects"]] == [("b", 1)]
    assert "which `$kept` holds" in finding(answer, "retained")
    (profile,) = lab.records("profile")
    names = {frame["name"] for frame in profile["document"]["shared"]["frames"]}
    assert "Object#work" in names and not {"Object#refill", "rb_ary_initialize"} & names


def test_a_study_that_is_run_from_elsewhere_leaves_its_folder_out_of_the_result(lab):
    lab.write("lib/impl.rb", "def make = Object.new\n")
    lab.study('''s.benchmark "x", code: { a: "1", b: "make; 1" }, setup: "require_relative 'lib/impl'"''')
    elsewhere = Lab(lab.folder / "notebooks")
    elsewhere.folder.mkdir()
    answer = json.loads(why(elsewhere, "--rounds=1", file="../study.rb"))
    assert [row["file"] for row in answer["allocations"]] == ["lib/impl.rb"]
    assert str(lab.folder) not in json.dumps(elsewhere.records("profile"))


def test_identical_code_has_no_finding_and_a_command_is_said_to_be_out_of_reach(lab):
    lab.study(
        """s.variant "a"; s.variant "b"
      s.benchmark "x", code: "spend(100_000); Array.new(9) { [] }" """,
        FAKE_CLOCK,
    )
    assert json.loads(why(lab))["findings"] == []
    assert "Nothing stands out" in lab.command("why", "result.json").stdout

    lab.study('s.variant "a"; s.variant "b"; s.command "ruby -e 1"')
    answer = json.loads(why(lab, "--overwrite"))
    assert answer["comparisons"] and "no command or server" in answer["missing"][0]
    assert {case_of(note) for note in lab.records("profile")[0]["document"]["rubylab"]["coded_notes"]} == {
        "out_of_reach"
    }


def test_a_part_that_fails_costs_only_itself(lab):
    study = lab.study("""s.benchmark "x", code: { a: "GC.start; [[]]; nil", b: "fail_when_counted; nil" },
      setup: "def fail_when_counted = $LOADED_FEATURES.grep(/stackprof/).any? && raise" """)
    without_perf(study)
    assert json.loads(why(lab))["heap"][0]["variant"] == "a"
    found = lab.records("profile")[0]["document"]["rubylab"]["coded_notes"]
    assert {"part_failed", "allocations_missed"} <= {case_of(note) for note in found}


def test_bytes_are_left_out_where_the_counted_calls_are_not_typical(lab):
    lab.study(
        """s.benchmark "x", setup: "n = 0",
      code: { always: "spend(10_000); 'x' * 1000; nil",
              seldom: "spend(10_000); 'x' * 99_000 if (n += 1) % 199 == 0; nil" }
    """,
        FAKE_CLOCK,
    )
    lab.measure(MANY_CALLS)
    counted = rubylab.load(lab.result).query("metric == 'allocated_bytes'")
    assert set(counted["variant"]) == {"always"} and 1000 < counted["value"].min() < 1200


def test_a_result_in_ruby_explains_its_blocks_but_not_changed_code_or_a_strangers_file(lab):
    lab.write("gem/lib/own.rb", "# first")
    lab.write(
        "gem/own.gemspec", 'Gem::Specification.new { |s| s.name = "own"; s.version = "1"; s.summary = s.author = "x" }'
    )
    script = lab.write(
        "script.rb",
        """require "rubylab"
      words = %w[a b c] * 200
      result = Rubylab.compare(join: -> { words.join }, add: -> { words.reduce { |all, word| all + word } },
                               rounds: 2, budget: 0.01)
      largest = result.why(seconds: 0.1).allocations.max_by { _1[:bytes] }
      puts largest.values_at(:variant, :file, :line, :class).join(" ")
      puts result.why.to_html.include?("rubylab-flame"), result.why.result.profile.inspect
      study = Rubylab.study("x", path: "gem") { |s| s.benchmark "x", code: { a: "require 'own'" } }
      earlier = study.run(progress: nil, rounds: 1, budget: 0.01)
      File.write("gem/lib/own.rb", "# second")
      [earlier, Rubylab::Result.new(result.path)].each { |each| each.why rescue puts $!.message }
      result.why(seconds: 0) rescue puts $!.message
    """,
    )
    lines = subprocess.check_output([RUBY, script], cwd=lab.folder, text=True).splitlines()
    assert lines[:3] == ["add script.rb 3 String", "true", "Profile of blocks"]
    assert "code has changed" in lines[3] and "came from a file" in lines[4] and "above zero" in lines[5]


def test_a_method_of_a_cell_has_its_source_and_an_earlier_result_is_explained_as_it_was(lab):
    script = lab.write(
        "script.rb",
        """require "rubylab"
      def cell(code) = TOPLEVEL_BINDING.eval(code, "(irb)")
      cell "def build\\n  Array.new(300) { 'first' * 300 }\\n  nil\\nend"
      study = cell 'Rubylab.study("x") { |s| s.benchmark "x", code: { a: -> { [1].first; nil }, b: -> { build } } }'
      earlier = study.run(progress: nil, rounds: 2, budget: 0.01)
      cell "def build\\n  Array.new(300) { 'second' * 300 }\\n  raise 'oops'\\nend"
      puts study.run(progress: nil, rounds: 1, budget: 0.01).comparisons.first[:warnings]
      why = earlier.why(seconds: 0.3)
      puts why.allocations.max_by { _1[:bytes] }[:text], why.result.profile.heat_map(:ruby).to_html

      File.write("helper.rb", "def help = [1]")
      study = Rubylab.study("x") { |s| s.benchmark "x", setup: "require './helper'", code: { a: "help" } }
      earlier = study.run(progress: nil, rounds: 1, budget: 0.01)
      File.write("helper.rb", "def help = [2]")
      earlier.why rescue puts $!.message
    """,
    )
    output = subprocess.check_output([RUBY, script], cwd=lab.folder, text=True)
    assert "at (method `build`):3: raise 'oops'" in output and "\nArray.new(300) { 'first' * 300 }\n" in output
    assert "2    Array.new(300) { &#x27;first&#x27; * 300 }" in output and output.count("2    Array.new") == 1
    assert output.endswith("helper.rb has changed since this result; run the study again\n")


COUNTED = """s.benchmark "x", code: { a: "200.times { part }; nil", b: "201.times { part }; nil" }, setup: <<~RUBY
  def part = 50.times { |n| n * 3 }
  File.write("seen", ["".hash, Random.urandom(8).unpack1("Q")].join(" ") + " ", mode: "a") if ENV["LD_PRELOAD"]
RUBY"""


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    """A run of two rounds, one process at a time. Each process takes valgrind over a second."""
    lab = Lab(tmp_path_factory.mktemp("counted"), NO_GEMS)
    lab.study(COUNTED)
    (row,) = lab.measure("--metric=instructions", "--cores=1", "--fail-on=regressed", status=1)
    return lab, row


def test_the_variants_of_a_counted_round_share_a_hash_seed_and_no_other_randomness(counted):
    lab, _ = counted
    seen = (lab.folder / "seen").read_text().split()
    hashes, others = seen[::2], seen[1::2]
    assert hashes[0] == hashes[1] != hashes[2] == hashes[3] and len(set(others)) == 4


def test_half_a_percent_of_work_fails_a_gate_on_instructions(counted):
    lab, row = counted
    assert row["ratio"] == pytest.approx(1.005, abs=2e-4) and row["verdict"] == "regressed" and row["n"] == 2
    frame = rubylab.load(lab.result)
    assert rubylab.compare(frame, margin=0.02)["verdict"].item() == "equivalent"


def test_counts_leave_out_before_each_and_name_the_function(lab):
    lab.study("""s.benchmark "x", setup: "text = 'a' * 4000", before_each: "Array.new(500) { [] }",
      code: { a: "sleep 0.001; text.size; nil", b: "sleep 0.001; text.sum; nil" }""")
    answer = json.loads(why(lab, "--metric=instructions"))
    (row,) = answer["comparisons"]
    # A sum takes a few instructions for each byte, and the `before_each` hundreds for each Array.
    assert row["baseline_value"] < 10_000 and 4000 < row["candidate_value"] - row["baseline_value"] < 60_000
    assert "in rb_str_sum" in answer["findings"][0] and "uncounted_time" in codes(row)


def test_a_large_copy_is_not_counted_by_the_byte(lab):
    lab.study("""s.variant "a"
      s.benchmark "x", setup: "text = 'a' * 65_536; out = text.b", code: "out.bytesplice(1, 65_535, text, 1, 65_535)"
    """)
    lab.command("run", "study.rb", "--metric=instructions", "--rounds=1", "-o", "result.json")
    (count,) = lab.records("round")[0]["processes"][0]["metrics"]
    assert 1000 < count["value"] < 65_536 / 3


def test_what_cannot_be_counted_is_refused_with_its_remedy(lab):
    lab.study('s.variant "a"; s.benchmark "x", code: "Process.getsid; nil"')
    assert lab.command("run", "study.rb", "--metric=instructions", "--rounds=1", "-o", "result.json").returncode == 3
    assert lab.records("problem")[-1]["code"] == "count_disturbed"
    assert "a run of their own" in lab.command("run", "study.rb", "--metric=time,instructions").stderr

    without = "def (Rubylab::Toolchain::Shell).which(name) = nil\n"
    done = lab.command("run", lab.write("study.rb", without + lab.study(COUNTED).read_text()), "--metric=instructions")
    assert done.returncode == 2 and "install -c conda-forge valgrind" in done.stderr.splitlines()[-1]
