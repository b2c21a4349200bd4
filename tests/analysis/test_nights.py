"""A folder of nightly results: their order, their steps, and what else might have caused those."""

import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

import rubylab
from projects import Project
from rubylab import notes, plots, stats
from support import AWKWARD_LABELS, FIXTURES, ROOT, case_of

START = date(2026, 1, 1)


def day(number):
    return str(START + timedelta(number))


def noisy(levels, seed=0, noise=0.015):
    return np.asarray(levels) * np.exp(noise * np.random.default_rng(seed).standard_t(4, len(levels)))


def frame(levels, **columns):
    return pd.DataFrame(
        {"date": map(day, range(len(levels))), "benchmark": "b", "value": levels} | {"unit": "s"} | columns
    )


def write_nights(lab, names, **reports):
    for number, name in enumerate(names):
        rows = [{"name": label, "ips": 1 / times[number]} for label, times in reports.items()]
        lab.write(f"nights/{name}.json", json.dumps(rows))
    return lab.folder / "nights"


def found(history):
    return history.steps[["benchmark", "revision", "verdict"]].to_numpy().tolist()


def test_steps_are_found_with_their_sizes_whatever_the_order_of_the_rows():
    nights = frame(noisy([1] * 40 + [1.2] * 30 + [1] * 30)).sample(frac=1, random_state=1)
    steps = stats.steps(nights)
    assert steps[["revision", "verdict"]].to_numpy().tolist() == [[day(40), "regressed"], [day(70), "improved"]]
    assert (steps["low"] < [1.2, 1 / 1.2]).all() and (steps["high"] > [1.2, 1 / 1.2]).all()
    assert not steps["new"].any() and steps.attrs["notes"][0]["code"] == "no_anchor"
    assert min(text.get_text() for text in plots.history(nights).texts).startswith(f"{day(40)}: 1.2")


@pytest.mark.parametrize("nights", [8, 30, 300])
def test_mishaps_and_a_machines_moods_are_no_steps(nights):
    def series(seed):
        random = np.random.default_rng(seed)
        mood = np.convolve(random.normal(0, 0.004, nights + 7), np.ones(8), mode="valid")
        return noisy(np.exp(mood), seed) * np.where(random.random(nights) < 0.05, 1.4, 1)

    assert sum(len(stats.steps(frame(series(seed)))) > 0 for seed in range(40)) <= 2


def test_a_count_of_zero_has_no_ratio_and_bends_no_other():
    counts = {"none": [0] * 8 + [3] * 8, "few": [1] * 8 + [2] * 8}
    nights = [frame(own, metric="allocations", unit="objects").assign(benchmark=name) for name, own in counts.items()]
    none, few = stats.steps(pd.concat(nights)).to_dict("records")
    assert (none["verdict"], none["baseline_value"], none["candidate_value"]) == ("regressed", 0, 3)
    assert np.isnan(none["ratio"]) and few["ratio"] == pytest.approx(2)


def test_the_answer_never_replaces_a_night(lab):
    night = write_nights(lab, map(day, range(6)), work=[1] * 6) / f"{day(0)}.json"
    before = night.read_text()
    done = lab.command("history", "nights", "-o", night, "--overwrite")
    assert done.returncode == 2 and "one of the inputs" in done.stderr and night.read_text() == before


def test_a_slope_is_not_blamed_on_one_night():
    assert set(stats.steps(frame(noisy([1] * 80 + [*np.linspace(1, 1.3, 30)] + [1.3] * 80)))["kind"]) == {"spread"}


def test_an_anchor_cancels_a_change_of_runner(lab):
    runner = np.array([1] * 10 + [1.5] * 20)
    work = noisy(runner * ([1] * 20 + [1.1] * 10), noise=0.005)
    folder = write_nights(lab, map(day, range(30)), work=work, anchor=runner * 2)
    history = rubylab.history(folder)
    assert found(history) == [["work", day(20), "regressed"]] and not history.notes
    (folder / f"{day(3)}.json").write_text('[{"name": "work", "ips": 5}]')
    (note,) = rubylab.history(folder).notes
    assert (case_of(note), note["fields"]["nights"]) == ("nights_without_anchor", [day(3)])


@pytest.mark.parametrize("fact", ["host", "ruby"])
def test_a_step_on_a_change_of_machine_or_ruby_says_so_and_leaves_the_gate_without_evidence(lab, fact):
    nights = frame(noisy([1] * 20 + [1.3] * 4), **{fact: ["old"] * 20 + ["new"] * 4})
    nights.to_csv(lab.folder / "all.csv", index=False)
    done = lab.command("history", "all.csv", "--fail-on=regressed", "--format=json")
    (step,) = json.loads(done.stdout)["steps"]
    assert (done.returncode, step["verdict"], step["notes"][0]["code"]) == (3, "inconclusive", "step_coincides")
    assert "(old to new)" in step["warnings"][0]


