"""Leaks, caches and peak memory in real processes. tests/analysis/test_live_memory.py has the shapes of the curves."""

import importlib
import json
import subprocess

import pytest

import rubylab
from rubylab import plots
from support import BRIEFLY, FAKE_CLOCK, FIXTURES, MANY_CALLS, NO_GEMS, ROOT, RUBY, codes, notes

pytestmark = pytest.mark.without_rubygems
RETAINED = "--metric=retained_bytes"
# However few calls fit in the budget, there are enough to fill this cache.
CACHE = 'kept << "x" * 50_000; kept.shift if kept.size > 2; nil'
LEAK = 'kept << "x" * 50_000; nil'
STORE = "module Store; all = []; define_singleton_method(:keep) { |text| all << text; nil }; end"


def study(lab, setup="kept = []", options="", **codes_by_variant):
    variants = ", ".join(f"{name}: '{code}'" for name, code in codes_by_variant.items())
    lab.study(f"""s.benchmark "x", check: false, code: {{ {variants} }}, setup: <<~'RUBY'\n{setup}\nRUBY""", options)


def test_a_leak_fails_the_gate_and_a_cache_does_not(lab):
    study(lab, plain='"x" * 50_000', cache=CACHE, leak=LEAK)
    cache, leak = lab.measure(RETAINED, "--fail-on=regressed", status=1)
    assert (cache["verdict"], cache["candidate_value"]) == ("equivalent", 0)
    assert {"keeps_nothing", "levels_off"} <= codes(cache) and "levels off at 10" in notes(cache)
    assert leak["verdict"] == "regressed" and "leak" in codes(leak)
    assert leak["candidate_value"] == pytest.approx(50_050, rel=0.01)
    passing = lab.command("compare", "result.json", "--baseline=leak", "--fail-on=regressed")
    assert passing.returncode == 0, passing.stderr
    assert len(plots.memory(rubylab.load_samples(lab.result)).lines) == 6
    assert lab.command("report", "result.json", "-o", "report.md").returncode == 0
    assert "Live memory" in (lab.folder / "report.md").read_text()


def test_a_cache_that_is_still_filling_lets_neither_a_smaller_leak_nor_the_loss_of_its_bound_pass(lab):
    filling = 'kept << "x" * 100_000; kept.shift if kept.size > 1_000_000; nil'
    study(lab, cache=filling, leak=LEAK, unbounded='kept << "x" * 100_000; nil')
    for row in lab.measure(RETAINED, "--fail-on=regressed", status=2):
        assert row["verdict"] == "inconclusive" and "both_growing" in codes(row)
    assert set(rubylab.compare(rubylab.load(lab.result), baseline="leak")["verdict"]) == {"regressed"}


def with_curves(lab, curves):
    """A result of three variants, each with these curves in its two rounds."""
    study(lab, a="1", b="2", c="3")
    lab.measure(RETAINED)
    result = json.loads(lab.result.read_text())
    for number, record in enumerate(record for record in result["records"] if record["type"] == "round"):
        for process in record["processes"]:
            process["live_memory"] = dict(zip("abc", curves, strict=True))[process["variant"]][number]
    return rubylab.load(lab.write("curves.json", json.dumps(result)))


def test_a_leak_that_both_sides_share_does_not_hide_a_small_further_one(lab):
    calls = [0, *(round(2 ** (step / 4)) for step in range(16, 60))]
    curves = [{"calls": calls, "bytes": [size * n for n in calls], "blocks": calls} for size in (100, 116, 101)]
    for row in rubylab.compare(with_curves(lab, [[curve] * 2 for curve in curves])).to_dict("records"):
        assert row["verdict"] == "inconclusive" and "both_growing" in codes(row)


def test_a_small_leak_is_told_from_the_growth_that_both_sides_of_the_forum_have(lab):
    """The curves are of a real run, in which the third variant kept one object from every request."""
    frame = with_curves(lab, json.loads((FIXTURES / "forum-curves.json").read_text()).values())
    same, leaking = rubylab.compare(frame).to_dict("records")
    assert same["verdict"] == "inconclusive" and "both_growing" in codes(same)
    assert (leaking["verdict"], leaking["method"]) == ("regressed", "ranges of the memory curves")
    assert leaking["candidate_value"] - leaking["baseline_value"] == pytest.approx(48, rel=0.1)
    assert set(rubylab.compare(frame, baseline="c")["verdict"]) == {"inconclusive"}


def test_an_array_of_objects_is_sized_without_the_collectors_stack(lab):
    study(lab, plain="Object.new", leak="100.times { kept << Object.new }")
    (row,) = lab.measure(RETAINED, "--budget=0.5")
    assert row["candidate_value"] == pytest.approx(100 * 48, rel=0.07)


def test_a_timed_run_says_in_its_answer_that_it_saw_a_leak(lab):
    study(lab, "KEPT = []", FAKE_CLOCK, a="spend 1000", b='spend 1000; KEPT << "x" * 5000; nil')
    (row,) = lab.measure("--budget=1")
    assert row["metric"] == "time" and "leak" in codes(row)
    assert lab.command("compare", "result.json").stdout.splitlines()[1].startswith("Take care: on x, b leaks 5.0")


