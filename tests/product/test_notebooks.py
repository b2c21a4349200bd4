"""Every notebook runs on its real kernel, and reads well as it is committed."""

import copy
import json
import re

import pytest

import notebooks
from support import ROOT

ALL = sorted(path for path in notebooks.NOTEBOOKS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
MEASURE = [path for path in ALL if path.parent.name == "measure"]
LESSONS = [path for path in ALL if path.parent.name == "learn"]
# Long enough to install a Ruby or Rails on a new machine.
CELL_SECONDS = 600
MEASURES = re.compile(r"\.(run|profile|history)\(|\bexplain\(")


def name(path):
    return f"{path.parent.name}/{path.stem}"


def shown(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    # IRuby reports `abort` and `exit` as success, with an error among the outputs.
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    return "\n".join(output.get("text") or output.data.get("text/plain", "") for output in outputs)


def run(path, runs, *, twice=False):
    """With `twice`, each cell runs again at once, unless it is one that measures for long."""
    notebook = notebooks.read(path)
    cells = []
    for cell in notebook.cells:
        cells.append(cell)
        if twice and cell.cell_type == "code" and not MEASURES.search(cell.source):
            cells.append(copy.deepcopy(cell))
    notebook.cells = cells
    env = {"RUBYLAB_FORM": "smoke", "RUBYLAB_RUNS": str(runs)}
    return shown(notebooks.execute_in(path.parent, notebook, env, CELL_SECONDS))


def test_there_are_notebooks_of_each_kind_and_the_tour_links_to_all():
    tour = (notebooks.NOTEBOOKS / "00-start-here.ipynb").read_text()
    assert (
        MEASURE
        and LESSONS
        and [path for path in ALL[1:] if f"({path.relative_to(notebooks.NOTEBOOKS)})" not in tour] == []
    )


@pytest.mark.parametrize("path", MEASURE, ids=name)
def test_a_study_is_measured_and_its_analysis_takes_that_run(path, tmp_path):
    assert not re.search(r"\binvalid\b", run(path, tmp_path, twice=True)) and list(tmp_path.glob("*.json"))
    if (analysis := notebooks.NOTEBOOKS / "analyze" / path.name).exists():
        assert "Using your own run" in run(analysis, tmp_path, twice=True)


@pytest.mark.parametrize("path", [path for path in ALL if path not in MEASURE], ids=name)
def test_an_analysis_or_lesson_runs_from_what_is_recorded(path, tmp_path):
    # The test above runs an analysis twice on a small result, which is quicker.
    text = run(path, tmp_path, twice=not (notebooks.NOTEBOOKS / "measure" / path.name).exists())
    assert text and "Using your own run" not in text
    if path in LESSONS:
        assert text.count("Correct:") == 2 * path.read_text().count("# solution") >= 4


def test_a_students_copy_has_no_solution_and_runs_to_its_hints(tmp_path):
    for path in LESSONS:
        assert "solution" not in json.dumps(notebooks.for_students(notebooks.read(path)))
    notebooks.write(notebooks.for_students(notebooks.read(LESSONS[2])), tmp_path / "lesson.ipynb")
    text = run(tmp_path / "lesson.ipynb", tmp_path)
    assert text.count("Not yet") == 2 and "Correct" not in text


def test_handing_out_a_lesson_keeps_its_links_and_a_students_answers(tmp_path):
    assert notebooks.hand_out(LESSONS[-1], tmp_path).startswith("Wrote")
    copy = tmp_path / LESSONS[-1].name
    links = re.findall(r"\]\((\.\./[^)]+)\)", copy.read_text())
    assert links and all((tmp_path / link).exists() for link in links)
    copy.write_text("my answers")
    assert notebooks.hand_out(LESSONS[-1], tmp_path).startswith("Kept") and copy.read_text() == "my answers"


@pytest.mark.parametrize("path", ALL, ids=name)
def test_a_committed_notebook_has_its_outputs_and_working_links(path):
    notebook, text = notebooks.read(path), path.read_text()
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert shown(notebook) and all(cell.execution_count for cell in code)
    assert len(text) < 1e6 and max(cell.source.count("\n") for cell in code) < 25 and f"{ROOT}/" not in text
    prose = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert [link for link in re.findall(r"\]\(([^):]+)\)", prose) if not (path.parent / link).exists()] == []
