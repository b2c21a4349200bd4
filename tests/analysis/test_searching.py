"""The searches on made-up lines of revisions, whose runs come from a seeded model of a noisy machine."""

import math

import numpy as np
import pytest

from rubylab.report.bisect import Bisect
from rubylab.searching import answers, bisection, survey, undoing
from rubylab.searching.evidence import Session
from rubylab.searching.journal import Journal
from rubylab.searching.prober import Prober
from rubylab.searching.revisions import Revision

COMMITS = 200
ROUNDS = 5


class Machine:
    """`steps` has the factor by which each of these commits changes the time. Its errors have heavy tails."""

    def __init__(self, steps, *, seed=0, noise=0.012, broken=(), commits=COMMITS):
        self.line = [Revision(f"c{number}", f"c{number}", f"change {number}") for number in range(commits + 1)]
        self.steps, self.noise, self.broken = steps, noise, set(broken)
        self.random = np.random.default_rng(seed)
        self.asked = []
        self.journal = Journal(
            "bisect", {"benchmark": None}, {"gem": None, "study": "s.rb", "revisions": [], "words": []}
        )

    def level(self, number):
        return math.prod(factor for commit, factor in self.steps.items() if commit <= number)

    def measure(self, revisions, _benchmark, effort):
        numbers = [int(each.content[1:]) for each in revisions]
        self.asked.append(numbers)
        working = [number for number in numbers if number not in self.broken]
        rows = []
        for turn in range(ROUNDS * effort if len(working) > 1 else 0):
            load = self.random.uniform(1, 1.5)
            for number in working:
                value = 1e-3 * load * self.level(number) * math.exp(self.noise * self.random.standard_t(3))
                labels = {"benchmark": "b", "variant": f"c{number}", "metric": "time", "unit": "s", "better": "lower"}
                rows.append(labels | {"value": value, "pair": f"{len(self.asked)}-{turn}"})
        skips = [{"content": f"c{each}", "benchmark": None, "reason": "broken"} for each in self.broken & {*numbers}]
        return {"rows": rows, "skipped": skips}

    def session(self, **options):
        return Session(Prober(self.journal, self.measure, **options), 0.02, lambda _: None)

    def bisect(self, **options):
        session = self.session(**options)
        found = bisection.bisect(
            session, self.line, None, lambda *_: [], lambda _, later: undoing.suspects(later, set())
        )
        return answers.of_bisection(found, self.journal, session.prober.used.values())

    def history(self, shard=(1, 1), stride=None):
        plan = self.journal.scope["plan"] = survey.plan(self.line, self.journal.scope.get("plan", []), stride)
        return answers.of_survey(survey.survey(self.session(), self.line, plan, None, shard), sharded=shard[1] > 1)


def planted(seed, factor):
    random = np.random.default_rng(seed + 1000)
    culprit = int(random.integers(1, COMMITS + 1))
    others = sorted(set(range(1, COMMITS)) - {culprit - 1, culprit})
    return Machine({culprit: factor}, seed=seed, broken=random.choice(others, 20, replace=False).tolist()), culprit


@pytest.mark.parametrize("factor", [1.05, 0.95])
def test_five_percent_among_200_commits_is_named_in_19_of_20(factor):
    named = []
    for seed in range(20):
        machine, culprit = planted(seed, factor)
        answer = machine.bisect()
        assert answer["culprit"] in (None, f"c{culprit}")
        assert {int(row["revision"][1:]) for row in answer["skipped"]} <= machine.broken
        named.append(answer["culprit"] and len(machine.asked) < 25)
    assert sum(map(bool, named)) >= 19


def test_without_a_change_nobody_is_named():
    assert not any(Machine({}, seed=seed).bisect()["culprit"] for seed in range(20))
    assert sum(len(Machine({}, seed=seed).history().steps) for seed in range(20)) <= 1


def test_a_run_that_lies_only_costs_a_detour():
    class Liar(Machine):
        def level(self, number):
            # In the first run that halves the line, the middle seems to have the change.
            return 1.1 if len(self.asked) == 2 and number else super().level(number)

    machine = Liar({170: 1.1}, noise=0.002)
    assert machine.bisect()["culprit"] == "c170" and machine.asked[1] == [0, 100, 200]


def test_a_change_among_skipped_commits_has_candidates_and_no_culprit():
    answer = Machine({81: 1.2}, broken=[80, 81, 82]).bisect()
    assert (answer["outcome"], answer["culprit"]) == ("hidden", None)
    assert answer["candidates"] == ["c80", "c81", "c82", "c83"] and "hidden among skipped" in repr(Bisect(answer))


def test_a_long_broken_stretch_is_not_walked_through():
    machine = Machine({20: 1.2}, broken=range(50, 190))
    assert machine.bisect()["culprit"] == "c20" and len(machine.asked) < 25


@pytest.mark.parametrize("noise", [0, 0.004])
def test_two_causes_are_both_given_and_neither_is_the_culprit(noise):
    answer = Machine({40: 1.1, 150: 1.12}, noise=noise).bisect()
    assert (answer["outcome"], answer["culprit"], answer["candidates"]) == ("spread", None, ["c40", "c150"])
    assert [row["ratio"] for row in answer["steps"]] == pytest.approx([1.1, 1.12], abs=0.015)


