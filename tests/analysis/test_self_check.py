"""A run's check of itself, on frames in which the answer is known."""

import json

import numpy as np
import pytest

import rubylab
from rubylab import schema
from rubylab.readers.slice_times import SliceTimes
from support import FIXTURES, case_of, codes, frame_of, result_with

ROUNDS = 12
DOUBTS = {"changes_with_age", "depends_on_slice_length", "witness_disagrees", "depends_on_machine"}


def run(random, *, late=1.0, long=1.0, witness=1.0, ageing=1.0):
    """A true ratio of 2, with these factors on the candidate. Its round 0 is the witness."""

    def noise():
        return np.exp(random.normal(0, 0.01, ROUNDS))

    first = np.arange(ROUNDS) == 0
    return frame_of(a=noise(), b=2 * noise() * np.where(first, witness, 1)).assign(
        late_factor=np.concatenate([noise(), late * noise()]),
        long_factor=np.concatenate([noise(), long * noise()]),
        old_factor=np.concatenate([np.where(first, 1, np.nan), np.where(first, ageing, np.nan)]),
    )


def judge(frame):
    return rubylab.compare(frame, paired=True).iloc[0]


@pytest.mark.parametrize(
    ("factors", "code", "other_ratio"),
    [
        ({"late": 0.9}, "changes_with_age", 1.8),
        ({"long": 1.1}, "depends_on_slice_length", 2.2),
        ({"witness": 1.4, "ageing": 1.4}, "witness_disagrees", 2.7),
    ],
)
def test_a_disagreement_is_said_first_and_the_interval_covers_it(factors, code, other_ratio):
    row = judge(run(np.random.default_rng(1), **factors))
    assert case_of(row["notes"][0]) == code and codes(row) & DOUBTS == {code}
    assert row["low"] < min(2, other_ratio) and max(2, other_ratio) < row["high"]


def test_a_witness_that_was_odd_from_its_start_is_no_sign_of_age():
    assert not codes(judge(run(np.random.default_rng(1), witness=1.4))) & DOUBTS


def test_a_change_that_the_wider_interval_no_longer_shows_is_inconclusive():
    frame = run(np.random.default_rng(1))
    assert judge(frame)["verdict"] == "regressed"
    assert judge(run(np.random.default_rng(1), late=0.6))["verdict"] == "inconclusive"


def test_what_the_machine_does_to_both_sides_raises_no_doubt():
    frame = run(np.random.default_rng(1))
    assert not codes(judge(frame.assign(late_factor=1.5 * frame["late_factor"]))) & DOUBTS


def test_an_honest_run_is_seldom_doubted():
    random = np.random.default_rng(2)
    assert sum(bool(codes(judge(run(random))) & DOUBTS) for _ in range(150)) <= 3


def test_processes_that_never_settled_are_never_equivalent(lab):
    steady, unsteady = (rubylab.load(result_with(lab, unsettled=cause)) for cause in (None, "gc"))
    steady, unsteady = (frame[frame["variant"] != "sum"] for frame in (steady, unsteady))
    assert rubylab.compare(steady, margin=0.99)["verdict"].iloc[0] == "equivalent"
    row = rubylab.compare(unsteady, margin=0.99).iloc[0]
    assert row["verdict"] == "inconclusive" and "GC's share of its time was still changing" in row["warnings"][0]


def test_an_invalid_row_gives_its_cause_before_any_caution(lab):
    frame = rubylab.load(result_with(lab, unsettled="gc"))
    failed = frame["variant"] == frame["variant"].unique()[1]
    row = rubylab.compare(frame.assign(invalid=np.where(failed, "it crashed", None))).iloc[0]
    assert row["verdict"] == "invalid" and "it crashed" in row["warnings"][0] and "no_steady_state" in codes(row)


def test_the_check_survives_a_csv_file(lab):
    frame = run(np.random.default_rng(1), late=0.9)
    frame.to_csv(lab.folder / "runs.csv", index=False)
    assert "changes_with_age" in codes(judge(rubylab.load(lab.folder / "runs.csv")))


def test_two_rounds_that_agree_by_luck_give_no_narrower_interval_than_their_quarters_allow():
    frame = frame_of(a=[1.0, 1.04], b=[5.34, 5.34 * 1.04001])
    quarters = {name: [1, 1, factor, factor] for name, factor in zip(schema.QUARTERS, [0.96, 1.04] * 2, strict=True)}
    # Quarters that are 4% off give a round an error of 2.3%, and two rounds one of 1.6%, with t(6) = 2.447.
    row = judge(frame.assign(**quarters))
    assert np.log(row["high"] / row["low"]) / 2 == pytest.approx(0.04, abs=0.0005) and row["verdict"] == "regressed"
    assert judge(frame)["high"] / judge(frame)["low"] < 1.001


