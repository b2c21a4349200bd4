"""What the frame's columns hold, and that a verdict depends on nothing else."""

import json

import numpy as np
import pandas as pd
import pytest

import rubylab
from rubylab import InputError, plots, stats, wording
from rubylab.report import sections
from support import FIXTURES, RECORDED, codes, frame_of, result_with

V1 = FIXTURES / "v1"
BANNER = "ruby 3.4.1 (2024-12-25 revision 48d4efcb85) +YJIT +PRISM [x86_64-linux]"


def verdicts(frame, **options):
    table = rubylab.compare(frame, **options).drop(columns="notes")
    return table.sort_values(["benchmark", "metric", "candidate"], ignore_index=True)


def scrambled(frame):
    rows = frame.sample(frac=1, random_state=1)
    rows.attrs = {}
    return rows


@pytest.mark.parametrize("options", [{}, {"metric": "all"}, {"method": "permutation", "paired": False}])
@pytest.mark.parametrize(
    "path", [V1 / "code.json", V1 / "command.json", V1 / "server.json"], ids=lambda path: path.stem
)
def test_no_verdict_depends_on_the_order_of_rows_or_on_attrs(path, options):
    frame = rubylab.load(path)
    pd.testing.assert_frame_equal(verdicts(scrambled(frame), **options), verdicts(frame, **options), check_exact=True)


def test_a_permutation_test_of_many_runs_draws_the_same_in_any_order():
    values = np.random.default_rng(1).lognormal(0, 0.1, (2, 30))
    frame = frame_of(a=values[0], b=values[1])
    for rows, paired in [(frame, True), (frame.drop(columns="round"), None)]:
        options = {"baseline": "a", "method": "permutation", "paired": paired}
        pd.testing.assert_frame_equal(verdicts(scrambled(rows), **options), verdicts(rows, **options))


def test_sorting_one_frame_and_concatenating_another_keeps_each_baseline():
    script, server = rubylab.load(V1 / "script.json"), rubylab.load(V1 / "server.json")
    expected = {frame["benchmark"][0]: frame.attrs["variants"][0] for frame in (script, server)}
    for ascending in (True, False):
        table = rubylab.compare(pd.concat([script.sort_values("variant", ascending=ascending), server[::-1]]))
        assert dict(zip(table["benchmark"], table["baseline"], strict=True)).items() >= expected.items()


def test_a_sorted_frame_keeps_its_baseline_main_metric_and_notes_through_a_csv(lab):
    frame = rubylab.load(V1 / "command.json", V1 / "script.json")
    scrambled(frame).to_csv(lab.folder / "saved.csv", index=False)
    again = rubylab.load(lab.folder / "saved.csv")
    pd.testing.assert_frame_equal(verdicts(again), verdicts(frame))
    assert "Take care" in str(sections.answer(rubylab.compare(again)))
    assert list(again.columns) == list(frame.columns) and set(again["at"]) == set(frame["at"])


def test_samples_keep_their_baseline_and_main_metric_in_any_order():
    samples = rubylab.load_samples(V1 / "server.json")
    backwards = samples[::-1]
    backwards.attrs = {}
    for analysis in (stats.percentiles, lambda rows: rubylab.compare(stats.throughput(stats.client_totals(rows)))):
        expected, found = (analysis(rows).select_dtypes("number") for rows in (samples, backwards))
        assert np.sort(found.to_numpy(), axis=0) == pytest.approx(np.sort(expected.to_numpy(), axis=0), nan_ok=True)


def test_frames_that_were_loaded_apart_say_that_row_order_chose_the_baseline(lab):
    old, new = (rubylab.load(lab.write(f"{name}.csv", f"variant,value\n{name},1\n{name},2\n")) for name in ("z", "a"))
    table = rubylab.compare(pd.concat([old, new]))
    assert table["baseline"][0] == "z" and codes(table.attrs) == {"baseline_undecided"}
    assert rubylab.compare(pd.concat([old, new]), baseline="a").attrs["warnings"] == []


def test_the_main_metric_of_a_frame_built_by_hand_does_not_go_by_its_rows():
    parts = [frame_of(a=[1, 2], b=[3, 4]).assign(metric=name) for name in ("allocations", "zeal", "time")]
    for order in (parts, parts[::-1]):
        assert rubylab.compare(pd.concat(order))["metric"].tolist() == ["time"]


