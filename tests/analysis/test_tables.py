"""No row of a table or a JSON file is dropped, pooled or turned round in silence."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rubylab
from rubylab import InputError
from support import FIXTURES, codes, frame_of

SAVINGS = {
    "as it is": str.encode,
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.replace("\n", "\r\n").replace("μ", "µ").encode("cp1252"),
}


def ips(**rates):
    rows = [f"{label:>20} {rate:10.3f}k (± 1.0%) i/s  ({1000 / rate:.2f} μs/i)\n" for label, rate in rates.items()]
    return f"Calculating -------------------------------------\n{''.join(rows)}\n"


def rows(header, *groups):
    return f"{header}\n" + "".join(
        f"{before}{size * n:g}{after}\n" for before, size, after in groups for n in (99, 100, 101)
    )


# Each text with its ratios, or with the words by which it is refused.
CASES = {
    "after is listed first": (f"After:\n{ips(parse=20)}Before:\n{ips(parse=10)}", [0.5]),
    "after is first and slower": (f"After:\n{ips(parse=5)}Before:\n{ips(parse=10)}", [2]),
    "before this commit": (f"Before this commit:\n{ips(a=10, b=8)}After this commit:\n{ips(a=5, b=4)}", [2, 2]),
    "two sections": (f"== small\n{ips(old=10, new=20)}== large\n{ips(old=2, new=3)}", [0.5, 0.67]),
    "in a comment of Ruby": ("".join(f"# {line}\n" for line in ips(old=10, new=20).splitlines()), [0.5]),
    "a rate": (rows("variant,value,unit", ("a,", 1, ",ops/μs"), ("b,", 2, ",ops/μs")), [2]),
    "two units of time": (rows("variant,value,unit", ("a,", 1, ",ms"), ("b,", 1500, ",μs")), [1.5]),
    "a column for each variant": ("before (ms),after (ms)\n10,20\n11,22\n9,18\n", [2]),
    "JSON lines": (rows("", ('{"variant":"a","value":', 1, "}"), ('{"variant":"b","value":', 3, "}")).lstrip(), [3]),
    "one variant": (rows("variant,value", ("a,", 1, "")), []),
    "an open quote": (rows("variant,value", ("a,", 1, "")) + '"b,1\n', ":5: a quote"),
    "time and bytes": (rows("variant,value,unit", ("a,", 1, ",s"), ("b,", 1, ",MB")), "mixed units"),
    "extremes": (rows("variant,value", ("a,", 1e-300, ""), ("b,", 1e300, "")), "not between"),
}


def compared(lab, text, metric=None, **options):
    return rubylab.compare(rubylab.load(lab.write("file", text), **options), metric=metric)


def halved(header="variant,value", after=""):
    return f"{header}\n" + "".join(
        f"{name},{n * size}{after}\n" for name, size in [("a", 2), ("b", 1)] for n in (50, 51, 52)
    )


@pytest.mark.parametrize("name", CASES)
def test_each_case_however_it_was_saved(lab, name):
    text, expected = CASES[name]
    for save in SAVINGS.values():
        if isinstance(expected, str):
            with pytest.raises(InputError, match=expected):
                compared(lab, save(text))
        else:
            assert compared(lab, save(text))["ratio"].round(2).tolist() == expected


@given(
    st.text("aZ µéñß±€“ü", min_size=1, max_size=6).map(str.strip).filter(bool)
    | st.sampled_from(["日本語", "🚀", "Привет", "é", "naïve café"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]),
)
def test_a_label_survives_every_encoding_that_can_hold_it(tmp_path_factory, label, encoding):
    path = tmp_path_factory.getbasetemp() / "labels.csv"
    data = f"variant,value\nx{label},1\nb,2\n".encode(encoding, errors="ignore")
    path.write_bytes(data)
    assert rubylab.load(path)["variant"][0] == data.decode(encoding).split("\n")[1][:-2].strip()


def test_labels_that_differ_only_in_unicode_normalisation_are_one(lab):
    assert set(rubylab.load(lab.write("file", "variant,value\ncaf\u00e9,1\ncafe\u0301,2\n"))["variant"]) == {"café"}


@pytest.mark.parametrize(
    ("unit", "verdict"),
    [
        ("ops/us", "regressed"),
        ("MB/s", "regressed"),
        ("jobs/h", "regressed"),
        ("ms/req", "improved"),
        ("ms.", "improved"),
    ],
)
def test_a_units_direction_is_known(lab, unit, verdict):
    assert compared(lab, halved("variant,value,unit", f",{unit}"))["verdict"].tolist() == [verdict]


def test_an_unknown_direction_is_asked_for(lab):
    for text, options in [(halved("variant,value,unit", ",points"), {}), (halved("variant,score"), {"value": "score"})]:
        row = compared(lab, text, columns=options).iloc[0]
        assert row["verdict"] == "inconclusive" and "direction_unknown" in codes(row)
        assert compared(lab, text, columns=options, better="higher")["verdict"][0] == "regressed"
    assert compared(lab, halved("variant,value,unit,better", ",i/s,higher"))["verdict"][0] == "regressed"


def test_a_frame_whose_unit_and_direction_disagree_is_a_caution():
    frame = frame_of(a=[1, 2], b=[3, 4]).assign(metric="m", better="lower")
    found = {unit: codes(rubylab.compare(frame.assign(unit=unit)).iloc[0]) for unit in ("req/s", "i/s", "ms")}
    assert [unit for unit in found if "direction_contrary" in found[unit]] == ["req/s", "i/s"]


def test_rows_of_another_metric_are_named_also_beside_a_csv(lab):
    text = "variant,metric,value\na,time,1\nb,time,2\nc,tme,3\n"
    assert {"several_metrics", "metric_missing"} <= codes(compared(lab, text).attrs)
    done = lab.command("compare", "file", "--format=csv")
    assert "'c' has runs" in done.stderr and done.stdout.splitlines()[1].endswith(",rows")


def test_two_stray_quotes_do_not_swallow_the_rows_between_them(lab):
    with pytest.raises(InputError, match="file:3: a quote opens"):
        compared(lab, 'variant,value,note\na,1,\nb,1,"again\nb,9,\nb,9,8" disk\n')
    with pytest.raises(InputError, match="file:4: the value 'x'"):
        compared(lab, 'variant,value,note\na,1,"two\nlines"\nb,x,\n')


@pytest.mark.parametrize(
    "text",
    [
        "run,after,before\n1,2,1\n2,4,2\n3,6,3\n",
        "Run;before (ms);after (s)\n1;1000;2,0\n2;2000;4,0\n3;3000;6,0\n",
        "My timings\n\nbefore\tafter\n1\t2\n2\t4\n3\t6\n",
        "benchmark,before,after,note\nx,1,2,\nx,2,4,slow\nx,3,,\nx,,6,\n",
        '{"before": 1, "after": 2}\n{"before": 2, "after": 4}\n{"before": 3, "after": 6}\n',
    ],
)
def test_a_wide_table_has_a_column_for_each_variant(lab, text):
    table = compared(lab, text)
    assert table[["baseline", "candidate", "n"]].values.tolist() == [["before", "after", 3]]
    assert table["ratio"][0] == pytest.approx(2) and "read_as_wide" in codes(table.attrs)


def test_a_wide_table_without_a_value_says_so(lab):
    with pytest.raises(InputError, match="no values under this header"):
        rubylab.load(lab.write("empty.csv", "run,3.3,3.4\n1,,\nrun,3.3,3.4\n"))


@pytest.mark.parametrize("header", ["time,memory", "size,elapsed", "3.3,3.4"])
def test_columns_that_may_not_be_variants_name_both_flags(lab, header):
    with pytest.raises(InputError, match=r'columns={"variant".*variants_from="columns"'):
        compared(lab, f"{header}\n1,2\n2,4\n")
    assert len(compared(lab, f"{header}\n1,2\n2,4\n", variants_from="columns")) == 1


def test_a_bad_first_cell_hides_no_column_and_no_row_passes_for_a_header(lab):
    with pytest.raises(InputError, match="file:2: the value 'n/a'"):
        compared(lab, "run,a,b,c\n1,1,n/a,1\n2,1,2,1\n")
    with pytest.raises(InputError, match="needs the columns"):
        compared(lab, "benchmark,round,value\nx,1,20.5\nx,2,21.5\nx,3,22.5\n")


def test_json_stays_json_under_an_ascii_locale(lab):
    lab.write("file", '```\n{"variant": "é", "value": 1}\n# again\n{"variant": "b", "value": 1}\n```\n')
    done = lab.command("compare", "file", "--format=json", env={"PYTHONIOENCODING": "ascii"})
    assert json.loads(done.stdout)["comparisons"][0]["baseline"] == "é"


def test_json_lines_lose_only_a_garbled_line(lab):
    lines = [json.dumps({"ruby": name, "ms": value}) for name, value in [("a", 1), ("a", 2), ("b", 2), ("b", 4)]]
    text = "\n".join([*lines[:2], '{"ruby": "b", "m', *lines[2:]])
    table = compared(lab, text, columns={"variant": "ruby", "value": "ms"})
    assert table["candidate_value"][0] == pytest.approx(8**0.5 / 1000) and "file:3: " in table.attrs["warnings"][0]


def test_a_workbook_is_told_to_be_saved_as_csv(lab):
    for start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        with pytest.raises(InputError, match="save it as CSV"):
            compared(lab, start + bytes(range(256)))


def test_runs_of_different_code_are_pooled_only_when_asked(lab):
    text = (FIXTURES / "v1/script.json").read_text()
    lab.write("1.json", text)
    lab.write("2.json", text.replace('"id":"', '"id":"2').replace("Benchmark.ips", "sleep 0; Benchmark.ips"))
    commits = "variant,commit,value\na,c1,2\na,c2,2.1\nb,c3,1\nb,c3,1.01\n"
    for path in (lab.folder / "?.json", lab.write("runs.csv", commits)):
        row = rubylab.compare(rubylab.load(path)).iloc[0]
        assert row["verdict"] == "inconclusive" and "different_code_pooled" in codes(row)
        assert rubylab.compare(rubylab.load(path, pool=True))["low"][0] > 0


def test_hyperfines_memory_has_a_verdict_only_where_it_is_each_processs_own(lab):
    def memory(*sizes):
        results = [{"command": str(at), "times": [1, 2], "memory_usage_byte": own} for at, own in enumerate(sizes)]
        return compared(lab, json.dumps({"results": results}), "peak_memory").iloc[0]

    assert "memory_of_all_children" in codes(memory([900, 901], [901, 901]))
    assert memory([900, 901], [100, 101])["verdict"] == "improved"


def test_a_saved_report_is_its_iterations_over_its_time_and_the_same_run_as_its_export(lab):
    lab.write("save.json", json.dumps([{"item": "a", "measured_us": 2e6, "iter": 8, "samples": [16, 16 / 7]}]))
    assert rubylab.load(lab.folder / "save.json")["value"].tolist() == [0.25]
    for rate in (4, 64 / 7):
        lab.write("json.json", json.dumps([{"name": "a", "ips": rate}]))
        assert len(rubylab.load(lab.folder)) == 1


def test_ruby_benchs_ractors_are_benchmarks_and_its_placeholders_are_no_results(lab):
    entries = {"r": {"bench": [1, 9], "bench_by_ractors": {"0": [1], "8": [9]}}, "p": {"bench": [0.001]}}
    table = compared(lab, json.dumps({"raw_data": {"a": entries, "b": entries}}))
    assert table["benchmark"].tolist() == ["r (ractors=0)", "r (ractors=8)"] and "placeholder_times" in codes(
        table.attrs
    )


def test_a_drivers_record_says_which_way_is_better(lab):
    record = """job_warmup_context_result:
      ? {name: job}
      : false:
          ? {name: a}
          : {values: {? &m {unit: points, larger_better: true} : 1}, all_values: {*m : [1, 1.01]}}
          ? {name: b}
          : {values: {*m : 2}, all_values: {*m : [2, 2.01]}}
    """
    assert compared(lab, record)["verdict"][0] == "improved"
