"""Several results of one study, told as steps."""

import subprocess

import hypothesis
import pytest
from hypothesis import strategies as st

import rubylab
from projects import Project, gemspec
from rubylab.explaining import patches, steps
from rubylab.report import attachments
from support import BRIEFLY, FAKE_CLOCK, FIXTURES, codes

FILLER = "".join(f"# line {number}\n" for number in range(12))


def source(first, second):
    return f"FIRST = {first}\n{FILLER}SECOND = {second}\n"


@pytest.fixture
def project(lab):
    project = Project(lab.folder, {"own.gemspec": gemspec("own"), "lib/own.rb": source(4, 4), ".gitignore": "*.json\n"})
    # That file stands for a machine whose speed changes between the runs.
    work = "spend((FIRST + SECOND) * 10_000 * File.read('.git/machine').to_i)"
    project.study(f"""s.benchmark "x", setup: "require 'own'", code: "{work}" """, FAKE_CLOCK)
    project.commit({})
    return project


def run(project, name, machine, *flags):
    project.write(".git/machine", str(machine))
    done = project.command("run", "study.rb", "--rounds=2", BRIEFLY, "-o", f"{name}.json", *flags)
    assert done.returncode == 0, done.stderr


def ratios(project, *names):
    inputs = [str(project.folder / f"{name}.json") for name in names]
    series = attachments.as_steps(inputs, rubylab.load(inputs), forced=False)
    over_last, over_first = steps.gains(series, {})
    return [list(table["ratio"].round(3)) for table in (over_last, over_first)], over_last


def test_gains_are_chained_through_one_baseline_whatever_the_machine_does(project):
    for name, costs, machine in [("halve", (0, 4), 1), ("again", (0, 2), 3), ("useless", ("0 * 1", 2), 2)]:
        project.edit({"lib/own.rb": source(*costs)})
        run(project, name, machine, "--against=main")
    found, over_last = ratios(project, "useless", "halve", "again")
    assert found == [[0.5, 0.5, 1], [0.5, 0.25, 0.25]]
    assert list(over_last["verdict"]) == ["improved", "improved", "equivalent"]

    for report in ("article.md", "article.html", "article.ipynb"):
        done = project.command("report", "halve.json", "again.json", "useless.json", "-o", report)
        assert done.returncode == 0 and "Step 3: useless" in (project.folder / report).read_text(), done.stderr
    opening = (project.folder / "article.md").read_text().partition("|")[0]
    assert "the code after all steps is 4.00x faster" in opening and "again is 2.00x faster than halve" in opening
    assert "useless" not in opening
    table = [
        line[2:].split(" | ")[:2]
        for line in (project.folder / "article.md").read_text().splitlines()
        if " µs | " in line
    ]
    assert table == [["the start", "80.0 µs"], ["halve", "40.0 µs"], ["again", "20.0 µs"], ["useless", "20.0 µs"]]
    second = (project.folder / "article.md").read_text().partition("## Step 2")[2].partition("## Step 3")[0]
    assert "-SECOND = 4\n+SECOND = 2" in second and "FIRST" not in second and "4.00x faster" in second
    assert project.command("report", "halve.json", "again.json", "-o", "r.md", "--fail-on=regressed").returncode == 2


def test_patches_that_were_committed_one_by_one_are_chained_too(project):
    for name, costs, machine in [("halve", (0, 4), 1), ("again", (0, 2), 3)]:
        project.edit({"lib/own.rb": source(*costs)})
        run(project, name, machine, "--against=HEAD")
        project.commit({})
    assert ratios(project, "halve", "again")[0] == [[0.5, 0.5], [0.5, 0.25]]
    project.command("report", "halve.json", "again.json", "-o", "article.md")
    second = (project.folder / "article.md").read_text().partition("## Step 2")[2]
    assert "+SECOND = 2" in second and "+FIRST" not in second


def test_commits_between_steps_are_read_from_the_repository_or_said_to_be_unknown(project):
    project.git("tag", "start")
    for name, costs in [("halve", (0, 4)), ("again", (0, 2))]:
        project.commit({"lib/own.rb": source(*costs)})
        run(project, name, 1, "--against=start")
    project.command("report", "halve.json", "again.json", "-o", "article.md")
    second = (project.folder / "article.md").read_text().partition("## Step 2")[2]
    assert "+SECOND = 2" in second and "+FIRST" not in second
    elsewhere = rubylab.write_steps(sorted(project.folder.glob("*.json")), project.folder / "elsewhere.md")
    assert "make the report in a folder of its repository" in elsewhere.read_text()


def test_two_large_ratios_that_differ_a_little_are_no_verdict_on_a_step():
    """The last patch of these two real runs was called 6% slower. Measured beside the one before it, it was not."""
    inputs = sorted(map(str, (FIXTURES / "steps").glob("*.json.gz")))
    over_last, _ = steps.gains(attachments.as_steps(inputs, rubylab.load(inputs), forced=False), {})
    assert list(over_last["verdict"]) == ["improved", "inconclusive"]
    assert over_last["ratio"].iloc[1] == pytest.approx(1.064, abs=1e-3)


def test_steps_without_a_baseline_carry_a_warning_and_repeats_are_no_steps(project):
    for name, costs in [("start", (4, 4)), ("repeat", (4, 4)), ("halve", (0, 4))]:
        project.edit({"lib/own.rb": source(*costs)})
        run(project, name, 1, "--variant=own:path=.")
    found, over_last = ratios(project, "start", "halve")
    assert found == [[0.5], [0.5]] and "steps_not_paired" in codes(over_last.iloc[0])
    # The fake clock has no noise, so all of the interval is for the machine.
    assert over_last["low"].item() <= 0.5 / 1.9 and over_last["high"].item() >= 0.5 * 1.9
    for flags, is_series in [([], False), (["--steps"], True)]:
        assert (
            project.command("report", "start.json", "repeat.json", "-o", "r.md", "--overwrite", *flags).returncode == 0
        )
        assert ("Step 1" in (project.folder / "r.md").read_text()) == is_series


LINES = st.lists(st.sampled_from(["a", "b", "", "-- c", "++ d", "@@ -1 +1 @@"]), max_size=30)


@hypothesis.settings(suppress_health_check=[hypothesis.HealthCheck.function_scoped_fixture])
@hypothesis.given(
    base=LINES, edits=st.lists(st.tuples(st.integers(0, 30), st.integers(0, 2), LINES), min_size=2, max_size=2)
)
def test_the_diff_between_two_diffs_turns_one_working_copy_into_the_other(tmp_path, base, edits):
    def write(name, lines):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "f").write_text("".join(f"{line}\n" for line in lines))

    write("a", base)
    checkouts, copies = [], []
    for at, removed, added in edits:
        copies.append(base[:at] + added[:3] + base[at + removed :])
        write("b", copies[-1])
        diff = subprocess.run(
            ["diff", "-u", "--label=a/f", "--label=b/f", "a/f", "b/f"],
            cwd=tmp_path,
            text=True,
            capture_output=True,
            check=False,
        )
        checkouts.append({"commit": "0" * 40, "uncommitted": True, "diff": diff.stdout})
    write("b", copies[0])
    if between := patches.between(*checkouts):
        subprocess.run(
            ["patch", "--quiet", "--force", "--fuzz=3", "b/f"], input=between, cwd=tmp_path, text=True, check=True
        )
    assert (tmp_path / "b/f").read_text().splitlines() == copies[1]
