"""Work that is not what it seems is measured rightly or gets no verdict, and honest work runs as it is."""

import json
import subprocess

import pytest

import rubylab
from rubylab.lab import sentences
from support import BRIEFLY, FAKE_CLOCK, FAKE_CLOCK_FLAG, FIXTURES, MANY_CALLS, RUBY, codes, notes, result_with

pytestmark = pytest.mark.without_rubygems
TWO = 's.variant "a"; s.variant "b", env: { "B" => "1" }\n'
STEP_SECONDS = 1e-6
CHANGES = {"fresh_input", "input_changed", "only_first_call_works"}
SORTED = "def sorted?(list) = list.each_cons(2).all? { _1 <= _2 }"
# Each has its setup, and code that takes 1000 steps on a fresh input, and another number on what it leaves behind.
CHANGING = {
    "sorts": (f"{SORTED}; list = (1..50).to_a.shuffle", "spend_steps(sorted?(list) ? 1 : 1000); list.sort!"),
    "sorts a part": (
        f"{SORTED}; data = {{ rows: (1..50).to_a.shuffle }}",
        "spend_steps(sorted?(data[:rows]) ? 1 : 1000); data[:rows].sort!",
    ),
    "sorts inside an object": (
        f"{SORTED}; class Deck; attr_accessor :cards; end; deck = Deck.new; deck.cards = (1..50).to_a.shuffle",
        "spend_steps(sorted?(deck.cards) ? 1 : 1000); deck.cards.sort!",
    ),
    "substitutes": ("TEXT = +'a-b ' * 50", "spend_steps(1 + TEXT.count('-') * 999 / 50); TEXT.tr!('-', '_')"),
    "reads to the end": ("require 'stringio'; io = StringIO.new('x' * 999)", "spend_steps(1 + io.read.size)"),
    "reads a file": (
        "File.write('in.txt', 'x' * 999) unless File.exist?('in.txt'); io = File.new('in.txt')",
        "spend_steps(1 + io.read.size)",
    ),
    "shifts": ("queue = (1..1000).to_a", "spend_steps(1 + queue.size - 1); queue.shift"),
    "clears": ("seen = (1..999).to_h { [_1, 1] }", "spend_steps(1 + seen.size); seen.clear"),
    "appends": ("log = []", "spend_steps(1000 + log.size); log << 1; 1"),
    "replaces a global": ("$out = ''", "spend_steps(1000 + $out.size); $out += 'line'; 1"),
    "fills an object": (
        "class Bag; def add = (@items ||= []) << 1; end; bag = Bag.new",
        "spend_steps(998 + bag.add.size); 1",
    ),
}
HOLLOW = {
    "an object's memo": ("class Sum; def total = @total ||= (1..5000).sum { _1 }; end; sum = Sum.new", "sum.total"),
    "a class's memo": ("class Sum; def self.total = @total ||= (1..5000).sum { _1 }; end", "Sum.total.to_s"),
    "a memo of C's work": (
        "list = Array.new(50_000) { rand }; def best(list) = $best ||= list.sort.last",
        "best(list)",
    ),
    "a cache": ("SUMS = Hash.new { |all, n| all[n] = (1..n).sum { _1 } }", "SUMS[5000]"),
    "a hidden queue": ("class Jobs; @all = [1, 2]; def self.next = @all.shift; end", "Jobs.next"),
    "a queue": ("queue = Queue.new(1..50_000)", "queue.pop(timeout: 0); 1"),
}
HONEST = {
    "overwrites a cache": ("cache = (0...64).to_h { [_1, _1.to_s] }; n = 0", "cache[(n += 1) % 64] = +'new'; 1"),
    "overwrites all of it": ("cache = (0...8).map(&:to_s)", "8.times { cache[_1] = +'new' }; 1"),
    "fills a bounded cache": ("cache = {}; n = 0", "cache[(n += 1) % 4] = n; 1"),
    "reuses a buffer": ("buffer = +''", "buffer.clear << 'text'; 1"),
    "memoises nothing costly": ("class Sum; def total = @total ||= 3; end; sum = Sum.new", "sum.total"),
    "sorts a copy": ("list = (1..500).to_a.shuffle", "list.dup.sort!"),
    "pushes and pops": ("stack = [1, 2]", "stack.push(3).pop"),
    "counts": ("n = 0", "n += 1"),
    "keeps its result": ("list = [1, 2]; total = 0", "total = list.sum"),
    "draws lots": ("", "[nil, 1].sample"),
    "logs": ("require 'logger'; require 'stringio'; log = Logger.new(StringIO.new)", "log.info('x')"),
    "loads on first use": ("text = 'cafe'", "text.unicode_normalize.encode('UTF-16LE').size"),
    "generates": ("require 'json'; rows = [{ 'a' => 1 }]", "JSON.generate(rows)"),
    "compiles on first use": (
        "require 'erb'\n"
        "def page(name) = ($page ||= ERB.new('<%= name %>!').def_class(Object, 'of(name)').new).of(name)",
        "%w[a b].map { page(_1) }",
    ),
}


