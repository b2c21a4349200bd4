"""Each format, the ways in which people save it, and what a bad file is told."""

import gzip
import json

import pytest

import rubylab
from rubylab import InputError
from rubylab.readers import document
from support import AWKWARD_LABELS, FIXTURES, frame_of

IPS = """ruby 3.4.1 (2024-12-25 revision 48d4efcb85) +PRISM [x86_64-linux]
Warming up --------------------------------------
          Hash#[] 2:   400.000 i/100ms
# a label that is rather long
                       100.000 i/100ms
Calculating -------------------------------------
          Hash#[] 2:     4.000k (± 1.0%) i/s  (250.00 μs/i) -     20.000k in   5.000000s
# a label that is rather long
                          1.000k (±12.5%) i/s    (1.00 ms/i) -      5.000k in   5.000000s

Comparison:
          Hash#[] 2::     4000.0 i/s
# a label that is rather long:     1000.0 i/s - 4.00x  slower
"""
DRIVER = """Calculating -------------------------------------
                          2.4.2       2.5.0
              size 10     4.000M      1.000M i/s -     20.000M times in 5.000000s 20.000000s
"""
RECORD = """job_warmup_context_result:
  ? !ruby/struct:BenchmarkDriver::Job {name: job}
  : false:
      ? !ruby/struct:BenchmarkDriver::Context {name: '2.10'}
      : values: {? &m {name: ips, unit: i/s} : 5.0}
        all_values: {*m : [4.0, 4.0]}
      ? !ruby/object:Kernel {name: new}
      : values: {*m : 1.0}
"""
CSV = "benchmark,variant,round,value\nb,2.10,1,0.5\nb,2.10,2,0.5\nb,né,1,2\nb,né,2,2\n"
BENCH = {
    "metadata": {},
    "raw_data": {name: {"b": {"warmup": [9], "bench": [time, time], "rss": 5}} for name, time in [("a", 1), ("z", 4)]},
}
# In each, the second variant takes four times as long.
CLEAN = {
    "ips text": IPS,
    "ips json!": json.dumps([{"name": "a", "ips": 8, "stddev": 0}, {"name": "z", "ips": 2, "stddev": 0}], indent=1),
    "ips hold!": '{"item":"a","samples":[7,9]}\n{"item":"z","samples":[2]}\n',
    "driver text": DRIVER,
    "driver text from a word processor": DRIVER.replace(" - ", " – "),
    "CSV in a fence": f"```csv\n{CSV}```\n",
    "driver Markdown": "# Iteration per second (i/s)\n\n|   |a|z|\n|:--|:--|:--|\n|job|4.000G|1.000G|\n",
    "driver record": RECORD,
    "Benchmark": "Rehearsal ---\na 9.0 0.0 9.0 ( 9.0)\n--- total: 9sec\n"
    " user system total real\n"
    "a: 1.0 0.0 1.0 ( 1.0)\nz: 1.0 0.0 1.0 ( 4.0)\n>avg: 1.0 0.0 1.0 ( 2.5)\n",
    "hyperfine": json.dumps(
        {"results": [{"command": "a", "times": [1, 1]}, {"command": "z", "times": [4, 4]}]}, indent=1
    ),
    "ruby-bench": json.dumps(BENCH, indent=1),
    "CSV": CSV,
}
SAVINGS = {
    "as it is": str.encode,
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a BOM": lambda text: text.encode("utf-16-be"),
    "Windows-1252": lambda text: text.replace("μ", "µ").encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
}


