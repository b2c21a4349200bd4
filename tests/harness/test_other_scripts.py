"""Scripts for the standard library's Benchmark, benchmark-memory, benchmark-driver and ruby-bench, unchanged."""

import json
import subprocess
from pathlib import Path

import pytest

from projects import WORK, Project, gemspec
from support import BRIEFLY, FAKE_CLOCK_FLAG, RUBY, codes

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
    script = """require "benchmark"; include Benchmark
    module Store; @size = 100; class << self; attr_accessor :size; end; end
    bm(7, ">total:") do |x|
      first = x.report("fill") { spend_steps(Store.size = 5000) }
      x.report("apart") { spend_steps(70) }
      last = x.report("read") { spend_steps(Store.size) }
      [first + last]
    end"""
    found, seen = times(lab, script)
    assert found == {"fill": 5000, "apart": 70, "read": 5000} and "single_calls" not in seen
    assert recorded_options(lab)[0]["after"] == ["read"]


def times(lab, text, file="bm.rb", *flags):
    """In microseconds on the fake clock, by variant, with the notes' codes."""
    lab.write(file, text)
    rows = lab.measure(f"--env=RUBYOPT={FAKE_CLOCK_FLAG}", *flags, file=file, rounds=1)
    found = {row[side]: round(row[f"{side}_value"] * 1e6) for row in rows for side in ("baseline", "candidate")}
    return found, codes(rows[0])


@pytest.mark.parametrize(
    ("setup", "first", "second", "wanted"),
    [
        ("id = 0", "spend_steps(100 * (id += 1))", "spend_steps(100 * (id += 1))", [100, 200]),
        ("module Table; end", "Table.instance_eval { @all ||= spend_steps(9000) || 1 }", "spend_steps(50)", [9000, 50]),
        ("queue = Queue.new", "queue << spend_steps(30)", "queue.pop(true); spend_steps(40)", [30, 40]),
        ("", 'spend_steps(10); x.report("b") { spend_steps(20) }', "spend_steps(5)", [30, 20, 5]),
    ],
    ids=["a counter", "a memo", "a queue", "a report inside"],
)
def test_a_report_gets_the_time_that_its_own_tool_would_give_it(lab, setup, first, second, wanted):
    reports = f'x.report("a") {{ {first} }}; x.report("c") {{ {second} }}'
    found, seen = times(lab, f'require "benchmark"; {setup}\nBenchmark.bm {{ |x| {reports} }}')
    assert [found[name] for name in sorted(found)] == wanted and "single_calls" in seen


@pytest.mark.parametrize(("asking", "is_single"), [("", False), ("GC.start", True)])
def test_a_collection_that_falls_on_the_second_call_is_no_other_work_unless_the_code_asks(lab, asking, is_single):
    heap = f"""calls = collecting = 0
    GC.define_singleton_method(:total_time) {{ collecting }}
    Object.define_method(:use_heap) {{ ({asking}; spend(collecting = 9_000_000)) if (calls += 1) == 2 }}"""
    lab.write("heap.rb", heap)
    reports = 'x.report("a") { use_heap; spend_steps(100) }; x.report("b") { spend_steps(100) }'
    _, seen = times(lab, f'require "benchmark"; require "./heap"\nBenchmark.bm {{ |x| {reports} }}')
    assert ("single_calls" in seen) == is_single


def test_a_patch_that_one_report_applies_holds_for_the_next(lab):
    script = """require "benchmark"; def work = spend_steps(100)
    Benchmark.bm do |x|
      x.report("before") { work }
      x.report("patching") { Object.prepend(Module.new { def work = spend_steps(90) }) && spend_steps(1) }
      x.report("after") { work }
    end"""
    found, seen = times(lab, script)
    assert (found["before"], found["after"]) == (100, 90) and "after_earlier_reports" in seen


def test_the_reports_of_bmbm_all_find_what_its_rehearsal_left(lab):
    script = """require "benchmark"; list = [3, 2, 1]
    Benchmark.bmbm do |x|
      x.report("a") { spend_steps(100 * list.first) }
      x.report("sorting") { list.sort! && spend_steps(50) }
      x.report("b") { spend_steps(100 * list.first) }
    end"""
    assert times(lab, script)[0] == {"a": 100, "sorting": 50, "b": 100}


def test_a_cache_that_only_the_branch_has_is_not_timed_warm_nor_profiled(lab):
    script = 'require "benchmark"; require "my_gem"; Benchmark.bm { |x| x.report("a") { 3.times { work } } }'
    files = {"my_gem.gemspec": gemspec("my_gem"), "lib/my_gem.rb": "def work = spend_steps(900)", "bm.rb": script}
    project = Project(lab.folder, files)
    project.edit({"lib/my_gem.rb": "def work = @work ||= spend_steps(900) || 1"})
    flags = ["--against=main", FAKE[0], "--rounds=2", BRIEFLY, "--format=json"]
    answer = json.loads(project.command("why", "bm.rb", *flags, "-o", "result.json").stdout)
    assert answer["comparisons"][0]["ratio"] == pytest.approx(1 / 3) and "was not profiled" in json.dumps(answer)
    (profile,) = (record for record in json.loads(project.result.read_text())["records"] if record["type"] == "profile")
    assert "not_repeatable" in json.dumps(profile)
    refused = project.command("run", "bm.rb", *flags, "--metric=retained_bytes")
    assert refused.returncode == 2 and "takes many calls" in refused.stderr


def test_what_a_first_call_allocates_is_its_memory(lab):
    reports = 'x.report("lazy") { $table ||= "x" * 4000; nil }; x.report("none") { nil }'
    lab.write("memory.rb", f'require "benchmark/memory"; Benchmark.memory {{ |x| {reports} }}')
    (row,) = lab.measure(file="memory.rb", rounds=1)
    assert (row["baseline_value"], row["candidate_value"]) == (pytest.approx(4080, abs=50), 0)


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


def test_a_job_whose_passes_differ_runs_its_whole_loop_once(lab):
    jobs = """prelude: n = 0
loop_count: 4
benchmark:
  - { name: grows, script: spend_steps(10 * (n += 1)) }
  - { name: defines, loop_count: 1, script: "class Point < Struct.new(:x); end; spend_steps(70)" }
"""
    assert times(lab, jobs, "jobs.yml")[0] == {"grows": (10 + 20 + 30 + 40) / 4, "defines": 70}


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
    lab.write(name, '# Unlike Benchmark.bm, this is no benchmark.\nFile.write("ran", "Try Benchmark.bm"); sleep')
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