def benchmarks(cases):
    lines = [f"s.benchmark {name!r}, setup: %q({case[0]}), code: %q({case[1]})" for name, case in cases.items()]
    return TWO + "\n".join(lines)


def script(lab, body, *flags, **options):
    lab.write("script.rb", f'require "benchmark/ips"\n{body}')
    return lab.measure(*flags, file="script.rb", **options)


def test_code_that_changes_its_input_gets_it_fresh_in_every_call(lab):
    lab.study(benchmarks(CHANGING), FAKE_CLOCK)
    rows = lab.measure(rounds=1)
    found = {row["benchmark"]: (round(row["candidate_value"] / STEP_SECONDS), codes(row) & CHANGES) for row in rows}
    assert found == dict.fromkeys(CHANGING, (1000, {"fresh_input"}))


def test_a_local_of_the_code_ends_with_its_call_and_one_of_the_setup_does_not(lab):
    memo = "memo ||= (spend_steps(999); 1); spend_steps(1)"
    study = f"""s.benchmark "text", code: "{memo}"
      s.benchmark "block", code: proc {{ {memo} }}
      s.benchmark "after before_each", before_each: "other = 1", code: "{memo}"
      s.benchmark "of the setup", setup: "memo = nil", code: "{memo}", stateful: true"""
    lab.study(TWO + study, FAKE_CLOCK)
    assert [round(row["baseline_value"] / STEP_SECONDS) for row in lab.measure(rounds=1)] == [1000, 1000, 1000, 1]


def test_so_does_a_local_of_a_scripts_text(lab):
    reports = 'x.report("a", "memo ||= Array.new(9)"); x.report("b", "Array.new(9)")'
    script(lab, f"Benchmark.ips {{ |x| {reports} }}")
    frame = rubylab.load(lab.folder / "result.json")
    assert set(frame.query("metric == 'allocations'")["value"]) == {1}


def test_code_whose_later_calls_do_nothing_has_no_verdict_unless_that_is_meant(lab):
    lab.study(benchmarks(HOLLOW))
    found = {row["benchmark"]: (row["verdict"], *codes(row) & CHANGES) for row in lab.measure(MANY_CALLS, status=3)}
    assert found == dict.fromkeys(HOLLOW, ("invalid", "only_first_call_works")) | {
        "a queue": ("invalid", "input_changed")
    }
    assert not any(codes(row) & CHANGES for row in lab.measure("--stateful", rounds=1))


def test_one_benchmark_can_be_stateful(lab):
    setup, code = CHANGING["sorts"]
    lab.study(
        f"{TWO}[true, false].each {{ s.benchmark _1, setup: %q({setup}), code: %q({code}), stateful: _1 }}", FAKE_CLOCK
    )
    assert [round(row["baseline_value"] / STEP_SECONDS) for row in lab.measure(rounds=1)] == [1, 1000]


def test_code_whose_work_stays_the_same_runs_as_it_is(lab):
    # Logger is a gem.
    logger = subprocess.check_output([RUBY, "-e", "print Gem::Specification.find_by_name('logger').lib_dirs_glob"])
    lab.options += f', env: {{ "RUBYLIB" => "{logger.decode()}" }}'
    lab.study(benchmarks(HONEST))
    rows = lab.measure(MANY_CALLS, rounds=1)
    assert {row["benchmark"]: codes(row) & CHANGES for row in rows} == {name: set() for name in HONEST}


def test_time_that_grows_with_hidden_state_has_no_verdict(lab):
    slices = {"calls": [1] * 9, "at_us": [0] * 9, "wall_ns": [10**6] * 4 + [2 * 10**6] * 5}
    table = rubylab.compare(rubylab.load(result_with(lab, slices=slices, warmup_slices=0)))
    assert set(table["verdict"]) == {"inconclusive"} and table["low"].isna().all()