def ratios(*inputs, **options):
    return rubylab.compare(rubylab.load(*inputs, **options))["ratio"].tolist()


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("form", CLEAN)
def test_every_format_however_it_was_saved(lab, form, saving):
    assert ratios(lab.write("file", SAVINGS[saving](CLEAN[form]))) == pytest.approx([4])


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace(",", ";").replace("0.5", "0,5"),
        "sep=;\n" + CSV.replace(",", ";"),
        "My results, March\n\n" + CSV.replace("b,né,1", ",,,\n\nb,né,1"),
        CSV.replace("benchmark,variant,round,value", " Benchmark ,VARIANT,Round,Value (s)"),
        CSV.replace(",", "\t"),
        CSV.replace("0.5", '"0,5"'),
        CSV.replace("0.5", "500 ms").replace(",2\n", ',"2,000.0 ms"\n'),
        CSV + CSV.splitlines()[0],
    ],
)
def test_a_csv_from_a_spreadsheet_reads_like_a_clean_one(lab, text):
    frame = rubylab.load(lab.write("file.csv", text))
    assert frame[["variant", "round", "value"]].values.tolist() == [
        ["2.10", 1, 0.5],
        ["2.10", 2, 0.5],
        ["né", 1, 2],
        ["né", 2, 2],
    ]


def test_own_columns_units_and_pairs(lab):
    path = lab.write("f.csv", "Ruby,run,seed,req_s\n3.0,1,007,10\n3.0,2,007,20\n3.10,1,007,20\n3.10,2,007,41\n")
    with pytest.raises(InputError, match=r'columns=."variant"'):
        rubylab.load(path)
    frame = rubylab.load(path, columns={"variant": "ruby", "value": "req_s", "round": "run"}, paired=True)
    row = rubylab.compare(frame).iloc[0]
    assert [row[key] for key in ("candidate", "better", "method", "verdict")] == [
        "3.10",
        "higher",
        "paired t",
        "improved",
    ]
    assert set(frame["seed"]) == {"007"}


def test_labels_and_verdicts_survive_a_csv(lab):
    frame_of(**{label: [1, 2] for label in AWKWARD_LABELS}).to_csv(lab.folder / "labels.csv", index=False)
    assert rubylab.load(lab.folder / "labels.csv").attrs["variants"] == AWKWARD_LABELS
    frame = rubylab.load(FIXTURES / "result-v1.json")
    frame.to_csv(lab.folder / "again.csv", index=False)
    first, again = (rubylab.compare(each) for each in (frame, rubylab.load(lab.folder / "again.csv")))
    assert again["verdict"].tolist() == first["verdict"].tolist() and again["low"].tolist() == pytest.approx(
        first["low"].tolist(), nan_ok=True
    )


def test_a_result_of_format_version_1_opens_whole():
    frame, samples = rubylab.load(FIXTURES / "result-v1.json"), rubylab.load_samples(FIXTURES / "result-v1.json")
    rows = rubylab.compare(frame).set_index(["benchmark", "candidate"])
    assert rows.loc[("calls (size=10)", "slow"), "ratio"] == pytest.approx(2)
    assert rows.loc[("calls (size=10)", "broken"), "verdict"] == "invalid"
    assert rows.loc[("command", "slow"), "metric"] == "time" and rows.loc[("server", "slow"), "metric"] == "throughput"
    assert set(samples["metric"]) == {"time", "latency", "memory"} and set(samples["phase"]) == {"warmup", "measure"}


def test_a_paste_from_a_pull_request(lab):
    coloured = IPS.replace("4.000k", "\x1b[32m4.000k\x1b[0m")
    faster = IPS.replace("4.000k", "8.000k").replace("4000.0", "8000.0")
    text = f"Nice win!\n\n### Before\n```\n== small\n{coloured}```\n**After:**\n```text\n== small\n{faster}```\n"
    row = rubylab.compare(rubylab.load(lab.write("pr.md", text))).iloc[0]
    assert [row[key] for key in ("benchmark", "baseline", "candidate", "ratio")] == [
        "small / Hash#[] 2:",
        "before",
        "after",
        0.5,
    ]


def test_files_are_replicates_and_names_make_them_variants(lab):
    for side, rate in [("old", 4), ("new", 8)]:
        for number in range(3):
            lab.write(f"{side}/{number}.txt", IPS.replace("4.000k", f"{rate}.0{number}0k").split("Comparison")[0])
    lab.write("old/notes.txt", "remember the milk")
    lab.write("old/.DS_Store", b"\0\1")
    folder = rubylab.compare(rubylab.load(lab.folder / "old"))
    assert folder["n"].tolist() == [3] and ["notes.txt" in warning for warning in folder.attrs["warnings"]] == [True]
    named = rubylab.compare(rubylab.load(f"A=1={lab.folder}/old/?.txt", f"new={lab.folder}/new"))
    assert named[["baseline", "verdict"]].values.tolist() == [["A=1", "improved"], ["A=1", "equivalent"]]