@pytest.mark.parametrize(
    ("row", "words"), [("02/01/2026,b,1\n01/03/2026,b,1", "more than one way"), ("2026-01-02,b,n/a", "n/a")]
)
def test_a_tables_bad_cell_is_named(lab, row, words):
    with pytest.raises(rubylab.InputError, match=words):
        rubylab.history(lab.write("all.csv", f"date,benchmark,value\n2026-01-01,b,1\n{row}\n"))


def test_a_runner_with_a_new_name_every_night_excuses_nothing():
    nights = frame(noisy([1] * 20 + [1.3] * 4), host=[f"runner-{number}" for number in range(24)])
    assert stats.steps(nights)["verdict"].tolist() == ["regressed"]


@pytest.mark.parametrize(("slow", "status", "words"), [(1, 3, "if it lasts"), (3, 1, "1.3"), (20, 0, "regressed")])
def test_the_gate_is_for_a_new_step(lab, slow, status, words):
    write_nights(lab, map(day, range(20 + slow)), work=noisy([1] * 20 + [1.33] * slow, noise=0.005))
    done = lab.command("history", "nights", "--fail-on", "regressed")
    assert done.returncode == status and words in done.stdout, done.stderr


@pytest.mark.parametrize("form", ["v1.{}.0", "run-{}", "bench_2026_03_{:02}", "2026-03-{:02}/results", "2026/03/{:02}"])
def test_nights_are_ordered_by_what_their_names_hold(lab, form):
    folder = write_nights(lab, [form.format(number) for number in range(1, 15)], work=[1] * 8 + [2] * 6)
    lab.write("nights/latest.json", '[{"name": "work", "ips": 0.5}]')
    lab.write("nights/broken.json", '[{"name": "work", "ip')
    history = rubylab.history(folder)
    assert history.steps["place"].tolist() == [8] and sorted(history.skipped["revision"]) == ["broken.json", "latest"]
    assert ("ordered_by_name" in map(case_of, history.notes)) == (form == "run-{}")


def test_nights_that_are_named_for_commits_take_their_order_and_subjects_from_git(lab):
    project = Project(lab.folder / "repo")
    commits = [project.commit({"a": str(number)}) for number in range(10)]
    folder = write_nights(lab, [commit[:10] for commit in commits], work=[1] * 6 + [2] * 4)
    history = rubylab.history(folder, repo=project.folder)
    (step,) = history.steps.to_dict("records")
    assert (step["revision"], step["subject"]) == (commits[6][:10], "change")
    assert history.plot().texts[0].get_text().endswith("2.00x slower\nchange")
    done = lab.command("history", "nights")
    assert done.returncode == 2 and "have no order" in done.stderr


def test_our_own_nights_use_the_fixed_revision_as_their_anchor(lab):
    text = (FIXTURES / "v1/script.json").read_text()
    for number in range(12):
        result = json.loads(text) | {"id": f"night{number}"}
        old, new, *_ = (variant["name"] for variant in result["study"]["variants"])
        for record in result["records"]:
            if record["type"] == "check":
                commit = "a" * 40 if record["variant"] == old else f"{number:x}b" * 20
                record["app"] = {"source": "x", "commit": commit, "uncommitted": False}
            for process in record.get("processes", []):
                factor = (3 if number >= 4 else 1) * (2 if number >= 8 and process["variant"] == new else 1)
                process["slices"]["wall_ns"] = [factor * time for time in process["slices"]["wall_ns"]]
        lab.write(f"nights/{day(number)}.json", json.dumps(result))
    steps = rubylab.history(lab.folder / "nights").steps
    assert set(steps["revision"]) == {"8b" * 20} and steps["ratio"].tolist() == pytest.approx(
        [2] * len(steps), rel=0.05
    )


def test_a_report_draws_each_benchmark_and_keeps_labels_as_text(lab):
    write_nights(lab, map(day, range(12)), **dict.fromkeys(AWKWARD_LABELS[:3], [1] * 6 + [2] * 6))
    assert lab.command("history", "nights", "-o", "out.html").returncode == 0
    page = (lab.folder / "out.html").read_text()
    assert page.count("<img") == 3 and "<b>x</b>" not in page and "2.00x slower" in page
    assert rubylab.history(lab.folder / "nights").report(lab.folder / "out.md").read_text().count("![") == 3


