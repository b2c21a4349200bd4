"""The widgets of "Bring your own results". test_browser.py drives them in JupyterLab."""

import random

import pandas as pd
import pytest

from rubylab.workbench import Workbench
from support import FIXTURES, RECORDED, frame_of

NOISE = [1, 1.01, 0.99, 1.005]


@pytest.fixture
def bench(lab, monkeypatch):
    monkeypatch.chdir(lab.folder)
    factors = [1] * 10 + [3, 3]
    parts = [frame_of(f"b{n}", old=NOISE, new=[factor * each for each in NOISE]) for n, factor in enumerate(factors)]
    pd.concat(parts).assign(unit="s").to_csv("runs.csv", index=False)
    # Most tests bring results of their own, and need not wait for the figures of these.
    return Workbench(["runs.csv", FIXTURES / "v1/code.json"], "absent.csv", lab.folder / "uploads")


def panels(bench):
    return "".join(panel.value for panel in (bench.output, bench.answer, bench.runs, bench.rounds))


def test_the_answer_leads_with_late_regressions_and_every_panel_follows_the_menus(bench, lab):
    bench.files.value = ["runs.csv"]
    assert repr(bench.answer).startswith("new is slower than old on 2 of 12 benchmarks, by 3.00x")
    assert "The runs of b11" in bench.runs.value
    bench.baseline.value = "new"
    bench.margin.value = 5
    assert repr(bench.answer).startswith("old is faster than new") and "b0         new       old" in repr(bench.rounds)
    bench.write.click()
    report = (lab.folder / "report.html").read_text()
    assert "old is faster than new on 2 of 12" in report and "within 5%" in report


def test_the_open_tab_decides_and_a_bad_file_leaves_nothing_stale(bench, lab):
    bench.files.value = ["runs.csv"]
    lab.write("bad.json", '{"results": [')
    bench.typed.value = "bad.json"
    assert "truncated" in bench.output.value and "b11" not in panels(bench) and "Traceback" not in panels(bench)
    assert bench.frame.empty and bench.comparisons.empty and bench.write.disabled and not bench.baseline.options
    bench.typed.value = lab.write("slip.csv", "variant,value\na,1\nb,fast\n").name
    assert "slip.csv:3" in bench.output.value
    bench.files.value = [str(FIXTURES / "v1/code.json")]
    assert bench.sources.widget.selected_index == 0 and len(bench.comparisons)
    bench.metric.value = "allocations"
    assert set(bench.comparisons["metric"]) == {"allocations"} and "allocations" in repr(bench.answer)


def test_pasted_text_is_kept_and_its_columns_and_unit_can_be_chosen(bench, lab):
    bench.sources.pasted.value = "Ruby\tDauer\tHost\n" + "".join(f"a\t{n}\tx\nb\t{2 * n}\tx\n" for n in NOISE)
    assert "This table has Ruby, Dauer, Host." in bench.output.value
    bench.columns.mapped["variant"].value = "Ruby"
    bench.columns.mapped["value"].value = "Dauer"
    bench.columns.others["unit"].value = "ms"
    assert bench.comparisons["candidate_value"].item() == pytest.approx(0.002, rel=0.01)
    assert (lab.folder / "uploads/1/pasted.txt").read_text().startswith("Ruby")


def upload(bench, name, content):
    content = content if isinstance(content, bytes) else content.encode()
    file = {"name": name, "content": memoryview(content), "type": "", "size": 0, "last_modified": pd.Timestamp(0)}
    bench.sources.uploads.button.value = [file]


def report_of(rate, label="work"):
    return f"Calculating ---\n  {label}  {rate:.3f}k (± 1.0%) i/s -  50.000k in 5.000s\n"


def sides(bench):
    return [box.value for box in bench.sides.boxes.values()]


def test_uploads_keep_their_names_and_stay_in_their_folder(bench, lab):
    upload(bench, "../up.json.gz", (RECORDED / "json-seeds.json.gz").read_bytes())
    assert "faster than 2.7.2 on both" in repr(bench.answer) and (lab.folder / "uploads/1/up.json.gz").exists()


def test_uploads_add_up_and_each_ones_side_is_shown_and_can_be_changed(bench):
    for name, rate in [("before.txt", 10), ("after.txt", 20), ("after.txt", 10.1)]:
        upload(bench, name, report_of(rate))
    listed = bench.sources.uploads.listing.children
    assert [row.children[1].value for row in listed] == ["before.txt", "after.txt", "after-2.txt"]
    assert sides(bench) == ["before", "after", "after"]
    next(iter(bench.sides.boxes.values())).value = "old"
    assert sides(bench) == ["old", "after", "after"]
    list(bench.sides.boxes.values())[2].value = "old"
    assert sides(bench) == ["old", "after", "old"]
    assert bench.comparisons["ratio"].item() == pytest.approx(0.5, rel=0.01)
    listed[2].children[0].click()
    assert sides(bench) == ["old", "after"] and "<table" not in bench.rounds.value


def test_a_unit_is_not_taken_for_a_file_that_came_later(bench):
    upload(bench, "rates.csv", "variant,value\nold,1\nnew,2\n")
    bench.columns.others["unit"].value = "req/s"
    upload(bench, "times.csv", "variant,value\nold,10\nold,10.1\nnew,20\nnew,20.1\n")
    bench.sources.uploads.listing.children[0].children[0].click()
    assert bench.columns.others["unit"].value == "" and bench.comparisons["verdict"].item() != "improved"


