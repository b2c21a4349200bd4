"""What released versions stored opens whole, and gives the answers that they gave.

The files in fixtures/v1 are real runs of release 4711f5c, and those in its folders a8f78e0 and searches are runs of
that later release. fixtures/v1/answers has what each made of them and of data/recorded. None is ever regenerated.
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
from rubylab import schema, upgrade
from support import FIXTURES, RECORDED, codes

V1 = FIXTURES / "v1"
KINDS = ["code", "script", "command", "server"]


def answers(*names):
    return {key: value for name in names for key, value in read(V1 / f"answers/{name}.json.gz").items()}


def read(path):
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def figures_in(text):
    """Sentences may be reworded. The released advice on how many more runs to make was too hopeful."""
    return re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=is ruled out)[;.].*", "", text))


def still_holding(row):
    """Peak memory was read after unequal calls, so it keeps its values and loses its verdict."""
    lost = ("low", "high", "verdict", "p", "p_holm", "warnings")
    return {name: cell for name, cell in row.items() if row["metric"] != "peak_memory" or name not in lost}


RECORDED_ANSWERS = answers("recorded", "recorded-a8f78e0")
FRAMES = answers("frames-4711f5c", "frames-a8f78e0")
OF_FORMAT_1 = b'{"format":"rubylab-result","version":1,'
RECORDED_IN_FORMAT_1 = [
    path for path in sorted(RECORDED.glob("*.json.gz")) if gzip.decompress(path.read_bytes()).startswith(OF_FORMAT_1)
]


@pytest.mark.parametrize("kind", KINDS)
def test_the_comparisons_of_every_metric_are_the_same(lab, kind):
    shutil.copy(V1 / f"{kind}.json", lab.folder)
    released = json.loads((V1 / f"answers/{kind}.json").read_text())
    current = json.loads(lab.command("compare", f"{kind}.json", "--metric=all", "--format=json").stdout)
    assert current["warnings"] == released["warnings"]
    for part in ("comparisons", "geometric_means"):
        for old, new in zip(released[part], current[part], strict=True):
            kept = still_holding(old)
            if "warnings" in kept:
                assert sorted(map(figures_in, new["warnings"])) == sorted(map(figures_in, kept.pop("warnings")))
            assert {name: new[name] for name in kept} == pytest.approx(kept, rel=1e-9, abs=0)


@pytest.mark.parametrize("kind", KINDS)
def test_the_report_has_every_value_and_verdict_that_it_had(lab, kind):
    def rows(path):
        table = path.read_text().partition("## Verdicts\n\n")[2].partition("\n\n")[0]
        cells = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
        return [(*row[:-3], row[-2], row[-1].split()[0]) for row in cells]

    shutil.copy(V1 / f"{kind}.json", lab.folder)
    lab.command("report", f"{kind}.json", "-o", "report.md")
    released, current = rows(V1 / f"answers/{kind}.md"), rows(lab.folder / "report.md")
    # A lone candidate now names its column.
    assert released and [(row[0], *row[-4:]) for row in current] == [(row[0], *row[-4:]) for row in released]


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
        assert still_holding(own) == pytest.approx(still_holding({name: old[name] for name in names}), rel=1e-9, abs=0)


@pytest.mark.parametrize("path", RECORDED_IN_FORMAT_1, ids=lambda path: path.name)
def test_a_recorded_study_has_the_same_ratios_and_verdicts(path):
    """Its intervals did not yet allow for the noise inside the processes or the machine's speed, so those stay out."""
    frame = rubylab.load(path).drop(columns=[*schema.QUARTERS, *schema.MOMENTS])
    for metric, released in RECORDED_ANSWERS[hashlib.sha256(path.read_bytes()).hexdigest()[:16]].items():
        table = rubylab.compare(frame, metric=None if metric == "main" else metric)
        new, old = (
            [still_holding(dict(zip(released["columns"], row, strict=True))) for row in rows]
            for rows in (rows_of(table, released["columns"]), released["data"])
        )
        assert new == [pytest.approx(row, rel=1e-9, abs=0) for row in old]


def rows_of(table, columns):
    rows = table[columns].astype(object).where(table.notna(), None).to_numpy().tolist()
    return [[cell.isoformat() if isinstance(cell, pd.Timestamp) else cell for cell in row] for row in rows]


@pytest.mark.parametrize("name", FRAMES)
def test_every_cell_of_the_runs_and_the_samples_is_the_same(name, monkeypatch):
    """The notes are compared by the other tests."""
    monkeypatch.chdir(V1)
    for part, released in FRAMES[name].items():
        table = pd.DataFrame(released["data"], columns=released["columns"], dtype=object)
        columns = [each for each in table if each not in ("warning", "invalid", "notes_json")]
        current = (rubylab.load if part == "runs" else rubylab.load_samples)(name)
        assert rows_of(current, columns) == [pytest.approx(row, rel=1e-12, abs=0) for row in rows_of(table, columns)]


def leaves(value):
    """Each value with the name of its field, which for a list's items is the list's."""
    for name, item in value.items():
        for each in item if isinstance(item, list) else [item]:
            yield from leaves(each) if isinstance(each, dict) else [(name, repr(each))]


@pytest.mark.parametrize("name", [*FRAMES, "searches/bisect.json", "searches/history.json"])
def test_the_upgrade_loses_no_value(name):
    renamed = {"takers": "variants", "least_seconds": "min_seconds", "settle_slices": "jit_calls"}
    change = upgrade.search if name.startswith("searches") else upgrade.result
    before, after = read(V1 / name), change(read(V1 / name))
    kept = Counter(leaves(after))
    lost = Counter((renamed.get(field, field), value) for field, value in leaves(before)) - kept
    # A merged code lives on as its note's case.
    lost = {field for field, value in lost if not (field == "code" and ("case", value) in kept)}
    assert after["version"] == 2 and lost - {"prefault", "invalid", "message", "reported"} == {"version"}


@pytest.mark.parametrize("kind", ["bisect", "history"])
def test_a_search_gives_the_same_answer(lab, kind):
    def holds(current, released):
        if isinstance(released, dict):
            return all(holds(current[name], value) for name, value in released.items() if name != "notes")
        if isinstance(released, list):
            return len(current) == len(released) and all(map(holds, current, released))
        return current == pytest.approx(released, rel=1e-9)

    current = json.loads(lab.command(kind, V1 / f"searches/{kind}.json", "--format=json").stdout)
    assert holds(current, read(V1 / f"answers/{kind}.json")), current


def test_an_explanation_of_format_1_names_the_line_that_allocates():
    assert any("pair.rb:2" in finding for finding in rubylab.why(V1 / "a8f78e0/why.json").findings)


def test_a_run_that_an_earlier_release_began_is_not_mixed_with_new_rounds(lab):
    shutil.copy(V1 / "a8f78e0/script.json", lab.result)
    lab.study('s.benchmark "x", code: { a: "1", b: "2" }')
    done = lab.command("run", "study.rb", "-o", "result.json", "--resume")
    assert done.returncode == 2 and "an earlier rubylab began it" in done.stderr
    assert lab.result.read_bytes() == (V1 / "a8f78e0/script.json").read_bytes()


@pytest.mark.parametrize("kind", KINDS)
def test_the_study_inside_can_be_shown_for_repeating(lab, kind):
    done = lab.command("run", V1 / f"{kind}.json", stdin="n\n")
    assert f"name: {kind}" in done.stderr and "nothing was run" in done.stderr