def test_one_run_kept_twice_is_not_two_replicates(lab):
    exported = json.dumps(
        [{"name": "Hash#[] 2:", "ips": 4000.2}, {"name": "# a label that is rather long", "ips": 999.9}]
    )
    frame = rubylab.load(lab.write("a.txt", IPS), lab.write("b.txt", IPS), lab.write("c.json", exported))
    assert len(frame) == 2 and len(frame.attrs["warnings"]) == 2


@pytest.mark.parametrize("version", [1, 2, 3])
def test_rails_ruby_bench_of_every_version(lab, version):
    times = [[1, 3], [2, 4]] if version == 1 else [[1, 2], [2, 2]]
    for name, preload in [("a", None), ("b", "jemalloc.so")]:
        data = {"settings": {"random_seed": 2**70}, "environment": {"RUBY_VERSION": "2.10", "env-LD_PRELOAD": preload}}
        lab.write(
            f"{name}.json",
            json.dumps(data | {"requests": {"times": times}} | ({"version": version} if version > 1 else {})),
        )
    frame = rubylab.load(lab.folder).query("metric == 'throughput'")
    assert frame["value"].tolist() == [1, 1] and set(frame["seed"]) == {str(2**70)}
    assert frame["variant"].tolist() == ["2.10, env-LD_PRELOAD=None", "2.10, env-LD_PRELOAD=jemalloc.so"]


def test_differences_between_results_are_shown(lab):
    text = (FIXTURES / "result-v1.json").read_text()
    other = (
        text.replace('"kernel":"', '"kernel":"patched ')
        .replace('"compiler":"', '"compiler":"clang ')
        .replace("spend size", "spend  size")
    )
    warnings = "\n".join(
        rubylab.load(f"before={lab.write('a.json', text)}", f"after={lab.write('b.json', other)}").attrs["warnings"]
    )
    assert all(f"differ in {what}" in warnings for what in ("kernel", "compiler", "code of calls"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CSV.replace("1,2\n", "1,0\n").replace("value", "value (s)"), "file:4: the time is 0"),
        (CSV.replace("1,2\n", "1,-2\n"), "file:4: the value is -2"),
        (CSV.replace("1,2\n", "1,\n"), "file:4: the value is missing"),
        (CSV.replace("1,2\n", "1,NaN\n"), "file:4: the value 'NaN' is not a number"),
        (CSV.replace("0.5", '"1,500"'), "file:2: '1,500' may be a decimal or thousands"),
        (CSV[:-5], "file:5: .*truncated"),
        ("variant,metric,unit,value\na,m,s,1\nb,m,MB,1\n", "file:3: mixed units"),
        (IPS.replace("4.000k", "0.000"), "file:7: the rate"),
        (IPS[: IPS.index("(±12")], "file:5: .*truncated"),
        (CLEAN["Benchmark"] + "y: 1.000000 0.0", "file:8: .*truncated"),
        (CLEAN["hyperfine"][:70], r"file:\d+: the file is truncated"),
        (CLEAN["ruby-bench"].replace("4", "-4"), r"file:\d+: iteration 1 of b is -4"),
        (RECORD[:-6], r"file:\d+: the YAML is truncated"),
        ("job_warmup_context_result: " + "[" * 100, "limit of 64"),
        ("[" * 5000, "limit of 1024"),
        ('{"format":"rubylab-result","version":99}', "newer rubylab"),
        ('{"format":"rubylab-result","version":1}', "'records' is missing"),
        (gzip.compress(CSV.encode(), mtime=0)[:-9], "gzip data is truncated"),
        ("", "is empty"),
        ((FIXTURES / "result-v1.json").read_text().replace('"type":"end"', '"type":"End"'), "unknown type 'End'"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_file_is_named_with_its_line(lab, text, words):
    with pytest.raises(InputError, match=words):
        rubylab.load(lab.write("file", text))


def test_mixed_time_units_are_converted_and_named(lab):
    frame = rubylab.load(lab.write("file", "variant,unit,value\na,s,1\nb,ms,500\n"))
    assert frame["value"].tolist() == [1, 0.5] and "file:3: mixed units" in frame.attrs["warnings"][0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            CLEAN["hyperfine"].replace('"z",', '"z", "exit_codes": [0, 2],'),
            "file:11: run 2 of 'z' failed with exit code 2",
        ),
        (CLEAN["hyperfine"].replace("4", "0.0"), "run it with -N"),
        (DRIVER.replace("1.000M", "ERROR"), "file:3: 'size 10' failed on 2.5.0"),
    ],
)
def test_a_failed_command_is_invalid(lab, text, words):
    done = lab.command("compare", lab.write("file", text).name, "--format=json")
    assert done.returncode == 3 and words in json.loads(done.stdout)["comparisons"][0]["warnings"][0]


