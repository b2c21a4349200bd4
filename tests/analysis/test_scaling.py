"""Exponents, crossovers and cliffs, on curves whose truth is known."""

import json
import math
import re

import numpy as np
import pandas as pd
import pytest

import rubylab
from rubylab import plots, stats
from rubylab.judging import Judging
from rubylab.report import answer
from rubylab.sizing import advise_sizes

ROUND_SIZES = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000]


def runs(sizes=ROUND_SIZES, noise=0.02, seed=1, parameter="size", **costs):
    """Costs are in nanoseconds."""
    chance = np.random.default_rng(seed)
    rows = [
        {"benchmark": f"b ({size})", "family": "b", parameter: size, "variant": variant, "round": number}
        | {"value": 1e-9 * cost(size) * chance.lognormal(0, noise)}
        for size in sizes
        for variant, cost in costs.items()
        for number in range(6)
    ]
    return pd.DataFrame(rows)


def opening(frame, **options):
    return rubylab.show(rubylab.compare(frame, **options)).grid.headlines[0]


def scan(size):
    return 300 + size * size


def table(size):
    return 300 + 30 * size


@pytest.mark.parametrize(
    ("cost", "exponent"),
    [
        (lambda _: 40, 0),
        (lambda n: 30 + 10 * math.log2(n), 0.1),
        (lambda n: 80 + 20 * n**0.5, 0.5),
        (lambda n: 50 + 3 * n, 1),
        (lambda n: 5000 + 2 * n, 1),
        (lambda n: 50 + n * math.log2(n), 1.12),
        (lambda n: 200 + 20 * n + n * n, 2),
        (lambda n: 100 + n**3, 3),
    ],
)
def test_the_exponent_is_that_of_the_large_end_without_the_fixed_cost(cost, exponent):
    (row,) = stats.growth(runs(a=cost)).to_dict("records")
    assert row["exponent"] == pytest.approx(exponent, abs=0.07) and row["high"] - row["low"] < 0.5


def test_a_textbook_quadratic_is_one_at_four_sizes_too():
    frame = runs([1, 10, 100, 1000], a=lambda n: 150 + 50 * n + 3 * n * n).drop(columns=["family", "benchmark"])
    assert stats.growth(frame, "size")["exponent"].item() == pytest.approx(2, abs=0.1)


def test_a_quadratic_with_a_large_cost_for_each_item_is_one_too():
    (row,) = stats.growth(runs(ROUND_SIZES[:10], a=lambda n: 100 + 110 * n + 2.5 * n * n)).to_dict("records")
    assert row["low"] < 2 < row["high"] < row["low"] + 0.15


def test_look_ups_that_outgrow_the_caches_are_not_taken_for_a_quadratic():
    """As measured on Ruby 2.3, in nanoseconds for each key."""
    per_key = {10: 35.6, 100: 37.9, 1000: 49.0, 10_000: 64.4, 100_000: 249.0}
    (row,) = stats.growth(runs(list(per_key), a=lambda n: n * per_key[n])).to_dict("records")
    assert row["exponent"] == pytest.approx(1 + math.log10(249.0 / 64.4), abs=0.03) and row["high"] < 1.9


def test_a_cache_that_overflows_is_not_taken_for_a_power_and_two_sizes_name_no_law():
    frame = runs(a=lambda n: 30 + 18 * (n / 10_000) ** 0.8, b=lambda _: 30)
    assert stats.growth(frame)["exponent"].iloc[0] < 0.2 and "b stays about level" in opening(frame)
    assert re.search(r"a grows from 30.. ns to 4[78].. ns between 1 and 10,000 items", opening(frame))
    two = runs([10, 1000], a=scan, b=table)
    assert np.isinf(stats.growth(two)["high"]).all() and "grows as" not in opening(two)


def test_the_answer_opens_with_the_crossover_and_the_laws():
    frame = runs(sorted([*ROUND_SIZES, 26, 35]), scan=scan, hash=table)
    (row,) = stats.crossovers(frame).to_dict("records")
    assert row["size"] == pytest.approx(30, rel=0.05) and row["low"] < 30 < row["high"] < 1.2 * row["low"]
    assert opening(frame).startswith("On b, hash overtakes scan at about 30 items (95% CI 2")
    assert "; scan grows as n², hash as n, up to 10,000 items." in opening(frame)
    assert opening(frame.sample(frac=1, random_state=1), baseline="hash").startswith("On b, hash overtakes scan")


def test_a_crossovers_interval_holds_the_truth_and_equal_code_has_none():
    found = [stats.crossovers(runs([10, 20, 50, 100], 0.05, seed, scan=scan, hash=table)) for seed in range(30)]
    assert sum(each["low"].item() <= 30 <= each["high"].item() for each in found) >= 28
    assert all(stats.crossovers(runs([10, 20, 50, 100], 0.05, seed, a=scan, b=scan)).empty for seed in range(15))


def test_between_distant_sizes_the_curves_may_cross_anywhere():
    (row,) = stats.crossovers(runs([1, 10, 100, 1000], scan=scan, hash=table)).to_dict("records")
    assert (row["low"], row["high"]) == (10, 100) and row["size"] == pytest.approx(30, rel=0.1)


