"""Results that release 4711f5c wrote give the answers that it gave.

The files in fixtures/v1 are real runs of that release, and those in fixtures/v1/answers are what it printed for them
and for data/recorded. fixtures/v1/a8f78e0 has a run of that later release. None of them is ever regenerated.
"""

import gzip
import hashlib
import json
import re
import shutil
from collections import Counter

import pandas as pd
import pytest

import rubylab
from support import FIXTURES, RECORDED, codes

V1 = FIXTURES / "v1"
KINDS = ["code", "script", "command", "server"]
RECORDED_ANSWERS = json.loads(gzip.decompress((V1 / "answers/recorded.json.gz").read_bytes()))


@pytest.mark.parametrize("kind", KINDS)
def test_the_comparisons_of_every_metric_are_the_same(lab, kind):
    shutil.copy(V1 / f"{kind}.json", lab.folder)
    released = json.loads((V1 / f"answers/{kind}.json").read_text())
    current = json.loads(lab.command("compare", f"{kind}.json", "--metric=all", "--format=json").stdout)
    assert current["warnings"] == released["warnings"]
    for part in ("comparisons", "geometric_means"):
        for old, new in zip(released[part], current[part], strict=True):
            assert sorted(new["warnings"]) == sorted(old.pop("warnings"))
            assert {name: new[name] for name in old} == pytest.approx(old, rel=1e-9, abs=0)


@pytest.mark.parametrize("kind", KINDS)
def test_the_report_says_all_that_it_said(lab, kind):
    """It may say more, and number its notes in another order. Figures over time are left out where they are flat,
    and the host is not named."""

    def lines(path):
        text = re.sub(r"n counts \w+\. |(?<= comparisons) of [\w ]+(?=:)", "", path.read_text())
        text = re.sub(r"\\\[\d+\\\]", "[n]", text).replace("\\`", "`")
        text = re.sub(r"!\[.*\]\(report-\d+-(\w+)\.png\)", r"figure: \1", text)
        optional = re.compile("Take care: on|^## Ratios|^figure: (warmup|timeline)|^\\| host ")
        return Counter(line.removeprefix("- ") for line in text.splitlines() if line and not optional.search(line))

    shutil.copy(V1 / f"{kind}.json", lab.folder)
    lab.command("report", f"{kind}.json", "-o", "report.md")
    released = lines(V1 / f"answers/{kind}.md")
    assert len(released) > 10 and not released - lines(lab.folder / "report.md")


def test_a_result_of_the_last_release_that_wrote_format_1_has_the_same_figures():
    """It noted that it had measured the wrong thing, which now leaves it without a verdict."""
    released = json.loads((V1 / "answers/against.json").read_text())["comparisons"]
    frame = rubylab.load(V1 / "a8f78e0/against.json")
    assert all(
        row["verdict"] == "invalid" and "borrowed_sources" in codes(row)
        for row in rubylab.compare(frame).to_dict("records")
    )
    current = rubylab.compare(frame.assign(invalid=None), metric="all").to_dict("records")
    names = ("metric", "baseline_value", "candidate_value", "ratio", "low", "high", "n", "verdict")
    for old, new in zip(released, current, strict=True):
        own = {name: None if pd.isna(new[name]) else new[name] for name in names}
        assert own == pytest.approx({name: old[name] for name in names}, rel=1e-9, abs=0)


def test_every_study_that_is_still_the_recorded_one_has_the_same_ratios_and_verdicts():
    paths = {hashlib.sha256(path.read_bytes()).hexdigest()[:16]: path for path in RECORDED.glob("*.json.gz")}
    unchanged = paths.keys() & RECORDED_ANSWERS.keys()
    assert unchanged
    for digest in unchanged:
        frame = rubylab.load(paths[digest])
        for metric, released in RECORDED_ANSWERS[digest].items():
            table = rubylab.compare(frame, metric=None if metric == "main" else metric)
            current = table[released["columns"]].astype(object).where(table.notna(), None).to_numpy().tolist()
            assert current == [pytest.approx(row, rel=1e-9, abs=0) for row in released["data"]], paths[digest].name


@pytest.mark.parametrize("kind", KINDS)
def test_the_study_inside_can_be_shown_for_repeating(lab, kind):
    done = lab.command("run", V1 / f"{kind}.json", stdin="n\n")
    assert f"name: {kind}" in done.stderr and "nothing was run" in done.stderr
