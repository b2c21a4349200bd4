"""Other people's real files give the figures that their authors published."""

import json

import pandas as pd
import pytest

import rubylab
from rubylab import lab, stats
from support import public_data


def ratios(*names, **options):
    table = rubylab.compare(rubylab.load(*(public_data(f"results/{name}") for name in names)), **options)
    return {(row.benchmark, row.candidate): row.ratio for row in table.itertuples()}


def test_every_result_file_is_read():
    files = [path for path in public_data("results").rglob("*.*") if "expected" not in path.name]
    assert len(files) >= 29
    for path in files:
        frame = rubylab.load(path)
        assert (frame["value"] > 0).all() and len(stats.summarize(frame)), path


@pytest.mark.parametrize(
    ("name", "baseline", "candidate", "stated"),
    [
        ("benchmark-ips/fast-ruby_ruby2.2_old_layout.txt", "attr_accessor", "getter_and_setter", 1.12),
        ("benchmark-ips/fast-ruby_ruby2.2_slow.txt", "While Loop", "Kernel loop", 2.41),
        ("benchmark-ips/fast-ruby_ruby2.3_sameish.txt", "Hash#[]", "Hash#[] &&", 2.18),
        ("benchmark-ips/fast-ruby_ruby3.4_per_iteration.txt", None, "Enumerable#select.last", 25.09),
        ("benchmark-ips/ruby-json_2024_baseline_order.txt", "oj", "json", 2.36),
        ("benchmark-ips/v2.15.1_console.txt", None, "oj", 1.42),
        ("benchmark-ips/v2.15.1_json_export.json", None, "oj", 1.42),
        ("benchmark-ips/v2.15.1_save.json", None, "oj", 1.42),
        ("benchmark-driver/readme_compare_multi.txt", None, "2.5.0", 1.51),
        ("benchmark-driver/readme_compare_single.txt", "2.5.0", "2.4.1", 1.04),
    ],
)
def test_stated_ratios_and_no_verdict_from_one_process(name, baseline, candidate, stated):
    table = rubylab.compare(rubylab.load(public_data(f"results/{name}")), baseline)
    assert round(table[table["candidate"] == candidate]["ratio"].iloc[0], 2) == stated
    assert set(table["verdict"]) == {"inconclusive"}


def test_the_three_renderings_of_one_driver_record_agree():
    record, text, markdown = (ratios(f"benchmark-driver/result_10_aref.yml{ending}") for ending in ("", ".txt", ".md"))
    assert len(record) == 10 and text == pytest.approx(record, rel=1e-5) and markdown == pytest.approx(record, rel=1e-3)


def test_derailed():
    frame = rubylab.load(
        *(public_data(f"results/stdlib-benchmark/derailed_{side}.bench.txt") for side in ("loser", "winner"))
    )
    loser, winner = stats.summarize(frame).to_dict("records")
    assert (winner["n"], round(winner["median"], 4), round(loser["median"] / winner["median"], 4)) == (
        100,
        11.3844,
        1.0062,
    )


def test_hyperfine_summaries_match_their_times():
    for name in ("one", "two"):
        path = public_data(f"results/hyperfine/bencher_{name}.json")
        medians = [result["median"] for result in json.loads(path.read_text())["results"]]
        assert stats.summarize(rubylab.load(path))["median"].tolist() == pytest.approx(medians)


def test_a_truffleruby_warm_up_curve():
    samples = rubylab.load_samples(public_data("results/ruby-bench/tr23-hexapdf.json"))
    assert samples["value"].max() < 13 and "holds no times" in samples.attrs["warnings"][0]
    assert stats.warmup(samples)["shape"].tolist() == ["warm-up"]


def test_rails_ruby_bench():
    folder = public_data("results/rails-ruby-bench")
    expected, path = (
        json.loads((folder / "1495220730.expected.json").read_text()),
        folder / "rails_ruby_bench_1495220730.json",
    )
    totals = stats.client_totals(rubylab.load_samples(path))
    assert totals["value"].tolist() == pytest.approx(expected["thread_totals_s"])
    assert [rubylab.load(path)["value"][0], stats.throughput(totals)["value"][0]] == pytest.approx(
        [expected["throughput_req_s"]] * 2
    )
    boots = stats.summarize(rubylab.load(folder / "startup")).set_index("variant")["median"]
    assert boots.round(3).to_dict() == {"2.3.4": 6.547, "2.4.1": 5.852}


def test_the_hash_table_change():
    names = {"hash_table": "variant", "run": "round", "thread_total_s": "value"}
    totals = pd.read_csv(public_data("published/hash_table_thread_totals.csv")).rename(columns=names)
    totals = totals.assign(benchmark="Discourse", metric="client_total", unit="s", phase="measure")
    assert stats.percentiles(totals, [50, 90])["pooled"].round(3).tolist() == [17.312, 16.577, 17.954, 17.417]
    for runs in (stats.throughput(totals), lab.published("hash-table-runs")):
        assert rubylab.compare(runs)[["ratio", "low", "high"]].iloc[0].tolist() == pytest.approx(
            [1.0398, 1.0269, 1.0528], abs=6e-5
        )


def test_the_published_tables_with_their_own_column_names():
    def load(name, **columns):
        return rubylab.load(public_data(f"published/{name}.csv"), columns=columns)

    cells = load("random_seed_mean_throughput", variant="ruby_version", value="mean_throughput_req_s").pivot_table(
        "value", "variant", "seed"
    )
    assert (
        round((cells.max(axis=1) / cells.min(axis=1)).max(), 2) == 1.02
        and round((cells.max() / cells.min()).max(), 2) == 1.48
    )

    saved = 100 * (
        1
        - rubylab.compare(
            load("allocator_run_percentiles", variant="allocator", benchmark="percentile", value="thread_total_s")
        )["ratio"]
    )
    assert saved.round(2).tolist() == [9.82, 13.38, 4.40, 11.30, 4.27, 11.25, 4.15, 11.25, 2.80, 10.62]

    warmups = load(
        "discourse_warmups_throughput",
        variant="ruby_version",
        benchmark="warmup_iterations",
        round="run",
        value="throughput_req_s",
    )
    assert stats.summarize(warmups)["n"].tolist() == [11] * 9 and set(warmups["better"]) == {"higher"}
