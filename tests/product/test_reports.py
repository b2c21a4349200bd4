"""What `compare` prints, the gate, and the three forms of report."""

import csv
import html
import io
import json
import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbconvert.filters import markdown2html_mistune

import notebooks
import rubylab
from rubylab.judging import Judging
from rubylab.report import sample_views
from rubylab.report.outline import Report
from support import AWKWARD_LABELS, FIXTURES, RECORDED, frame_of, samples_of

LABELS = [*AWKWARD_LABELS, "[link](x) `code` *star* ![i](y)", "@someone #12 \\"]


@pytest.fixture
def awkward(lab):
    runs = {label: [1 + at, 1.01 + at, 0.99 + at] for at, label in enumerate(LABELS)}
    frame_of("<script>alert(1)</script>", **runs).assign(unit="s").to_csv(lab.folder / "runs.csv", index=False)
    return lab


def cells(page):
    return [html.unescape(re.sub("</?span>", "", cell)) for cell in re.findall("<td[^>]*>(.*?)</td>", page)]


def test_json_has_the_documented_fields_and_null_for_the_unknown(lab):
    frame_of(a=[2], b=[1]).assign(unit="s").to_csv(lab.folder / "runs.csv", index=False)
    document = json.loads(lab.command("compare", "runs.csv", "--format=json").stdout)
    row = {"benchmark": "b", "metric": "time", "unit": "s", "better": "lower", "baseline": "a", "candidate": "b"}
    row |= {"baseline_value": 2, "candidate_value": 1, "ratio": 0.5, "low": None, "high": None, "p": None, "n": 1}
    assert (
        document["comparisons"][0].items() >= (row | {"verdict": "inconclusive"}).items() and document["warnings"] == []
    )


def test_labels_stay_text_in_every_format(awkward):
    def output(form):
        return awkward.command("compare", "runs.csv", f"--format={form}").stdout

    assert all(label in output_text for output_text in [output("table")] for label in LABELS)
    for page in (output("html"), markdown2html_mistune(output("markdown"))):
        assert set(LABELS[1:]) <= set(cells(page)) and not re.search("<(b|script|a|em|img|code)[ >]", page)
    candidates = [row["candidate"] for row in csv.DictReader(io.StringIO(output("csv")))]
    assert candidates == [f"'{label}" if label[0] in "=@" else label for label in LABELS[1:]]


def test_a_label_cannot_steer_the_terminal(lab):
    frame_of(**{"a": [1], "\x1b[2Jb": [2]}).assign(unit="s").to_csv(lab.folder / "runs.csv", index=False)
    assert "\\x1B[2Jb" in lab.command("compare", "runs.csv").stdout


@pytest.mark.parametrize(
    ("candidate", "flags", "status"),
    [
        ([1.05, 1.051, 1.049], [], 0),
        ([1.05, 1.051, 1.049], ["--fail-on=regressed"], 1),
        ([1.05, 1.051, 1.049], ["--fail-on=regressed", "--margin=10%"], 0),
        ([0.7, 1.0, 1.4], ["--fail-on=regressed"], 3),
        ([0.7, 1.0, 1.4], ["--fail-on=regressed,inconclusive"], 1),
        ([], ["--fail-on=regressed"], 2),
        ([1], ["--fail-on=slower"], 2),
    ],
)
def test_the_gate(lab, candidate, flags, status):
    frame_of(a=[1, 1.001, 0.999], b=candidate).assign(unit="s").to_csv(lab.folder / "runs.csv", index=False)
    assert lab.command("compare", "runs.csv", *flags).returncode == status


def test_the_three_forms_say_the_same(awkward):
    for ending in ("html", "md", "ipynb"):
        assert awkward.command("report", "runs.csv", "--margin=5%", "-o", f"out/my report.{ending}").returncode == 0
    folder = awkward.folder / "out"
    page, markdown = (folder / "my report.html").read_text(), (folder / "my report.md").read_text()
    notebook = nbformat.read(folder / "my report.ipynb", 4)
    shown = "".join(
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", [])
    )
    assert cells(page) == cells(shown) == cells(markdown2html_mistune(markdown))
    assert page.index("and 6 more regressed") < page.index("<table>") and "--margin=5%" in page
    assert "<script" not in page and not re.search('(src|href)="(?!data:)', page)
    assert len(list(folder.glob("*.png"))) == markdown.count("](my%20report-") == page.count("<img") == 2
    assert notebooks.execute(folder / "my report.ipynb", cell_seconds=120).cells[-1].outputs
    assert "--overwrite" in awkward.command("report", "runs.csv", "-o", "out/my report.ipynb").stderr


@pytest.mark.parametrize(
    ("source", "status", "headings"),
    [
        (FIXTURES / "result-v1.json", 3, ["Latency", "Memory over time", "what differed", "rubylab run "]),
        (RECORDED / "json-seeds.json.gz", 0, ["Seeds", "Warm-up", "Memory", "gem json"]),
        (RECORDED / "machine-before.json.gz", 0, ["Values", "nothing was compared"]),
    ],
)
def test_figures_suit_the_data(lab, source, status, headings):
    done = lab.command("report", source, "-o", "report.html")
    assert done.returncode == status, done.stderr
    page = (lab.folder / "report.html").read_text()
    assert [heading for heading in headings if heading not in page] == []


def test_a_report_of_releases_leads_with_the_last_one_and_one_figure():
    report = Report(rubylab.load(RECORDED / "json-releases.json.gz"), Judging().of_compare, None)
    answer, figure, table = report.parts()[:3]
    (sentences,) = report.block(answer).paragraphs
    assert report.title == "Did json get faster? 2.7.2 to 3.1.0" and figure.function is rubylab.plots.trend
    assert sentences.startswith("3.1.0 is faster than 2.7.2 on all 7 benchmarks, by 2.03x to 33.5x, and 4.94x overall.")
    assert "2.12.1 regressed (up to 2.73x slower on 2 of 7 benchmarks)" in sentences
    assert len(report.block(table).grid.notes) == 4