def test_a_cliff_is_named_and_is_no_part_of_the_exponent():
    frame = runs([1, 2, 5, 8, 9, 12, 20, 40], a=lambda n: 70 * n * (1.6 if n > 8 else 1), b=lambda n: 70 * n)
    (row,) = stats.cliffs(frame).to_dict("records")
    assert (row["variant"], row["before"], row["after"]) == ("a", 8, 9) and row["low"] < 1.6 < row["high"]
    assert "a cliff between 8 and 9 items, where a rises 1." in opening(frame) and "a Hash outgrows" in opening(frame)
    assert list(stats.growth(frame)["exponent"]) == pytest.approx([1, 1], abs=0.06)


def test_neither_a_steep_curve_nor_one_odd_size_is_a_cliff():
    sizes = [2, 5, 8, 9, 20, 50, 70, 71, 100, 200]
    assert stats.cliffs(runs(sizes, cubic=lambda n: n**3, odd=lambda n: n * n / (7 if n == 70 else 1))).empty


@pytest.mark.parametrize(
    ("candidate", "status"),
    [(lambda n: 100 + n * n / 1000, 1), (lambda n: 20 + n * math.log2(n), 0), (lambda n: 10 * n, 0)],
)
def test_a_gate_fails_a_worse_exponent_although_each_size_is_faster(candidate, status):
    found = answer.of(runs(main=table, branch=candidate).assign(invalid=None), Judging(fail_on=("regressed",)), "json")
    printed = json.loads(found.text)
    assert {row["verdict"] for row in printed["comparisons"]} == {"improved"}
    assert found.status == status == len(printed["worse_growth"]) == "".join(found.remarks).count("scales worse")


def test_no_allocation_at_all_is_a_constant():
    frame = runs(noise=0, none=lambda _: 0, each=lambda n: 1e9 * n).assign(metric="allocations", unit="objects")
    assert list(stats.growth(frame)["exponent"]) == pytest.approx([0, 1], abs=1e-6)
    assert "scales worse" in opening(frame) and plots.scaling(frame).get_yscale() == "symlog"


def test_a_count_that_starts_from_nothing_is_judged_by_what_follows():
    costs = {"a": lambda n: 1e9 * n, "b": lambda n: 1e9 * (3 * n + 1) * (n > 12)}
    frame = runs([1, 2, 5, 12, 13, 26, 50], noise=0, **costs).assign(metric="allocations", unit="objects")
    assert stats.growth(frame)["exponent"].iloc[1] == pytest.approx(1, abs=0.03)
    assert "scales worse" not in opening(frame) and "a overtakes b between 12 and 13" in opening(frame)
    assert "b rises from 0 objects to 40 objects" in opening(frame)


def test_taking_a_lesser_cost_out_is_no_worse_scaling():
    sizes = ROUND_SIZES[:10]
    assert "scales worse" not in opening(runs(sizes, old=lambda n: 50 * n**0.5 + n, new=lambda n: n))
    assert "scales worse" in opening(runs(sizes, old=lambda n: 50 * n**0.5, new=lambda n: n))


def test_a_crossover_by_a_jump_may_lie_anywhere_between_its_sizes():
    (row,) = stats.crossovers(runs(a=table, b=lambda n: table(n) * (0.5 if n > 300 else 1.2))).to_dict("records")
    assert (row["low"], row["high"]) == (200, 500)


def test_other_parameters_part_the_curves_and_versions_are_no_sizes():
    kinds = [runs(parameter="rows", a=cost, b=cost).assign(kind=cost.__name__) for cost in (scan, table)]
    frame = pd.concat([each.assign(benchmark=each["benchmark"] + each["kind"]) for each in kinds])
    exponents = stats.growth(frame).groupby("benchmark")["exponent"].mean().round(1)
    assert exponents.to_dict() == {"b (kind=scan)": 2, "b (kind=table)": 1} and "with n for rows" in opening(frame)
    assert "grow" not in opening(runs([3.2, 3.3, 3.4], parameter="version", a=scan, b=table))


def test_a_tables_column_of_sizes_gets_the_sentence_and_the_first_figure(lab):
    frame = runs([1, 10, 100, 1000], scan=scan, hash=table)
    frame[["variant", "size", "value"]].assign(unit="s").to_csv(lab.folder / "sizes.csv", index=False)
    loaded = rubylab.load(lab.folder / "sizes.csv")
    _, sentence, figure, *_ = rubylab.write_report(loaded, lab.folder / "r.md").read_text().split("\n\n")
    assert sentence.startswith("hash overtakes scan") and "r-1-scaling.png" in figure


def test_runs_without_sizes_are_refused_by_name():
    with pytest.raises(rubylab.InputError, match="name a `parameter`"):
        stats.growth(runs([5], a=scan))


def chosen_sizes(**costs):
    def look(sizes):
        times = [
            [{"variant": name, "seconds": [cost(size)], "objects": 0} for name, cost in costs.items()] for size in sizes
        ]
        return {"sizes": sizes, "times": times}

    looks = [look([size]) for size in ROUND_SIZES]
    while "look" in (advice := advise_sizes(ROUND_SIZES, looks, {})):
        looks.append(look(advice["look"]))
    return set(advice["sizes"]) - set(ROUND_SIZES)


def test_sizes_are_added_round_a_crossing_and_on_both_sides_of_a_cliff():
    assert chosen_sizes(a=lambda n: n, b=lambda n: 2 * n) == set()
    assert chosen_sizes(a=lambda n: n, b=lambda _: 300) == {260, 300, 340}
    assert chosen_sizes(a=lambda n: (100 + n / 50) * (1.5 if n > 615 else 1)) == {615, 616}