def test_a_few_nights_are_shown_and_not_judged(lab):
    history = rubylab.history(write_nights(lab, map(day, range(4)), work=[1, 1, 2, 2]))
    assert len(history.points) == 4 and history.steps.empty and "that takes 6 nights" in repr(history)
    assert history.steps.nlargest(1, "ratio").empty
    assert notes.has(history.notes, "too_few_nights")


def test_one_odd_night_at_the_end_is_mentioned_and_is_no_step():
    steps = stats.steps(frame([1.0] * 12 + [1.5]))
    note = steps.attrs["notes"][-1]
    assert steps.empty and (note["code"], note["fields"]["ratio"]) == ("latest_unsettled", pytest.approx(1.5))


def test_the_labels_of_crowded_steps_do_not_overlap():
    ax = rubylab.history(ROOT / "data/recorded/json-life.json.gz").plot("generate tweets")
    ax.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) >= 5 and all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_creep_is_one_change_with_its_total_and_fails_the_gate(lab):
    write_nights(lab, map(day, range(40)), work=noisy(1.01 ** np.arange(40), noise=0.004))
    done = lab.command("history", "nights", "--fail-on=regressed")
    (creep,) = rubylab.history(lab.folder / "nights").steps.to_dict("records")
    assert (creep["kind"], creep["parent"], creep["revision"], creep["goes_on"]) == ("spread", day(0), day(39), True)
    assert creep["ratio"] == pytest.approx(1.01**39, rel=0.01)
    assert done.returncode == 1 and f"creep from {day(0)} to {day(39)}: 1.4" in done.stdout


@pytest.mark.parametrize("seed", range(5))
def test_a_step_is_told_from_the_creep_that_it_follows(seed):
    levels = [1] * 20 + [*np.linspace(1, 1.3, 40)] + [1.3] * 20 + [1.6] * 20
    creep, step = stats.steps(frame(noisy(levels, seed, noise=0.008))).to_dict("records")
    assert (creep["kind"], creep["new"], step["kind"], step["revision"]) == ("spread", False, "step", day(80))
    assert [creep["ratio"], step["ratio"]] == pytest.approx([1.3, 1.6 / 1.3], rel=0.03)


@pytest.mark.parametrize("form", ["%d.%m.%Y", "%m-%d-%Y", "bench_%d_%m_%Y", "%d-%b-%Y", "%B %d, %Y", "%d.%m.%y"])
def test_a_date_in_any_ordinary_spelling_is_a_date(lab, form):
    names = [(date(2026, 1, 18) + timedelta(number)).strftime(form) for number in range(20)]
    history = rubylab.history(write_nights(lab, names, work=[1] * 14 + [1.3] * 6))
    assert found(history) == [["work", names[14], "regressed"]]


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y %H:%M", "%d %b %Y", "%Y-%m-%d %H:%M:%S +0100", "%s"])
def test_so_is_one_in_a_table(lab, form):
    dates = [(date(2026, 1, 18) + timedelta(number)).strftime(form) for number in range(20)]
    frame([1] * 14 + [1.3] * 6, date=dates).iloc[::-1].to_csv(lab.folder / "all.csv", index=False)
    steps = rubylab.history(lab.folder / "all.csv").steps
    assert steps[["place", "verdict"]].to_numpy().tolist() == [[14, "regressed"]]


@pytest.mark.parametrize("name", ["v1.{}", "2026-03-{:02}", "run-{}"])
def test_an_at_column_outranks_a_files_name(lab, name):
    for number in range(14):
        row = f"work,main,{1.3 if number >= 9 else 1},s,{day(number)}"
        lab.write(f"nights/{name.format(14 - number)}.csv", f"benchmark,variant,value,unit,at\n{row}\n")
    assert rubylab.history(lab.folder / "nights").steps[["place", "verdict"]].to_numpy().tolist() == [[9, "regressed"]]


@pytest.mark.parametrize(
    ("later", "verdict", "is_open"), [(0, "improved", False), (50, "inconclusive", True), (130, "inconclusive", True)]
)
def test_a_step_in_the_growth_of_memory_has_a_verdict_only_against_none(later, verdict, is_open):
    steps = stats.steps(frame(noisy([100] * 12 + [later] * 12), metric="retained_bytes", unit="B"))
    assert steps["verdict"].tolist() == [verdict]
    assert notes.has(steps.attrs["notes"], "latest_still_grows") == is_open