def test_a_file_that_comes_after_the_sides_were_named_is_a_side_too(bench):
    for name in ("before.txt", "after.txt"):
        upload(bench, name, report_of(len(name), "a") + report_of(2, "b").partition("\n")[2])
    list(bench.sides.boxes.values())[1].value = "patched"
    upload(bench, "third.txt", report_of(3, "a") + report_of(4, "b").partition("\n")[2])
    assert sides(bench) == ["before", "patched", "third"] and set(bench.comparisons["baseline"]) == {"before"}


def test_the_order_of_uploads_does_not_choose_the_baseline(bench):
    upload(bench, "patched.txt", report_of(20))
    upload(bench, "main.txt", report_of(10))
    assert bench.comparisons["baseline"].item() == "main"
    for box, name in zip(bench.sides.boxes.values(), ["new", "old"], strict=True):
        box.value = name
    assert bench.comparisons[["baseline", "ratio"]].iloc[0].tolist() == ["old", pytest.approx(0.5)]


def test_the_sides_of_pasted_blocks_can_be_given_and_titles_that_both_have_keep_their_work_apart(bench):
    blocks = [("Tuesday", "small", 100), ("Tuesday", "large", 1), ("Friday", "large", 2), ("Friday", "small", 300)]
    bench.sources.pasted.value = "".join(f"# {day}\n## {size}\n{report_of(rate)}\n" for day, size, rate in blocks)
    assert sides(bench) == [""] * 4 and "<table" not in bench.rounds.value
    for at, name in enumerate(["old", "old", "new", "new"]):
        list(bench.sides.boxes.values())[at].value = name
    ratios = bench.comparisons.set_index("benchmark")["ratio"]
    assert ratios.to_dict() == pytest.approx({"small / work": 1 / 3, "large / work": 1 / 2})


def test_a_new_name_for_a_side_pairs_no_sections_that_were_apart(bench):
    sections = {"Before": {"small": 100, "large": 1}, "After": {"large": 2, "huge": 0.1}}
    bench.sources.pasted.value = "".join(
        f"# {side}\n" + "".join(f"## {size}\n{report_of(rate)}" for size, rate in own.items())
        for side, own in sections.items()
    )
    for box in list(bench.sides.boxes.values())[2:]:
        box.value = "patched"
    assert bench.comparisons[["candidate", "ratio"]].to_numpy().tolist() == [["patched", pytest.approx(0.5)]]


def test_the_first_variant_can_be_chosen_as_the_baseline_where_nothing_says_so(bench, lab):
    for name, rate in [("a-1.txt", 10), ("a-2.txt", 10.1), ("b-1.txt", 20), ("b-2.txt", 20.1)]:
        lab.write(f"logs/{name}", report_of(rate))
    lab.write("logs/README", "Our logs.")
    bench.typed.value = "logs"
    assert bench.comparisons["verdict"].item() == "inconclusive" and "“Baseline”" in repr(bench.output)
    assert "tick “Runs with one" in " ".join(repr(bench.output).split()) and "--pool" not in panels(bench)
    bench.baseline.value = "a"
    assert bench.comparisons["verdict"].item() == "improved"
    list(bench.sides.boxes.values())[3].value = "c"
    assert bench.comparisons[["baseline", "candidate"]].to_numpy().tolist() == [["a", "b"], ["a", "c"]]


def test_a_look_at_another_tab_keeps_the_choices_but_other_inputs_do_not_get_them(bench):
    bench.sources.pasted.value = "Ruby,Dauer\n" + "".join(f"a,{n}\nb,{2 * n}\n" for n in NOISE)
    bench.columns.mapped["variant"].value = "Ruby"
    bench.columns.mapped["value"].value = "Dauer"
    bench.columns.others["unit"].value = "ms"
    bench.baseline.value = "b"
    for tab in (1, 3, 2):
        bench.sources.widget.selected_index = tab
    assert bench.comparisons[["baseline", "baseline_value"]].iloc[0].tolist() == ["b", pytest.approx(0.002, rel=0.01)]
    bench.sources.pasted.value = "variant,value,unit\na,1,s\nb,2,s\n"
    assert bench.comparisons[["baseline", "baseline_value"]].iloc[0].tolist() == ["a", 1]


@pytest.mark.parametrize("content", [random.Random(1).randbytes(3000), b"\x89PNG\r\n\x1a\n\0\0a,\x01b\n1,2\x02\n"])
def test_a_message_quotes_no_binary(bench, content):
    upload(bench, "picture.png", content)
    assert (
        "picture.png" in repr(bench.output)
        and repr(bench.output).replace("±", "").isascii()
        and "\\x" not in repr(bench.output)
    )


@pytest.mark.parametrize(
    "text",
    [
        "it took about 3 seconds",
        report_of(1) + "  other  1.2#4k (± 1.0%) i/s -  50.000k in 5.000s\n" + report_of(2, "last"),
        '{"variant": "a", "value": 1}\n{"variant": "b", "val',
    ],
)
def test_the_example_that_answers_an_unreadable_line_can_be_read(bench, text):
    bench.sources.pasted.value = text
    example = repr(bench.output).replace("\n    ", " ").partition("looks like `")[2].partition("`")[0]
    bench.sources.pasted.value = example
    assert example and len(bench.frame) == 1


def test_the_report_is_linked_and_replaces_a_file_only_if_asked_to(bench, lab):
    bench.sources.pasted.value = "variant,value,unit\na,1,s\nb,2,s\n"
    lab.write("report.html", "mine")
    bench.write.click()
    assert "tick “Replace an existing file”" in repr(bench.report.children[1])
    bench.replace.value = True
    bench.write.click()
    assert 'href="report.html"' in bench.report.children[1].value
