"""Each note of the Python package: an input that earns it, the fields that it carries, and what it tells a reader."""

import json

import numpy as np
import pandas as pd
import pytest

import rubylab
from rubylab import stats, terms
from support import FIXTURES, case_of, codes, frame_of, result_with, samples_of

SCRIPT = (FIXTURES / "v1/script.json").read_text()
IPS = "a 4.000k (± 1.0%) i/s\nb 2.000k (± 1.0%) i/s\n"
OTHER_IPS = IPS.replace("4.000", "4.100")
A = np.array([10.0, 10.4, 9.7, 10.9, 9.9, 10.2, 10.1, 9.5])
B = np.array([10.6, 11.3, 10.2, 11.4, 10.7, 10.5, 11.0, 9.9])


def check(table, code, fields, words):
    """The note is there once, among the table's own or its rows', and its sentence is among the warnings beside it."""
    holders = [holder for holder in [table.attrs, *table.to_dict("records")] if code in codes(holder)]
    assert holders, [table.attrs["warnings"], *table["warnings"]]
    note = next(note for note in holders[0]["notes"] if case_of(note) == code)
    assert {name: note["fields"][name] for name in fields} == fields
    assert words in note["message"] and terms.said(note["message"]) in holders[0]["warnings"]


def hyperfine(**second):
    return json.dumps({"results": [{"command": "a", "times": [1, 2]}, {"command": "z", "times": [4, 5]} | second]})


def ruby_bench(**entries):
    return json.dumps({"raw_data": {"old": {"x": {"bench": [1]}}, "new": entries}})


def ips_json(*rows):
    return json.dumps(list(rows))


READING = {
    "copy_of_file": ({"1.txt": IPS, "2.txt": IPS}, {"file": "2.txt", "original": "1.txt"}, "read once"),
    "same_run_twice": (
        {"1.txt": IPS, "2.json": ips_json({"name": "a", "ips": 4000.1}, {"name": "b", "ips": 2000})},
        {"file": "2.json"},
        "the same run as 1.txt",
    ),
    "file_passed_over": ({"1.txt": IPS, "todo": "milk"}, {"file": "todo", "empty": False}, "not a result"),
    "not_utf8": ({"1.txt": IPS.encode("cp1252")}, {"file": "1.txt"}, "Windows-1252"),
    "named_by_path": ({"new.txt": IPS, "old.txt": OTHER_IPS}, {"files_by_variant": {"old": 1, "new": 1}}, "NAME=GLOB"),
    "baseline_unknown": ({"x/1.txt": IPS, "y/1.txt": OTHER_IPS}, {"variants": ["x", "y"]}, "--baseline NAME"),
    "inputs_differ": (
        {"1.json": SCRIPT, "2.json": SCRIPT.replace('"cores":2', '"cores":64')},
        {"fact": "cores", "variant": None, "values_by_file": {"1.json": "2", "2.json": "64"}},
        "'64' in 2.json",
    ),
    "shards_missing": (
        {"1.json": SCRIPT.replace('"settings":{', '"settings":{"shard":"2/3",')},
        {"shards": ["1/3", "3/3"]},
        "rounds are missing",
    ),
    "unfinished_run": ({"1.json": SCRIPT.rpartition(',{"type":"end"')[0] + "]}"}, {"file": "1.json"}, "--resume"),
    "truncated_result": ({"1.json": SCRIPT.rpartition('"type":"end"')[0]}, {"file": "1.json"}, "truncated here"),
    "commands_in_sequence": ({"1.json": hyperfine()}, {"tool": "hyperfine"}, "would interleave"),
    "run_failed": ({"1.json": hyperfine(exit_codes=[0, None])}, {"run": 2, "exit_status": None}, "by a signal"),
    "time_not_positive": ({"1.json": hyperfine(times=[0, 1])}, {"command": "z", "seconds": 0}, "with -N"),
    "job_failed": (
        {"1.txt": "Calculating ---\n     old    new\njob  4.000M  ERROR i/s\n"},
        {"line": 3, "job": "job", "executable": "new"},
        "1.txt:3",
    ),
    "label_replaced": ({"1.json": ips_json(*[{"item": "a", "samples": [1]}] * 2)}, {"file": "1.json"}, "last row"),
    "labels_repeat": ({"1.txt": IPS + OTHER_IPS}, {"file": "1.txt"}, "put a heading"),
    "rate_disagrees": ({"1.txt": f"{IPS}Comparison:\na: 9000.0 i/s\n"}, {"line": 4, "label": "a"}, "differs from"),
    "benchmark_missing": ({"1.json": ruby_bench()}, {"benchmark": "x", "executable": "new"}, "that failed"),
    "warmup_not_times": ({"1.json": ruby_bench(x={"bench": [1], "warmup": [9e6]})}, {"benchmark": "x"}, "no times"),
    "units_converted": ({"1.csv": "variant,unit,value\na,s,1\nb,ms,5\n"}, {"unit": "ms", "earlier": "s"}, "1.csv:3"),
    "similar_labels": (
        {"1.csv": "variant,value\nYJIT,1\nyjit,2\n"},
        {"label": "yjit", "earlier": "YJIT"},
        "kept apart",
    ),
}