def test_rows_that_disagree_on_the_direction_are_refused():
    with pytest.raises(InputError, match="lower in some rows and as higher in others"):
        rubylab.compare(frame_of(a=[1, 2], b=[3, 4]).assign(better=["lower", "lower", "higher", "higher"]))


def test_a_users_edit_of_the_text_columns_wins_over_the_stored_notes():
    frame = rubylab.load(V1 / "script.json")
    row = rubylab.compare(frame.assign(warning="mine", invalid=np.where(frame["variant"] == "each", "no", None))).iloc[
        1
    ]
    assert (row["verdict"], row["warnings"], codes(row)) == ("invalid", ["no", "mine"], {"text"})


def test_a_benchmark_called_geometric_mean_is_a_benchmark():
    frame = pd.concat([frame_of("geometric mean", a=[1, 1, 1], b=[2, 2, 2]), frame_of("x", a=[1, 1, 1], b=[8, 8, 8])])
    comparisons = rubylab.compare(frame)
    assert wording.sentence(comparisons.iloc[0]).startswith("On geometric mean, b is 2.00x slower")
    rows = {row[0]: row for row in rubylab.show(comparisons).grid.rows}
    assert rows["geometric mean"][-2] == "3" and rows["geometric mean (overall)"][-3].startswith("4.00x slower")
    index = stats.speed_index(frame).query("variant == 'b'")
    assert index["speed"].tolist() == pytest.approx([1 / 2, 1 / 8, 1 / 4])
    assert index["is_mean"].tolist() == [False, False, True]
    assert [line.get_linewidth() > 2 for line in plots.trend(frame).lines] == [False, False, True]


def test_a_label_that_quotes_a_warning_is_not_taken_for_one():
    frame = frame_of(a=[1, 2], b=[3, 4]).assign(warning="it never returns another value than the first")
    assert "Take care" not in str(sections.answer(rubylab.compare(frame)))


def test_a_mean_goes_by_the_margin_of_its_rows_after_a_concat():
    tables = [rubylab.compare(frame_of(name, a=[100] * 3, b=[105] * 3), margin="10%") for name in "xy"]
    joined = pd.concat(tables)
    joined.attrs = {}
    assert stats.geometric_mean(joined)["verdict"].tolist() == ["equivalent"]


def test_a_table_with_only_the_columns_of_the_first_release_is_still_shown():
    comparisons = rubylab.compare(rubylab.load(RECORDED / "allocators.json.gz"))
    shown = str(rubylab.show(comparisons.drop(columns=["notes", "test", "margin"])))
    assert shown.splitlines()[:2] == str(rubylab.show(comparisons)).splitlines()[:2]
    assert "1.028x faster (95% CI 1.011-1.046)  14  improved" in shown and "[3] Anything beyond" in shown


def described(frame):
    rows = frame.drop_duplicates("variant").set_index("variant")[["revision", "ruby", "jit"]]
    return {variant: [None if pd.isna(cell) else cell for cell in row] for variant, row in rows.iterrows()}


def test_a_result_says_when_and_what_each_run_was(lab):
    text = (V1 / "code.json").read_text().replace('"revision":"own"', '"other":"own"')
    frame = rubylab.load(lab.write("code.json", text))
    found = described(frame)
    assert found["main"] == [
        "8940db376b86",
        "ruby 4.0.6 (2026-07-14 revision 03b6d3f889) +PRISM [x86_64-linux]",
        "none",
    ]
    assert found["patch"][::2] == ["8940db376b86-dirty", "yjit"] and found["broken"] == [None] * 3
    first_round = next(record for record in json.loads(text)["records"] if record["type"] == "round")
    assert frame["at"].min().timestamp() == pytest.approx(first_round["at"], abs=1e-3, rel=0)
    assert set(rubylab.load(V1 / "command.json")["revision"]) == {"2.7.2", "2.7.3"}


def test_a_parameter_replaces_a_descriptive_column_and_makes_way_for_a_needed_one():
    assert set(rubylab.load(V1 / "code.json")["revision"]) == {"own"}
    frame = rubylab.load(V1 / "floor-parameter.json")
    assert set(frame["parameter_floor"]) == {1} and frame["floor"].max() < 1e-6
    assert rubylab.compare(frame)["n"].tolist() == [2]