@pytest.mark.parametrize(
    ("options", "is_read"),
    [
        ('setup: "list = [1] * 100", code: "list.size"', False),
        ('setup: "size = 100; list = [1] * size", code: "list.sum"', False),
        ('code: "[1].each { |size| size }", check: "size"', False),
        ('setup: "size = size + 1", code: "[1] * size"', True),
        ('code: { a: "1", b: "size && 1" }', True),
    ],
)
def test_a_parameter_that_no_code_reads_is_refused(lab, options, is_read):
    lab.study(f'{TWO}s.benchmark "x", params: {{ size: [1, 2], label: ["one"] }}, {options}')
    done = lab.command("run", "study.rb", "--rounds=1", BRIEFLY)
    assert (done.returncode, "no code reads the parameter `size`" in done.stderr) == (
        (0, False) if is_read else (2, True)
    )


def test_so_is_one_that_a_ruby_command_does_not(lab):
    lab.write("job.rb", 'Array.new(ENV["SIZE"].to_i)')
    lab.study(TWO + 's.command "x", "ruby job.rb", params: { size: [1, 2] }')
    done = lab.command("run", "study.rb", "--rounds=1")
    assert done.returncode == 2 and "runs no code that reads RUBYLAB_SIZE" in done.stderr
    lab.write("job.rb", 'Array.new(ENV["RUBYLAB_SIZE"].to_i)')
    assert not any("parameter_unread" in codes(row) for row in lab.measure(rounds=1))


def test_variants_whose_setup_makes_more_data_for_one_have_no_verdict(lab):
    lab.study(TWO + """s.benchmark "x", setup: "rows = [0] * (ENV['B'] ? 100 : 1000)", code: "rows.sum" """)
    (row,) = lab.measure(status=3)
    assert "different_input" in codes(row) and "0.101 times as much data" in notes(row)


def test_a_caution_stands_before_the_verdict_in_every_form(lab):
    lab.study(TWO + 's.benchmark "lazy", code: "(1..).lazy"')
    lab.measure(rounds=1)
    headline = "Take care: on lazy, the return values could not be compared."
    assert headline in json.loads(lab.command("compare", lab.result, "--format=json").stdout)["cautions"]
    assert sentences(rubylab.compare(rubylab.load(lab.result))).paragraphs[0] == headline
    lab.command("report", lab.result, "-o", "report.md")
    outputs = [lab.command("compare", lab.result, f"--format={form}").stdout for form in ("table", "markdown", "html")]
    for text in [*outputs, (lab.folder / "report.md").read_text()]:
        assert text.index("could not be compared") < text.index("verdict")


def test_a_result_of_format_1_that_only_noted_a_changed_input_has_no_verdict(lab):
    result = json.loads((FIXTURES / "v1/script.json").read_text())
    where = {"benchmark": result["study"]["benchmarks"][0]["name"], "variant": None, "invalid": False}
    note = {"code": "input_grows", "fields": {"input": "log"}, "message": "grows its own input `log`"}
    result["records"].insert(1, {"type": "problem"} | where | note)
    assert rubylab.compare(rubylab.load(lab.write("old.json", json.dumps(result))))["verdict"][0] == "invalid"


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


def test_a_scripts_reports_get_fresh_inputs_too_unless_they_do_their_own_looping(lab):
    variant = f"--variant={{}}:flags={FAKE_CLOCK_FLAG}".format
    rows = script(
        lab,
        """words = %w[b a c]; seen = [0]
        Benchmark.ips do |x|
          x.report("sorts") { spend_steps(words.first == "b" ? 1000 : 1); words.sort! }
          x.report("grows", "spend_steps(999 + $seen.size); $seen << 1; 1") if ($seen = [0])
          x.report("loops") { |n| n.times { spend(1000); seen << 1 }; 1 }
        end""",
        variant("a"),
        variant("b"),
        status=3,
    )
    assert [codes(row) & CHANGES for row in rows] == [{"fresh_input"}, {"fresh_input"}, {"input_changed"}]
    assert [row["baseline_value"] for row in rows[:2]] == pytest.approx([1000 * STEP_SECONDS] * 2)


