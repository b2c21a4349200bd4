"""Work that is not what it seems is named before the verdict, and honest work is not."""

import json

import pytest

import rubylab
from rubylab.lab import sentences
from rubylab.notes.cautions import HEADLINES
from support import FAKE_CLOCK, codes, notes

TWO = 's.variant "a"; s.variant "b", env: { "B" => "1" }\n'
CHANGES = {"input_grows", "input_used_up", "input_changed", "value_changes"}
# Each has its setup, its code, and the note that it earns.
DISHONEST = {
    "sorts": ("list = (1..500).to_a.shuffle", "list.sort!; 1", "input_changed"),
    "sorts a part": ("data = { rows: (1..500).to_a.shuffle }", "data[:rows].sort!; 1", "input_changed"),
    "substitutes": ("TEXT = +'a-b ' * 50", "TEXT.tr!('-', '_'); 1", "input_changed"),
    "reads to the end": ("require 'stringio'; io = StringIO.new('x' * 99)", "io.read; 1", "input_changed"),
    "shifts": ("queue = (1..2000).to_a", "queue.shift; 1", "input_used_up"),
    "appends": ("log = []", "log << 1; 1", "input_grows"),
    "appends to a global": ("$out = +''", "$out << 'line'; 1", "input_grows"),
    "fills an object": (
        "class Bag; def add = (@items ||= []) << 1; end; bag = Bag.new",
        "bag.add; 1",
        "input_grows",
    ),
    "counts": ("n = 0", "n += 1", "value_changes"),
}
HONEST = {
    "overwrites a cache": ("cache = (0...64).to_h { [_1, _1.to_s] }; n = 0", "cache[(n += 1) % 64] = +'new'; 1"),
    "overwrites all of it": ("cache = (0...8).map(&:to_s)", "8.times { cache[_1] = +'new' }; 1"),
    "fills a bounded cache": ("cache = {}; n = 0", "cache[(n += 1) % 4] = n; 1"),
    "reuses a buffer": ("buffer = +''", "buffer.clear << 'text'; 1"),
    "memoises": ("class Sum; def total = @total ||= 3; end; sum = Sum.new", "sum.total"),
    "sorts a copy": ("list = (1..500).to_a.shuffle", "list.dup.sort!"),
    "pushes and pops": ("stack = [1, 2]", "stack.push(3).pop"),
}


def benchmarks(cases):
    lines = [f"s.benchmark {name!r}, setup: %q({case[0]}), code: %q({case[1]})" for name, case in cases.items()]
    return TWO + "\n".join(lines)


def script(lab, body, *flags, **options):
    lab.write("script.rb", f'require "benchmark/ips"\n{body}')
    return lab.measure(*flags, file="script.rb", **options)


def test_code_that_changes_its_input_or_its_value_is_named(lab):
    lab.study(benchmarks(DISHONEST))
    found = {row["benchmark"]: codes(row) & CHANGES for row in lab.measure()}
    assert found == {name: {case[2]} for name, case in DISHONEST.items()}


def test_code_whose_work_stays_the_same_is_not(lab):
    lab.study(benchmarks(HONEST))
    assert {row["benchmark"]: codes(row) & CHANGES for row in lab.measure()} == {name: set() for name in HONEST}


def test_a_caution_stands_before_the_verdict_in_every_form(lab):
    lab.study(benchmarks({"sorts": DISHONEST["sorts"]}))
    lab.measure()
    headline = f"Take care: on sorts, {HEADLINES['input_changed']}."
    assert headline in json.loads(lab.command("compare", lab.result, "--format=json").stdout)["cautions"]
    assert sentences(rubylab.compare(rubylab.load(lab.result))).paragraphs[0] == headline
    lab.command("report", lab.result, "-o", "report.md")
    outputs = [lab.command("compare", lab.result, f"--format={form}").stdout for form in ("table", "markdown", "html")]
    for text in [*outputs, (lab.folder / "report.md").read_text()]:
        assert text.index("the code changes its input") < text.index("verdict")


