"""Scripts for the standard library's Benchmark, benchmark-memory, benchmark-driver and ruby-bench, unchanged."""

import json
import subprocess
from pathlib import Path

import pytest

from projects import WORK, Project, gemspec
from support import BRIEFLY, FAKE_CLOCK_FLAG, MANY_CALLS, RUBY, codes

FAKE = [f"--variant={name}:flags={FAKE_CLOCK_FLAG}" for name in "ab"]


def objects(lab, file, *flags):
    """Those of one call, by benchmark and variant."""
    rows = lab.measure("--metric=allocations", *flags, file=file, rounds=1)
    return {
        (row["benchmark"], row[side]): round(row[f"{side}_value"]) for row in rows for side in ("baseline", "candidate")
    }


def recorded_options(lab):
    return [each["options"] for each in json.loads(lab.result.read_text())["study"]["benchmarks"]]


def test_a_report_runs_after_the_earlier_ones_only_if_it_needs_them(lab):
    lab.write(
        "bm.rb",
        """require "benchmark"; include Benchmark
        module Store; @size = 1; class << self; attr_accessor :size; end; end
        bm(7, ">total:") do |x|
          first = x.report("fill") { Store.size = 500; nil }
          x.report("apart") { 7.times { [] }; nil }
          last = x.report("read") { Store.size.times { [] }; nil }
          [first + last]
        end""",
    )
    assert objects(lab, "bm.rb") == {("bm", "fill"): 0, ("bm", "apart"): 7, ("bm", "read"): 500}
    assert recorded_options(lab)[0]["after"] == ["read"]


def test_every_call_of_a_report_is_a_first_one_and_sees_the_code_before_it(lab):
    lab.write(
        "bm.rb",
        """require "benchmark"; table = {}
        Benchmark.bm do |x|
          size = 3
          x.report("memo") { 40.times { |i| table[i] ||= [] }; nil }
          size = 9
          x.report("sized") { size.times { [] }; nil }
          size = 1000
        end""",
    )
    assert objects(lab, "bm.rb", MANY_CALLS) == {("bm", "memo"): 40, ("bm", "sized"): 9}


MIXED = """require "benchmark"; require "benchmark/ips"; require "benchmark/memory"
Benchmark.bmbm { |x| x.report("a") { spend(100_000) }.report("b") { spend(300_000) } }
Benchmark.memory(quiet: true) { |x| x.report("a") { "x" * 4000 }; x.compare!(memory: :allocated) }
Benchmark.ips { |x| x.report("c") { spend(50_000) } }
Benchmark.realtime { 1 }
"""


def test_a_script_that_mixes_tools_loses_no_block_and_judges_memory_by_its_bytes(lab):
    lab.write("mixed.rb", MIXED.replace('"x" * 4000', 'spend(50_000); "x" * 4000'))
    rows = lab.measure(*FAKE, file="mixed.rb", rounds=1)
    found = {row["benchmark"]: (row["metric"], row["baseline_value"]) for row in rows}
    assert found == {
        "a": ("time", pytest.approx(1e-4)),
        "b": ("time", pytest.approx(3e-4)),
        "memory: a": ("allocated_bytes", pytest.approx(4080, abs=50)),
        "c": ("time", pytest.approx(5e-5)),
    }
    assert "not_a_report" in codes(rows[0])


DRIVER = """prelude: |
  # frozen_string_literal: true
  size = 3
teardown: File.write("torn", "down")
loop_count: 10
benchmark:
  - name: literal
    script: '"frozen, and so no new object"'
  - name: own
    prelude: size += 2
    script: size.times { [] }
"""


def test_a_drivers_job_has_its_preludes_locals_and_magic_comment_and_can_be_repeated(lab):
    lab.write("jobs.yml", DRIVER)
    subprocess.run([Path(RUBY).with_name("benchmark-driver"), "jobs.yml"], cwd=lab.folder, check=True)
    assert objects(lab, "jobs.yml") == {("jobs", "literal"): 0, ("jobs", "own"): 5}
    lab.result.rename(lab.folder / "first.json")
    (lab.folder / "jobs.yml").unlink()
    (row,) = lab.measure("--yes", "--metric=allocations", file="first.json", rounds=1)
    assert row["candidate_value"] == 5 and "`teardown` had no effect" in row["warnings"][-1]


def test_a_job_that_changes_its_input_is_timed_for_its_whole_loop(lab):
    lab.write("jobs.yml", "prelude: list = []\nloop_count: 4\nbenchmark: spend_steps(10 * (list << 1).size)\n")
    (row,) = lab.measure(*FAKE, MANY_CALLS, file="jobs.yml", rounds=1)
    assert row["baseline_value"] == pytest.approx((10 + 20 + 30 + 40) * 1e-6) and "whole_loop" in codes(row)