@pytest.mark.parametrize(("setup_ns", "named"), [(400_000, False), (200_000_000, True)])
def test_setup_inside_a_counted_block_is_spread_thin_or_named(lab, setup_ns, named):
    variants = [f"--variant={name}:flags={FAKE_CLOCK_FLAG}" for name in "ab"]
    body = f'Benchmark.ips {{ |x| x.report("x") {{ |n| spend {setup_ns}; spend 500 * n }} }}'
    (row,) = script(lab, body, *variants)
    assert ("setup_in_block" in codes(row)) == named
    assert not named or row["low"] < 0.97 < 1.03 < row["high"]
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
    late, deep, lazy, huge = lab.measure(rounds=1, status=3)
    assert "different_value" in codes(late) & codes(deep)
    assert "value_not_comparable" in codes(lazy) and "Enumerator::Lazy" in notes(lazy)
    assert "value_too_large" in codes(huge) and huge["verdict"] != "invalid"


def test_only_threads_that_work_get_the_whole_schedule(lab):
    lab.study(
        TWO
        + """
      s.benchmark "idle", setup: "Thread.new { sleep }", code: "1"
      s.benchmark "busy",
                  setup: "jobs = Queue.new; done = Queue.new; Thread.new { done << jobs.pop.times {} while true }",
                  code: "jobs << 50_000; done.pop" """
    )
    assert not any("threads_left_running" in codes(row) for row in lab.measure(MANY_CALLS))
    assert [plan["schedule"] for plan in lab.records("plan")] == ["interleaved", "whole"]
    interleaved = lab.measure(MANY_CALLS, "--schedule=interleaved")
    assert ["threads_left_running" in codes(row) for row in interleaved] == [False, True]


def test_work_in_child_processes_gets_the_whole_schedule_and_keeps_its_stolen_time(lab):
    helper = (
        "helper = IO.popen(['sh', '-c', 'while read n; do while [ $((n -= 1)) != 0 ]; do :; done; echo; done'], 'r+')"
    )
    cases = {
        "idle": (helper, "1"),
        "one that lives on": (helper, "helper.puts(20_000); helper.gets"),
        "one for each call": ("", "system('true')"),
    }
    lab.study(benchmarks(cases))
    lab.measure(BRIEFLY, rounds=1)
    assert [plan["schedule"] for plan in lab.records("plan")] == ["interleaved", "whole", "whole"]
    runs = rubylab.load(lab.result).query("benchmark != 'idle'").groupby("metric")["value"]
    assert list(runs.get_group("time")) == list(runs.get_group("wall_time"))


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


# Each takes an argument that no caller of Ruby's own method would give.
REDEFINING = """
def redefine(owner, names) = names.each { |name| owner.define_method(name) { |_own, _second, _third| 0 } }
KEPT = %i[__id__ __send__ object_id new allocate define_method singleton_class respond_to?]
module Util; def self.work(list) = list.sort!.size; end
class Thing; attr_reader :list; def initialize = @list = (1..20).to_a.reverse; end
class Bare; end
Node = Struct.new(:class, :size, :to_a, :hash)
List = Class.new(Array); Table = Class.new(Hash); Text = Class.new(String)
thing = Thing.new
data = [Util, Thing, Bare.new, Node.new(1, 2, 3, 4), List.new([2, 1]), Table[1, 2], Text.new("a"), :a, 1.5, nil]
list = [3, 2, 1]
"""
REDEFINITIONS = {
    "modules": "[Util, Thing].each { redefine(_1.singleton_class, Module.instance_methods - KEPT) }",
    "objects": "[Thing, Bare].each { redefine(_1, Object.instance_methods - KEPT) }",
    "containers": "[List, Table, Text].each { redefine(_1, _1.instance_methods - KEPT) }",
    "the top level": "redefine(Object, %i[hash dup clone inspect class catch format loop open method send])",
}


def test_code_may_give_any_name_of_rubys_own_methods_another_meaning(lab):
    code = "[Util.work(list), thing.list.sort!, thing, data]"
    lab.study(benchmarks({name: (REDEFINING + line, code) for name, line in REDEFINITIONS.items()}))
    found = {row["benchmark"]: codes(row) & (CHANGES | {"raised", "died"}) for row in lab.measure(rounds=1)}
    assert found == {name: {"fresh_input"} for name in REDEFINITIONS}
    body = """module Sum; def self.hash(text) = text.sum; end
        Benchmark.ips { |x| %w[a b].each { |name| x.report(name) { Sum.hash("a") } } }"""
    assert script(lab, body, rounds=1)[0]["ratio"] > 0