def test_the_size_limit_holds_after_unpacking(lab, monkeypatch):
    monkeypatch.setattr(document, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="limit of 1 MiB"):
        rubylab.load(lab.write("bomb.gz", gzip.compress(b" " * 2**21)))


def test_one_names_files_with_different_labels_are_different_benchmarks(lab):
    for side, factor in [("old", 1), ("new", 2)]:
        for label, rate in [("parse", 10), ("generate", 700)]:
            lab.write(f"{side}/{label}.json", json.dumps([{"name": label, "ips": rate * factor}]))
    table = rubylab.compare(rubylab.load(f"old={lab.folder}/old", f"new={lab.folder}/new"))
    assert table[["benchmark", "ratio", "n"]].values.tolist() == [["generate", 0.5, 1], ["parse", 0.5, 1]]


def test_an_item_reprinted_from_a_saved_file_is_no_new_run(lab):
    rates = {"a": 4000, "b": 2000, "c": 1000}
    for count, label in enumerate(rates, 1):
        comparison = "".join(f"{name}: {rates[name]}.0 i/s\n" for name in list(rates)[:count])
        lab.write(f"{label}.txt", f"{label} {rates[label] // 1000}.000k (± 1.0%) i/s\nComparison:\n{comparison}")
    assert rubylab.load(lab.folder)["variant"].tolist() == ["a", "b", "c"]
    assert rubylab.load(lab.folder / "c.txt")["variant"].tolist() == ["c", "a", "b"]


def test_pairs_across_csv_files_go_by_the_rounds_own_labels(lab):
    old = lab.write("old.csv", "variant,round,value\nx,mon,1\nx,tue,10\n")
    new = lab.write("new.csv", "variant,round,value\nx,tue,20\nx,mon,2\n")
    assert rubylab.compare(rubylab.load(f"a={old}", f"b={new}", paired=True))["high"][0] == pytest.approx(2)
    days = lab.write("1.csv", CSV), lab.write("2.csv", CSV.replace("0.5", "0.6"))
    assert rubylab.compare(rubylab.load(*days, paired=True))["n"][0] == 4


def test_a_dot_that_may_group_thousands_is_refused(lab):
    with pytest.raises(InputError, match=r"file:3: '1\.020' may be"):
        rubylab.load(lab.write("file", "variant;value\na;980\nb;1.020\n"))


def test_a_rare_slow_slice_counts_in_full(lab):
    result = json.loads((FIXTURES / "result-v1.json").read_text())
    process = next(record for record in result["records"] if record["type"] == "round")["processes"][0]
    process["warmup_slices"] = 1
    process["slices"] = {"calls": [1] * 101, "at_us": [0] * 101, "wall_ns": [999, *[10] * 99, 1010]}
    frame = rubylab.load(lab.write("result.json", json.dumps(result)))
    assert frame[frame["variant"] == process["variant"]]["value"].iloc[0] == pytest.approx(20e-9)