def test_a_banner_describes_only_the_report_below_it(lab):
    def report(label, banner="", saved=""):
        return f"{banner}\nCalculating ---\n{label} 1.000k (± 1.0%) i/s\nComparison:\n{label}: 1000.0 i/s\n{saved}"

    old = "ruby 2.6.6p146 (2020-03-31 revision 67876) +JIT [x86_64-linux]"
    java = "jruby 9.4.8.0 (3.1.4) 2024-07-02 OpenJDK 64-Bit Server VM 17 +jit [x86_64-linux]"
    text = report("a", BANNER, "saved: 5.0 i/s\n") + report("b", old) + report("c") + report("d", java)
    assert described(rubylab.load(lab.write("log.txt", text))) == {
        "a": [None, BANNER, "yjit"],
        "saved": [None, None, None],
        "b": [None, old, "mjit"],
        "c": [None, None, None],
        "d": [None, java, None],
    }


def test_other_tools_give_what_they_know(lab):
    driver = f"new: {BANNER}\nCalculating ---\n      old     new\njob  4.000M  1.000M i/s\n"
    assert described(rubylab.load(lab.write("driver.txt", driver))) == {
        "old": [None] * 3,
        "new": [None, BANNER, "yjit"],
    }
    bench = json.dumps({"raw_data": {"x": {"b": {"bench": [1], "RUBY_DESCRIPTION": BANNER}}}})
    assert described(rubylab.load(lab.write("bench.json", bench))) == {"x": [None, BANNER, "yjit"]}
    environment = {"RUBY_VERSION": "2.5.0", "discourse_revision": "c0c6cb8\n"}
    rails = json.dumps({"version": 2, "settings": {}, "environment": environment, "requests": {"times": [[1]]}})
    frame = rubylab.load(lab.write("rails_ruby_bench_1500000000.json", rails))
    assert described(frame) == {"2.5.0": ["c0c6cb8", "2.5.0", None]} and frame["at"][0].timestamp() == 1.5e9


def test_a_csv_gives_them_in_any_spelling_and_no_date_is_guessed(lab):
    path = lab.write("a.csv", "variant,value,Ruby,sha,AT\nx,1,3.10,abc,2025-03-04T10:00+02:00\ny,2,,def,2025-03-05\n")
    frame = rubylab.load(path, columns={"revision": "sha"})
    assert described(frame) == {"x": ["abc", "3.10", None], "y": ["def", None, None]} and frame["Ruby"][0] == "3.10"
    assert frame["at"].astype(str).tolist() == ["2025-03-04 08:00:00+00:00", "2025-03-05 00:00:00+00:00"]
    assert rubylab.load(lab.write("b.csv", "variant,value,at\nx,1,3/4/2025\n"))["at"].tolist() == ["3/4/2025"]


def test_stolen_time_is_taken_off_time_and_samples_carry_gc_time_and_allocations(lab):
    slices = {"calls": [1, 2, 4], "at_us": [0, 1, 2], "wall_ns": [900, 500, 700], "stolen_ns": [0, 300, 300]}
    slices |= {"gc_ns": [0, 0, 200], "gc_runs": [0, 0, 1], "allocations": [9, 6, 12]}
    path = result_with(lab, slices=slices, warmup_slices=1)
    values = rubylab.load(path).groupby("metric")["value"].first()
    assert values[["time", "wall_time"]].tolist() == pytest.approx([100e-9, 200e-9])
    samples = rubylab.load_samples(path).head(3)
    assert samples["value"].tolist() == pytest.approx([900e-9, 100e-9, 100e-9])
    assert samples["gc_time"].tolist() == pytest.approx([0, 0, 50e-9]) and samples["allocations"].tolist() == [9, 3, 3]
    assert rubylab.load_samples(V1 / "server.json")[["gc_time", "allocations"]].isna().all(axis=None)


def test_load_takes_lists_and_says_what_it_cannot_take():
    paths = [V1 / "script.json", str(V1 / "server.json")]
    for load in (rubylab.load, rubylab.load_samples):
        pd.testing.assert_frame_equal(load(paths), load(*paths))
        pd.testing.assert_frame_equal(load(iter(paths[:1]), tuple(paths[1:])), load(*paths))
    for given, words in [([], "at least one"), ({"a": paths[0]}, "not a dict"), ([None], "not a NoneType")]:
        with pytest.raises(InputError, match=words):
            rubylab.load(given)
