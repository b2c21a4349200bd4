"""The widgets of "Bring your own results". test_browser.py drives them in JupyterLab."""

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
    return Workbench(["runs.csv", FIXTURES / "v1/code.json"], "runs.csv", lab.folder / "uploads")


def panels(bench):
    return "".join(panel.value for panel in (bench.output, bench.answer, bench.runs, bench.rounds))


def test_the_answer_leads_with_late_regressions_and_every_panel_follows_the_menus(bench, lab):
    assert repr(bench.answer).startswith("new is slower than old on 2 of 12 benchmarks, by 3.00x")
    assert "The runs of b11" in bench.runs.value
    bench.baseline.value = "new"
    bench.margin.value = 5
    assert repr(bench.answer).startswith("old is faster than new") and "b0         new       old" in repr(bench.rounds)
    bench.write.click()
    report = (lab.folder / "report.html").read_text()
    assert "old is faster than new on 2 of 12" in report and "within 5%" in report


def test_the_open_tab_decides_and_a_bad_file_leaves_nothing_stale(bench, lab):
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


def test_uploads_keep_their_names_and_stay_in_their_folder(bench, lab):
    def upload(name, content):
        return {
            "name": name,
            "content": memoryview(content),
            "type": "",
            "size": len(content),
            "last_modified": pd.Timestamp(0),
        }

    bench.sources.upload.value = [upload("../up.json.gz", (RECORDED / "json-seeds.json.gz").read_bytes())]
    assert "faster than 2.7.2 on both" in repr(bench.answer) and (lab.folder / "uploads/1/up.json.gz").exists()