def test_before_each_gives_every_call_a_fresh_input_and_is_neither_timed_nor_counted(lab):
    lab.study(
        TWO
        + """s.benchmark "x", setup: "source = [3, 1, 2]", before_each: "spend 90_000; list = source.dup",
      code: { a: "spend 1000; list.first", b: "spend(list.first == 3 ? 3000 : 1); list.sort!.last" }""",
        FAKE_CLOCK,
    )
    time, allocations = lab.measure("--metric=time,allocations")
    assert (time["baseline_value"], time["ratio"]) == (pytest.approx(1e-6), pytest.approx(3))
    assert allocations["baseline_value"] == 0 and not codes(time) & {*CHANGES, "cpu_time_differs"}


def test_an_error_in_before_each_names_its_line(lab):
    lab.study(TWO + 's.benchmark "x", code: "1", before_each: "Integer(%(zz))"')
    done = lab.command("run", "study.rb")
    assert done.returncode != 0 and "study.rb:3" in done.stderr + done.stdout


def test_a_scripts_reports_are_watched_too(lab):
    rows = script(
        lab,
        """words = %w[b a c]; seen = [0]
        Benchmark.ips { |x| x.report("copy") { words.sort }; x.report("in place") { words.sort! } }
        Benchmark.ips { |x| x.report("copy") { seen.dup.size }; x.report("in place") { seen.push(1); 1 } }""",
    )
    assert [codes(row) & CHANGES for row in rows] == [{"input_changed"}, {"input_grows"}]


@pytest.mark.parametrize(("setup_ns", "named"), [(400_000, False), (200_000_000, True)])
def test_setup_inside_a_counted_block_is_spread_thin_or_named(lab, setup_ns, named):
    variants = [f"--variant={name}:flags={FAKE_CLOCK.split('"')[1]}" for name in "ab"]
    body = f'Benchmark.ips {{ |x| x.report("x") {{ |n| spend {setup_ns}; spend 500 * n }} }}'
    (row,) = script(lab, body, *variants)
    assert ("setup_in_block" in codes(row)) == named
    assert named or row["baseline_value"] == pytest.approx(500e-9, rel=0.02)


def test_values_are_compared_whole_or_the_verdict_says_that_they_were_not(lab):
    lab.study(
        TWO
        + """
      s.benchmark "late", setup: "row = [1]", code: { a: "[row] * 250_000", b: "[row] * 249_999 << [2]" }
      s.benchmark "deep", setup: "chain = ->(n) { n.times.inject(nil) { |rest, _| [rest] } }",
                          code: { a: "chain.(5000)", b: "chain.(4999)" }
      s.benchmark "lazy", code: { a: "(1..).lazy", b: "(2..).lazy" }
      s.benchmark "huge", setup: "part = 'x' * 5_000_000", code: "[part] * 20" """
    )
    late, deep, lazy, huge = lab.measure(status=3)
    assert "different_value" in codes(late) & codes(deep)
    assert "value_not_comparable" in codes(lazy) and "Enumerator::Lazy" in notes(lazy)
    assert "value_too_large" in codes(huge) and huge["verdict"] != "invalid"


def test_only_threads_that_work_are_warned_of(lab):
    lab.study(
        TWO
        + """
      s.benchmark "idle", setup: "Thread.new { sleep }", code: "1"
      s.benchmark "busy", code: "Thread.new { 50_000.times {} }.value" """
    )
    assert ["threads_left_running" in codes(row) for row in lab.measure()] == [False, True]
    assert "--schedule whole" not in notes(lab.measure("--schedule=whole")[1])


def test_asking_for_no_jit_and_for_a_preloaded_library_are_both_proved(lab):
    lab.study("""
      s.variant "plain", flags: ["--disable-yjit"], env: { "LD_PRELOAD" => "libm.so.6" }
      s.variant "unwanted_jit", flags: ["--disable-yjit"], setup: "RubyVM::YJIT.enable"
      s.variant "library_not_loaded", env: { "LD_PRELOAD" => "/no/such/libfast.so" }
      s.variant "enabled later", flags: ["--yjit-disable"], setup: "RubyVM::YJIT.enable"
      s.benchmark "x", code: "1" """)
    *wrong, later = lab.measure(status=3)
    assert all(row["verdict"] == "invalid" and row["candidate"] in codes(row) for row in wrong)
    assert later["verdict"] != "invalid"