def test_why_names_the_line_and_the_holder_of_each_kind_of_leak(lab, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "src")
    lab.write("forgetful.c", importlib.import_module("bench.leaks").C_SOURCE)
    build = 'require "mkmf"; $CFLAGS << " -g"; create_makefile("forgetful"); system("make", exception: true)'
    subprocess.run([RUBY, "-e", build], cwd=lab.folder, check=True, capture_output=True)
    lab.write("shop.rb", 'module Shop\n  @orders = []\n  def self.order\n    @orders << "x" * 5000\n  end\nend\n')
    setup = 'require_relative "shop"; require_relative "forgetful"; $log = +""; line = "x" * 5000'
    study(lab, setup, objects="Shop.order", growth="$log << line", malloc="take(5000)")
    done = lab.command("why", "study.rb", RETAINED, BRIEFLY, "--seconds=0.02", "--format=json")
    answer = json.loads(done.stdout)
    rows = sorted(answer["retained"], key=lambda row: row["bytes"])
    largest = {row["variant"]: (row["kind"], row["file"], row["line"], row["holder"]) for row in rows}
    assert largest["objects"] == ("objects", "shop.rb", 4, "Shop.@orders")
    assert largest["growth"][::3] == ("growth", "$log")
    assert largest["malloc"] == ("malloc", "forgetful.c", 8, None)
    assert sum("leaks" in finding for finding in answer["findings"]) == 3


def test_garbage_that_makes_the_heap_grow_is_no_leak_on_an_old_ruby_or_under_a_jit(lab):
    lab.study("""s.variant "now"; s.variant "old", ruby: "2.3.3"; s.variant "jit", flags: ["--yjit"]
      s.benchmark "x", code: "Array.new(300) { [] }.size" """)
    assert [(row["baseline_value"], row["candidate_value"]) for row in lab.measure(RETAINED, "--budget=1")] == [
        (0, 0)
    ] * 2


@pytest.mark.parametrize("flags", [[], ["--metric=peak_memory"]])
def test_peak_memory_is_read_after_equal_calls_although_one_side_is_faster(lab, flags):
    keep = 'Store.keep("x" * 20_000)'
    study(lab, STORE, f"{FAKE_CLOCK}, stateful: true", slow=f"spend 400_000; {keep}", fast=f"spend 50_000; {keep}")
    lab.measure(MANY_CALLS, *flags)
    row = rubylab.compare(rubylab.load(lab.result), metric="peak_memory").iloc[0]
    fast, slow = sorted(lab.records("round")[0]["processes"], key=lambda process: process["variant"])
    assert sum(fast["slices"]["calls"]) > 3 * sum(slow["slices"]["calls"])
    assert slow["memory_calls"] == fast["memory_calls"] and row["ratio"] == pytest.approx(1, abs=0.08)


def test_a_lower_peak_is_no_gain_if_it_goes_on_to_reach_the_other(lab):
    more, less = 'spend 20_000; Store.keep("x" * 60_000)', 'spend 400_000; Store.keep("x" * 40_000)'
    study(lab, STORE, f"{FAKE_CLOCK}, stateful: true", more=more, less_but_slower=less, frugal="spend 20_000")
    rising, frugal = lab.measure("--budget=1.5", "--metric=peak_memory", rounds=4)
    assert rising["ratio"] < 0.9 and rising["verdict"] == "inconclusive" and "peak_still_rising" in codes(rising)
    assert frugal["verdict"] == "improved"


def test_an_older_result_keeps_its_peak_memory_but_gives_no_verdict():
    row = rubylab.compare(rubylab.load(FIXTURES / "v1/script.json"), metric="peak_memory").to_dict("records")[0]
    assert row["baseline_value"] > 1e6 and row["verdict"] == "inconclusive" and "unequal_calls" in codes(row)


def test_growth_in_only_one_round_has_no_verdict_and_no_finding(lab):
    study(lab, a="nil", b=LEAK)
    options = ["-o", "result.json", "--rounds=2", BRIEFLY, "--seconds=0.02"]
    assert "b leaks" in lab.command("why", "study.rb", RETAINED, *options).stdout
    result = json.loads(lab.result.read_text())
    processes = next(record for record in result["records"] if record["type"] == "round")["processes"]
    level, leaking = sorted(processes, key=lambda process: process["variant"])
    leaking["live_memory"] = level["live_memory"]
    (row,) = rubylab.compare(rubylab.load(lab.write("mixed.json", json.dumps(result)))).to_dict("records")
    assert row["verdict"] == "inconclusive" and "memory_unsettled" in codes(row)
    assert json.loads(lab.command("why", "mixed.json", "--format=json").stdout)["findings"] == []


def test_a_gc_setting_that_ruby_ignores_is_invalid_with_the_names_that_work(lab):
    lab.study(
        """s.variant "plain"
      s.variant "gone", env: { "RUBY_GC_HEAP_INIT_SLOTS" => "100000" }
      s.variant "too small", env: { "RUBY_GC_HEAP_GROWTH_FACTOR" => "0.5" }
      s.variant "read", env: { "RUBY_GC_HEAP_0_INIT_SLOTS" => "100000" }
      s.benchmark "x", code: "[1] * 30" """,
        NO_GEMS,
    )
    gone, too_small, read = lab.measure(status=3)
    assert "gc_setting_ignored" in codes(gone) and "RUBY_GC_HEAP_0_INIT_SLOTS" in notes(gone)
    assert "must be greater than 1" in notes(too_small) and read["verdict"] != "invalid"


def test_a_command_has_no_calls_to_count(lab):
    lab.study('s.variant "a"; s.variant "b"; s.command "x", "true"')
    done = lab.command("run", "study.rb", RETAINED)
    assert done.returncode != 0 and "per call or request" in done.stderr


def test_reading_the_cpus_clock_around_each_call_is_not_taken_for_threads(lab):
    lab.study('s.benchmark "x", code: { a: "1 + 1", b: "3 - 1" }, before_each: "nil"')
    lab.measure(MANY_CALLS)
    for process in lab.records("round")[0]["processes"]:
        assert sum(process["slices"]["cpu_ns"]) <= 1.25 * sum(process["slices"]["wall_ns"])