@pytest.mark.parametrize("noise", [0, 0.004])
@pytest.mark.parametrize("commits", [range(1, 201), range(100, 130)], ids=["everywhere", "in a stretch"])
def test_a_creeping_change_is_said_to_be_spread(commits, noise):
    answer = Machine(dict.fromkeys(commits, 1.25 ** (1 / len(commits))), noise=noise).bisect()
    assert (answer["outcome"], answer["culprit"]) == ("spread", None) and "spread over" in repr(Bisect(answer))
    assert len({f"c{number}" for number in commits} & set(answer["candidates"])) >= len(commits) / 2
    assert len(answer["candidates"]) <= 3 * len(commits)


def test_a_long_list_of_candidates_is_named_by_its_oldest_and_its_newest():
    answer = Machine({40: 1.1, 100: 1.2, 150: 1.1}, noise=0, broken=range(92, 100)).bisect()
    assert "11 revisions, from c40 to c150" in " ".join(repr(Bisect(answer)).split())


def test_a_gain_that_hides_a_part_of_the_loss_does_not_hide_the_culprit():
    answer = Machine({60: 1.3, 140: 0.88}, noise=0.004).bisect()
    assert answer["culprit"] == "c60" and answer["ratio"] == pytest.approx(1.3, abs=0.02)


def test_a_search_that_ran_out_of_time_goes_on_where_it_stopped():
    whole, resumed = Machine({77: 1.1}), Machine({77: 1.1})
    whole.bisect()
    resumed.journal.runs = dict(list(whole.journal.runs.items())[:4])
    stopped = resumed.bisect(seconds=-1)
    assert (stopped["outcome"], stopped["notes"][0]["code"]) == ("open", "search_unfinished") and not resumed.asked
    assert "c77" in stopped["candidates"] and len(stopped["candidates"]) < 60
    assert resumed.bisect()["culprit"] == "c77" and resumed.asked[0] == whole.asked[4]


def test_a_history_finds_a_change_that_was_undone_and_spends_its_runs_there():
    machine = Machine({50: 1.15, 90: 1 / 1.15, 163: 0.7}, broken=[0, 25, 75, 100, 200])
    course = machine.history()
    assert course.steps[["revision", "verdict"]].to_numpy().tolist() == [
        ["c50", "regressed"],
        ["c90", "improved"],
        ["c163", "improved"],
    ]
    assert len({number for run in machine.asked for number in run}) < 70
    truth = course.points["place"].map(machine.level)
    assert (course.points["ratio"] / truth).between(0.9, 1.1).all() and course.points["against"].nunique() == 1
    assert course.points["place"].iloc[[0, -1]].tolist() == [1, 199]
    assert [note["code"] for note in course.notes] == ["between_checkpoints", "latest_unusable"]


def test_a_revert_shows_a_change_that_lasted_one_commit():
    machine = Machine({52: 1.3, 53: 1 / 1.3})
    machine.line[53] = machine.line[53]._replace(subject='Revert "change 52"')
    assert machine.history().steps["revision"].tolist() == ["c52", "c53"]


def test_shards_together_are_the_history_and_new_commits_cost_only_themselves():
    machine = Machine({50: 1.2, 120: 1.2, 205: 1.2}, commits=210, broken=[25])
    line, machine.line = machine.line, machine.line[:201]
    parts = [machine.history((number, 3)) for number in (1, 2, 3)]
    assert all(part.notes[0]["code"] == "search_unfinished" and len(part.points) < 30 for part in parts)
    machine.asked.clear()
    assert machine.history().steps["revision"].tolist() == ["c50", "c120"] and machine.asked == [[0, 200]]
    machine.asked.clear()
    machine.line = line
    assert machine.history().steps["revision"].tolist() == ["c50", "c120", "c205"]
    assert machine.asked.pop() == [0, 210] and min(map(min, machine.asked)) == 200


@pytest.mark.parametrize("seed", range(10))
def test_a_slowdown_that_was_undone_is_never_the_culprit(seed):
    first, undone, real = sorted(np.random.default_rng(seed).choice(range(2, 40), 3, replace=False).tolist())
    machine = Machine({first: 1.3, undone: 1 / 1.3, real: 1.33}, seed=seed, noise=0.004, commits=40)
    machine.line[undone] = machine.line[undone]._replace(subject="Revert it")
    assert machine.bisect()["culprit"] == f"c{real}"


def test_a_slowdown_that_was_mended_without_a_word_is_not_either():
    assert Machine({30: 1.3, 130: 1 / 1.3, 170: 1.3}, noise=0.004).bisect()["culprit"] == "c170"


def test_commits_that_each_cost_too_little_to_see_are_creep_in_a_history():
    (creep,) = Machine(dict.fromkeys(range(1, 201), 1.001)).history().steps.to_dict("records")
    assert (creep["kind"], creep["verdict"], creep["parent"], creep["revision"]) == (
        "spread",
        "regressed",
        "c0",
        "c200",
    )
    assert creep["low"] < 1.001**200 < creep["high"] < 1.27


def test_an_unchanged_range_on_a_noisy_machine_has_evidence_for_a_gate_and_a_wild_one_has_none():
    def has_evidence(seed, noise):
        course = Machine({}, seed=seed, noise=noise, commits=10).history()
        return course.steps.empty and not course.notes

    assert sum(has_evidence(seed, 0.04) for seed in range(20)) >= 19
    assert sum(has_evidence(seed, 1.0) for seed in range(10)) <= 3
