"""Every notebook runs on its real kernel, and reads well as it is committed."""

import copy
import re

import pytest

import notebooks
from support import MOMENT, ROOT

ALL = sorted(path for path in notebooks.NOTEBOOKS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
MEASURE = [path for path in ALL if path.parent.name == "measure"]
LESSONS = [path for path in ALL if path.parent.name == "learn" and path.stem != "00-index"]
WITH_CODE = [path for path in ALL if path.stem != "00-index"]
# Long enough to install a Ruby or Rails on a new machine.
CELL_SECONDS = 600
MEASURES = re.compile(r"\.(run|profile|history)\(|\b(bisect|explain|measure|race)\(|why\(study")
# For cells that are written as a user would write them, and so have no smoke form.
BRIEFLY = {
    "run(budget: 8)": f"run(budget: {MOMENT}, rounds: 2)",
    "Rubylab.compare(": f"Rubylab.compare(budget: {MOMENT}, max_time: 0.5, ",
    "profile(seconds: 1)": "profile(seconds: 0.2)",
}


def name(path):
    return f"{path.parent.name}/{path.stem}"


def shown(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    # IRuby reports `abort` and `exit` as success, with an error among the outputs.
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    return "\n".join(output.get("text") or output.data.get("text/plain", "") for output in outputs)


def run(path, runs, *, twice=False, then=()):
    """With `twice`, each cell runs again at once, unless it is one that measures for long. `then` is more cells."""
    notebook = notebooks.read(path)
    cells = []
    for cell in notebook.cells:
        for written, brief in BRIEFLY.items():
            cell.source = cell.source.replace(written, brief)
        cells.append(cell)
        if twice and cell.cell_type == "code" and not MEASURES.search(cell.source):
            cells.append(copy.deepcopy(cell))
    notebook.cells = [*cells, *then]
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


@pytest.mark.parametrize("path", [path for path in WITH_CODE if path not in MEASURE + LESSONS], ids=name)
def test_an_analysis_runs_from_what_is_recorded(path, tmp_path):
    # The test above runs an analysis twice on a small result, which is quicker.
    text = run(path, tmp_path, twice=not (notebooks.NOTEBOOKS / "measure" / path.name).exists())
    assert text and "Using your own run" not in text


@pytest.mark.parametrize("path", LESSONS, ids=name)
def test_a_lesson_runs_twice_and_tells_its_solutions_from_a_students_blanks(path, tmp_path):
    cells = notebooks.for_students(notebooks.read(path)).cells
    exercises = next(index for index, cell in enumerate(cells) if "## Exercises" in cell.source)
    text = run(path, tmp_path, twice=True, then=cells[exercises:])
    assert [text.count(remark) for remark in ("Correct:", "Not answered yet", "Not yet")] == [6, 3, 0]


@pytest.mark.parametrize("path", ALL, ids=name)
def test_a_committed_notebook_has_its_outputs_and_working_links(path):
    notebook, text = notebooks.read(path), path.read_text()
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert (shown(notebook) or path not in WITH_CODE) and all(cell.execution_count for cell in code)
    assert len(text) < 1e6 and all(cell.source.count("\n") < 25 for cell in code) and f"{ROOT}/" not in text
    # JupyterLab would hide such a picture until the notebook is run.
    assert '"image/svg+xml"' not in text
    prose = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert [link for link in re.findall(r"\]\(([^):]+)\)", prose) if not (path.parent / link).exists()] == []