@pytest.mark.parametrize("code", READING)
def test_a_note_of_reading(lab, monkeypatch, code):
    files, fields, words = READING[code]
    for name, content in files.items():
        lab.write(name, content)
    monkeypatch.chdir(lab.folder)
    check(rubylab.compare(rubylab.load(".")), code, fields, words)


def test_hyperfines_numbers_that_were_saved_as_text_are_no_failure(lab):
    frame = rubylab.load(lab.write("1.json", hyperfine(exit_codes=["0", "0"], times=["4", "5"])))
    assert frame["invalid"].isna().all() and list(frame["value"])[-2:] == [4, 5]


def sliced(wall_ns, cpu_share=1, **others):
    """A process whose slices are one call each."""
    slices = {"calls": [1] * len(wall_ns), "at_us": [0] * len(wall_ns), "wall_ns": wall_ns}
    slices["cpu_ns"] = [cpu_share * each for each in wall_ns]
    return {"slices": slices, "warmup_slices": 0, "lead_in": 0, "page_faults": 0, "threads": 1} | others


def served(statuses=(200, 200), **others):
    requests = {"at_us": [0, 1], "latency_us": [5, 6], "status": statuses, "client": [0, 0]}
    figures = {"warmup_requests": 0, "load_seconds": 10, "client_cpu_seconds": 1, "server_cpu_seconds": 8}
    return {"kind": "server", "requests": requests} | figures | others


STEADY = [10**6] * 9
MEASURING = {
    "slows_down": (sliced([10**6] * 4 + [2 * 10**6] * 5), {"factor": 2}, "2.0x as long"),
    "speeds_up": (sliced([3 * 10**6] * 4 + [10**6] * 5), {"factor": 3}, "raise --warmup"),
    "threads_left_running": (sliced(STEADY, threads=2), {"variant": "inject"}, "--schedule whole"),
    "cpu_time_differs": (sliced(STEADY, cpu_share=0.25), {"cpu_share": 0.25}, "25% of its time"),
    "client_busy": (served(client_cpu_seconds=6), {"busy_share": 0.6}, "busy for 60%"),
    "requests_refused": (served([200, 404]), {}, "4xx status"),
}


@pytest.mark.parametrize("code", MEASURING)
def test_a_note_of_measuring(lab, code):
    process, fields, words = MEASURING[code]
    check(rubylab.compare(rubylab.load(result_with(lab, **process)), metric="all"), code, fields, words)


@pytest.mark.parametrize(("rounds", "is_blamed"), [(3, False), (4, True)])
def test_code_is_not_blamed_for_a_drift_that_the_machine_could_give_so_few_rounds(lab, rounds, is_blamed):
    path = result_with(lab, **sliced([10**6] * 4 + [1.6 * 10**6] * 5))
    result = json.loads(path.read_text())
    first = next(record for record in result["records"] if record["type"] == "round")
    *before, end = (record for record in result["records"] if record["type"] != "round")
    result["records"] = [*before, *(first | {"round": number} for number in range(rounds)), end]
    path.write_text(json.dumps(result))
    assert ("slows_down" in codes(rubylab.compare(rubylab.load(path)).iloc[0])) == is_blamed


@pytest.mark.parametrize("process", [sliced(STEADY, prefault=False), served()], ids=["code", "server"])
def test_a_sound_process_earns_none_of_them(lab, process):
    table = rubylab.compare(rubylab.load(result_with(lab, **process)), metric="all")
    assert not set().union(*map(codes, table.to_dict("records"))) & {*MEASURING}
    assert not any("MiB" in warning or "faults" in warning for warnings in table["warnings"] for warning in warnings)


@pytest.mark.parametrize(
    ("process", "words"),
    [(sliced(STEADY, page_faults=450), "50 page faults"), (sliced(STEADY, prefault=True), "64 MiB")],
)
def test_the_doubts_of_the_first_release_about_its_heaps_are_kept(lab, process, words):
    table = rubylab.compare(rubylab.load(result_with(lab, **process)), metric="all")
    assert any(words in warning for warnings in table["warnings"] for warning in warnings)


