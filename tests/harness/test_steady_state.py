"""A worker is a stock Ruby, and only its steady state counts."""

import pytest

from support import FAKE_CLOCK, codes

pytestmark = pytest.mark.without_rubygems
TWO = 's.variant "a"; s.variant "b", env: { "B" => "1" }\n'


def processes(lab):
    return [process for record in lab.records("round") for process in record["processes"]]


def test_no_malloc_or_gc_variable_is_set_and_no_page_is_touched(lab):
    lab.study(
        TWO
        + """s.benchmark "x", code: "('x' * 300_000).size", setup: <<~RUBY
      tuning = ENV.keys.grep(/MALLOC|RUBY_GC|GLIBC/)
      raise tuning.inspect if tuning.any?
    RUBY
    s.benchmark "small", code: "1" """
    )
    _, small = lab.measure("--metric=peak_memory")
    assert small["baseline_value"] < 30e6


def test_a_slow_start_is_left_out(lab):
    code = '{ a: "spend 500_000", b: "spend((n += 1) < 20 ? 5_000_000 : 1_000_000)" }'
    lab.study(f'{TWO}s.benchmark "x", setup: "n = 0", code: {code}', FAKE_CLOCK)
    (row,) = lab.measure("--budget=1")
    assert row["ratio"] == pytest.approx(2) and "no_steady_state" not in codes(row)


def test_a_time_that_never_settles_is_named(lab):
    setup = "module Hidden; @cost = 100_000; def self.cost = @cost += 2000; end"
    code = '{ a: "spend 500_000", b: "spend Hidden.cost" }'
    lab.study(f'{TWO}s.benchmark "x", setup: "{setup}", code: {code}', FAKE_CLOCK)
    (row,) = lab.measure("--budget=2", rounds=3)
    assert "no_steady_state" in codes(row)


@pytest.mark.parametrize(("methods", "threshold"), [(0, 30), (41_000, 120)])
def test_the_warm_up_passes_yjits_threshold_also_in_a_large_program(lab, methods, threshold):
    setup = f"eval(Array.new({methods}) {{ %(def m#{{_1}} = 1\\n) }}.join)"
    study = f"{TWO}s.benchmark 'x', setup: '{setup}', code: 'spend 100_000_000'"
    lab.study(study, FAKE_CLOCK.replace("[", '["--yjit", '))
    lab.measure("--budget=1")
    assert min(sum(each["slices"]["calls"][: each["warmup_slices"]]) for each in processes(lab)) > threshold


def test_a_run_has_one_witness_and_long_slices_among_its_short_ones(lab):
    lab.study(f'{TWO}s.benchmark "x", code: "spend 10_000"', FAKE_CLOCK)
    done = lab.command("run", "study.rb", "-o", lab.result, "--budget=2", "--rounds=5", "--cores=1")
    assert done.returncode == 0, done.stderr
    assert [record["round"] for record in lab.records("round") if record["witness"]] == [0]
    assert {long for each in processes(lab) for long in each["slices"]["long"]} == {0, 8}
    assert lab.records("plan")[0]["lanes"] == 1


def test_one_pilot_process_for_each_variant_needs_little_more_memory_than_a_worker(lab):
    lab.options = ""
    # A call that sleeps is never suspected of being memoised, which would take one more process.
    lab.study(
        TWO
        + """s.benchmark "x", code: "sleep 0.001; note_peak.call; rows.size", setup: <<~'RUBY'
      rows = Array.new(1_000_000) { |n| "row #{n}".ljust(100) }
      note_peak = -> { File.write("peak-#{$$}", File.read("/proc/self/status")[/VmHWM:\\s*(\\d+)/, 1]) }
    RUBY"""
    )
    # In large steps, the heap would grow by up to two thirds for garbage alone.
    lab.measure("--env=RUBY_GC_HEAP_GROWTH_MAX_SLOTS=100000", rounds=1)
    peaks = [int(path.read_text()) * 1024 for path in lab.folder.glob("peak-*")]
    assert len(peaks) == 2 * (1 + 1)
    assert max(peaks) < 1.4 * processes(lab)[0]["peak_memory"]