def test_a_history_leads_with_its_largest_steps_and_its_figure(lab):
    lab.command("history", RECORDED / "json-life.json.gz", "-o", "history.md")
    text = (lab.folder / "history.md").read_text()
    answer, figure, table = text.split("\n\n")[1:4]
    assert "which together leave" in answer and "The largest regression is on generate tweets, at 2.12.1" in answer
    assert figure.startswith("![generate tweets") and "| 2.12.1 |" in table.splitlines()[2]
    assert "## Method" in text and "## Environment" in text


def test_no_placeholder_of_a_result_reaches_a_reader_but_a_templates_own_braces_do(lab):
    lab.command("report", RECORDED / "jits-cpu.json.gz", "-o", "report.md")
    text = (lab.folder / "report.md").read_text()
    assert "rubylab/workloads/console/main.rb" in text and "{{" not in text
    assert "{{home}}" in repr(rubylab.show(rubylab.compare(frame_of("Hello {{home}}", a=[1], b=[2]))))


def test_a_large_report_stays_small(lab):
    rows = [
        f"b{n},{variant},{1 + (n * at * number) % 7 / 50}"
        for n in range(50)
        for at, variant in enumerate("abcd", 1)
        for number in range(20)
    ]
    lab.write("runs.csv", "\n".join(["benchmark,variant,value", *rows]))
    assert lab.command("report", "runs.csv", "-o", "report.html").returncode == 0
    assert (lab.folder / "report.html").stat().st_size < 3e6


def test_a_report_names_no_home_folder(lab):
    path = lab.write("home/someone/runs.csv", "variant,unit,value\na,s,1\nb,ms,500\n")
    lab.folder = lab.write("elsewhere/.keep", "").parent
    assert lab.command("report", path, "-o", "report.md", env={"HOME": str(path.parent)}).returncode == 0
    text = (lab.folder / "report.md").read_text()
    assert "someone" not in text and "\\~/runs.csv" in text


def test_a_report_opens_with_the_gain_and_its_cost_and_then_names_every_metric_that_moved(lab):
    noise = np.array([1, 1.01, 0.99, 1.005])
    factors = {"time": 0.5, "cpu_time": 0.5, "peak_memory": 3, "gc_runs": 1}
    parts = [frame_of(a=noise, b=factor * noise).assign(metric=name) for name, factor in factors.items()]
    page = rubylab.write_report(pd.concat(parts), lab.folder / "report.html").read_text()
    assert re.search(
        r"</h1>\n<p>On b, b is 2.00x faster than a \(.*\). b regressed in peak memory \(3.00x more\).</p>", page
    )
    memory, minor = re.findall("<li[^>]*>(.*?)</li>", page)
    assert memory.startswith("On b (peak memory), b has 3.00x more") and "changes in cpu time," in minor
    assert page.index("<img") < page.index("<table")


def test_a_report_of_a_filtered_frame_has_only_its_rows_in_every_form(lab):
    frame = rubylab.load(RECORDED / "json-releases.json.gz")
    chosen = frame.query("benchmark == 'parse small hash' and variant in ['2.7.3', '2.8.0', '3.1.0']")
    options = {"baseline": "previous", "metric": "time", "margin": "5%", "title": "Mine"}
    page = rubylab.write_report(chosen, lab.folder / "report.html", **options).read_text()
    assert "2.8.0 improved (against 2.7.3, 2.38x faster)" in page
    assert "than 2.8.0" in page and "covers a selection" in page and "within 5%" in page
    assert not re.search(r"2\.12\.1|twitter", re.sub('"data:[^"]*"', "", page))
    notebook = nbformat.read(rubylab.write_report(chosen, lab.folder / "out/report.ipynb", **options), 4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert cells("".join(output.get("data", {}).get("text/html", "") for output in outputs)) == cells(page)


def test_each_benchmark_that_warms_up_gets_a_figure_and_the_others_are_named():
    def samples(name, first):
        runs = {(variant, number): [first] * 5 + [1] * 45 for variant in "ab" for number in range(2)}
        return samples_of(runs, "time").assign(benchmark=name)

    every = pd.concat([samples("flat", 1.01), samples("cold", 4), samples("tiring", 0.5)], ignore_index=True)
    assert sample_views.warming_up(every) == ["cold", "tiring"] and sample_views.wandering(every) == []
    every.loc[(every["benchmark"] == "flat") & (every["round"] == 1), "value"] *= 1.2
    assert sample_views.wandering(every) == ["flat"]


def test_our_backticks_become_code_and_no_number_is_at_odds_with_its_words(lab):
    frame = frame_of(a=[0.9996, 0.9997, 0.9998], b=[0.9995, 0.9997, 0.99995]).assign(warning="Try `before_each:`.")
    for ending in ("html", "md"):
        text = rubylab.write_report(frame, lab.folder / f"report.{ending}").read_text()
        page = text if ending == "html" else markdown2html_mistune(text)
        assert "<code>before_each:</code>" in page and "`" not in page
        assert "1.00 s" in page and "1.000x (95% CI" in page and not re.search(r"1\.0+x (slower|faster)|1,000 ms", page)
    tiny = rubylab.compare(frame_of(a=[100_000] * 2, b=[100_001] * 2).assign(metric="allocations"), margin=0)
    assert "1.00001x more" in repr(rubylab.show(tiny))