def test_a_round_that_was_left_out_is_named_with_its_cause():
    check(rubylab.compare(rubylab.load(FIXTURES / "v1/server.json")), "rounds_left_out", {}, "with status 500")


def test_a_variant_with_nothing_left_beside_it_was_not_timed(lab):
    result = json.loads((FIXTURES / "v1/code.json").read_text())
    result["records"] = [record for record in result["records"] if record["type"] != "round"]
    table = rubylab.compare(rubylab.load(lab.write("1.json", json.dumps(result))))
    check(table, "not_timed", {"variant": "main"}, "no other was left")


def with_seeds(count, effect=0.0):
    frame = frame_of(a=A, b=B * np.exp(effect * (np.arange(8) % count)))
    return frame.assign(seed=frame["round"] % count)


TWO_BENCHMARKS = pd.concat([frame_of("x", a=A, b=B), frame_of("y", b=B)])
NULLS = [frame_of(f"null {shift}", a=A, b=np.roll(A, shift) * 1.001) for shift in range(1, 6)]
JUDGING = {
    "baseline_absent": (TWO_BENCHMARKS, {"baseline": "a"}, {"benchmark": "y", "baseline": "a"}, "left out"),
    "single_variant": (TWO_BENCHMARKS, {}, {"variant": "b", "others_exist": True}, "no other variant"),
    "rows_share_rounds": (pd.concat([frame_of(a=A, b=B)] * 2), {}, {"rows": 16, "rounds": 8}, "not independent"),
    "runs_without_partner": (frame_of(a=A, b=B[:5]), {"paired": True}, {"runs": 3}, "no partner"),
    "not_interleaved": (frame_of(a=A, b=B).assign(pair=range(16)), {}, {}, "different times"),
    "one_round": (frame_of(a=[1], b=[2]), {"paired": True}, {}, "more rounds"),
    "one_process": (frame_of(a=[1], b=[2]), {}, {}, "rubylab run"),
    "coarse_clock": (frame_of(a=[1, 1], b=[2, 2]), {}, {}, "too coarse"),
    "few_seeds": (with_seeds(2), {}, {"seeds": 2}, "5 seeds or more"),
    "too_few_runs": (frame_of(a=A[:3], b=B[:3]), {"method": "rank"}, {"method": "Mann-Whitney"}, "the t method"),
    "zero_values": (frame_of(a=[0, *A], b=B), {}, {}, "approximate"),
    "depends_on_seed": (with_seeds(4, effect=0.5), {"paired": True}, {}, "figure of seeds"),
    "both_at_floor": (frame_of(a=A, b=B).assign(floor=9), {}, {}, "no winner"),
    "one_at_floor": (frame_of(a=A, b=9 * B).assign(floor=9), {}, {"variant": "a"}, "understates"),
    "lost_to_holm": (pd.concat([frame_of(a=A, b=B), *NULLS]), {}, {"verdict": "regressed", "comparisons": 6}, "chance"),
    "still_open": (NULLS[0], {"paired": True}, {"of": "rounds"}, "rounds would settle it"),
}


@pytest.mark.parametrize("code", JUDGING)
def test_a_note_of_judging(code):
    frame, options, fields, words = JUDGING[code]
    check(rubylab.compare(frame, **options), code, fields, words)


def test_the_notes_of_means_summaries_and_percentiles():
    frame = pd.concat([frame_of("x", a=A, b=B, c=B), frame_of("y", a=A, b=B)])
    check(stats.geometric_mean(rubylab.compare(frame)), "left_out_of_mean", {"benchmarks": ["y"]}, "leaves out y")
    summaries = pd.DataFrame({"variant": ["a", "b"], "mean": [1, 2], "sd": np.nan, "n": 5})
    check(stats.compare_summaries(summaries), "summary_without_spread", {}, "no interval")
    samples = samples_of({(variant, number): A + number for variant in "ab" for number in range(3)})
    check(stats.percentiles(samples, [90]).dropna(), "thin_tail", {"percentile": 90, "needed": 36}, "runs longer")


def test_json_output_has_each_warning_as_a_note(lab):
    lab.write("1.csv", "variant,unit,value\na,s,1\nb,ms,5\n")
    document = json.loads(lab.command("compare", "1.csv", "--format=json").stdout)
    converted = {"case": "units_converted", "file": "1.csv", "line": 3, "unit": "ms", "earlier": "s"}
    whole, row = (
        (document, "read_this_way", converted),
        (document["comparisons"][0], "too_few_runs", {"case": "one_process"}),
    )
    for holder, code, fields in (whole, row):
        note = {"code": code, "severity": "remark", "fields": fields, "headline": ""}
        assert holder["notes"] == [note | {"message": holder["warnings"][0]}]