def test_a_long_slice_counts_as_much_as_a_usual_one_except_for_its_collections():
    slices = {"calls": [1, 10, 10, 80], "long": [0, 0, 0, 8], "own_ns": [999, 100, 100, 2100], "gc_ns": [0, 0, 0, 500]}
    times = SliceTimes({name: np.array(column, dtype=float) for name, column in slices.items()}, "own_ns", warmup=1)
    assert times.per_call() == pytest.approx((10 + 10 + 20) / 3 + 500 / 100)


def test_a_collection_costs_the_same_whether_it_falls_into_a_slice_or_its_lead_in():
    def per_call(**collections):
        slices = {"calls": [90, 90], "lead_in": [10, 10]} | collections
        slices["own_ns"] = np.add(900, slices["gc_ns"])
        return SliceTimes({name: np.array(each, dtype=float) for name, each in slices.items()}, "own_ns", 0).per_call()

    assert per_call(gc_ns=[400, 0], lead_in_gc_ns=[0, 0]) == per_call(gc_ns=[0, 0], lead_in_gc_ns=[0, 400]) == 12


def on_a_changing_machine(lab, slowdowns, *, luck=(0, 0), rare_call=0, work_of_seeds=(1,)):
    """Twelve rounds with a true ratio of 2. For half of each, the machine slows the two variants by these factors.

    `luck` is the spread between each variant's processes. One slice in ten of the second takes `rare_call` longer.
    """
    random = np.random.default_rng(3)
    result = json.loads((FIXTURES / "v1/script.json").read_text())
    others = [record for record in result["records"] if record["type"] != "round"]
    first = next(record for record in result["records"] if record["type"] == "round")
    variants = ["inject", "each"]
    pair = [process for name in variants for process in first["processes"] if process["variant"] == name]
    rounds = []
    for number in range(ROUNDS):
        seed = number % len(work_of_seeds)
        is_slow = np.roll(np.arange(60) < 30, random.integers(60))
        processes = []
        for side, process in enumerate(pair):
            times = (side + 1) * work_of_seeds[seed] * np.where(is_slow, slowdowns[side], 1)
            times = times * np.exp(random.normal(0, 0.03, 60) + random.normal(0, luck[side]))
            times += side * rare_call * (random.random(60) < 0.1)
            wall_ns = (1e6 * times).round().tolist()
            slices = {"calls": [1] * 60, "at_us": [0] * 60, "wall_ns": wall_ns, "cpu_ns": wall_ns}
            processes.append(process | {"slices": slices, "warmup_slices": 0})
        rounds.append(first | {"round": number, "seed": seed, "processes": processes})
    result["records"] = [*others[:-1], *rounds, others[-1]]
    frame = rubylab.load(lab.write("changing.json", json.dumps(result)))
    return rubylab.compare(frame[frame["variant"].isin(variants)]).iloc[0]


def test_a_ratio_that_moves_with_the_machines_speed_is_covered_at_both_speeds(lab):
    row = on_a_changing_machine(lab, (1.4, 1.75))
    (fields,) = (note["fields"] for note in row["notes"] if note["code"] == "depends_on_machine")
    assert (fields["quick_ratio"], fields["slow_ratio"]) == pytest.approx((2, 2.5), rel=0.02)
    assert 1.9 < row["low"] < 2.02 and 2.48 < row["high"] < 2.6


def test_there_is_no_verdict_where_the_machines_speed_decides_the_winner(lab):
    row = on_a_changing_machine(lab, (3.2, 1.4))
    assert "depends_on_machine" in codes(row) and row["ratio"] > 1.1 and row["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("slowdowns", "more"),
    [
        ((1.6, 1.6), {}),
        ((1.6, 1.6), {"rare_call": 10}),
        ((1, 1), {"luck": (0, 0.3)}),
        ((1, 1), {"work_of_seeds": (1, 3)}),
    ],
    ids=["both slowed alike", "a rare slow call", "one variant's luck", "seeds with unequal work"],
)
def test_nothing_else_is_taken_for_that(lab, slowdowns, more):
    assert "depends_on_machine" not in codes(on_a_changing_machine(lab, slowdowns, **more))