def test_contexts_are_the_variants_unless_sides_are(lab):
    jobs = """contexts:
  - gems: { json: 2.7.2 }
    prelude: def work(size) = Array.new(JSON::VERSION.count("2")) { [] }
  - name: master
    prelude: $LOAD_PATH.unshift(File.expand_path("lib")); require "my_gem"
benchmark:
  work: work(4)
"""
    files = {"my_gem.gemspec": gemspec("my_gem"), "lib/my_gem.rb": WORK, "benchmark/work.yaml": jobs}
    project = Project(lab.folder, files)
    project.edit({"lib/my_gem.rb": WORK.replace("new(size)", "new(2 * size)")})
    assert objects(project, "benchmark/work.yaml") == {("work", "json 2.7.2"): 4, ("work", "master"): 9}
    flags = ["--against=main", "--metric=allocations"]
    (row,) = project.measure(*flags, file="benchmark/work.yaml", rounds=1)
    assert (row["baseline_value"], row["candidate_value"]) == (5, 9) and "context json 2.7.2" in row["warnings"][-1]


def test_a_drivers_script_leads_each_revision_to_its_own_code_in_why_and_bisect(lab):
    script = """require "benchmark_driver"
    Benchmark.driver do |x|
      x.prelude "require '#{__dir__}/lib/my_gem'"
      x.report "work", %{ work(4) }
    end"""
    project = Project(lab.folder, {"my_gem.gemspec": gemspec("my_gem"), "lib/my_gem.rb": WORK, "speed.rb": script})
    first = project.git("rev-parse", "HEAD")
    culprit = project.commit({"lib/my_gem.rb": WORK.replace("new(size)", "new(9 * size)")})
    project.commit({"README": "later"})
    flags = [BRIEFLY, "--rounds=2", "--metric=allocations", "--format=json"]
    assert json.loads(project.command("bisect", "speed.rb", f"{first}..main", *flags).stdout)["culprit"] == culprit
    explained = project.command("why", "speed.rb", f"--against={first}", "--seconds=0.05", *flags[:3])
    assert "lib/my_gem.rb:1" in explained.stdout, explained.stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("benchmark: [", "is not valid YAML"),
        ("type: command_stdout\nbenchmark: a", "`type: command_stdout`"),
        ("benchmark: a\nloop_count: many", "`loop_count:` of the file must be of class Integer"),
        ("benchmark: a\npreludes: b", "`preludes:`"),
        ("benchmark:\n  a:\n", 'the job "a" has no script'),
        ("benchmark:\n", "has no job"),
    ],
)
def test_a_fault_in_a_drivers_file_is_named(lab, text, words):
    lab.write("jobs.yml", text)
    done = lab.command("run", "jobs.yml")
    assert done.returncode == 2 and words in done.stderr


def test_a_benchmark_of_ruby_bench_gets_its_bundle_and_helpers_but_not_its_harness(lab):
    files = {
        "harness/harness.rb": "def run_benchmark(_) = loop { yield }\ndef use_gemfile(**) = raise\ndef size = 6\n",
        "benchmarks/emulator/Gemfile": 'gem "chip", path: "chip"',
        "benchmarks/emulator/chip/chip.gemspec": gemspec("chip"),
        "benchmarks/emulator/chip/lib/chip.rb": WORK,
        "benchmarks/emulator/benchmark.rb": """require "harness"
            Dir.chdir(__dir__); use_gemfile; require "chip"; frames = []
            run_benchmark(10, ractor_args: []) { |_ractors| frames << 1; work(size) }""",
    }
    for name, text in files.items():
        lab.write(name, text)
    found = objects(lab, "benchmarks/emulator/benchmark.rb", "--variant=a", "--variant=b:flags=--yjit")
    assert found == {("emulator", "a"): 7, ("emulator", "b"): 7} and not list(lab.folder.rglob("Gemfile.lock"))
    assert not [problem for problem in lab.records("problem") if problem["code"] == "fresh_input"]


@pytest.mark.parametrize("name", ["deploy.rb", "config.yml"])
def test_any_other_file_is_refused_without_being_run(lab, name):
    lab.write(name, '# Unlike Benchmark.bm, this is no benchmark.\nFile.write("ran", ""); Benchmark.measure { sleep }')
    done = lab.command("run", name)
    assert done.returncode == 2 and "ruby-bench" in done.stderr and not (lab.folder / "ran").exists()


@pytest.mark.parametrize(
    "helper",
    [
        'def both(*codes) = Rubylab.study("s") { |s| s.benchmark "x", code: %w[a b].zip(codes).to_h, strict: false }',
        'require "benchmark"; def both(*codes) = Benchmark.bm { |x| codes.each { |c| x.report(c) { eval(c) } } }',
    ],
)
def test_a_helper_may_be_what_names_the_tool(lab, helper):
    lab.write("helper.rb", helper)
    lab.write("speed.rb", 'require_relative "helper"\nboth("[]", "[[]]")')
    assert len(lab.measure(file="speed.rb", rounds=1)) == 1
