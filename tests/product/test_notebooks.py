"""Every notebook runs on its real kernel, and reads well as it is committed."""

import copy
import re

import nbformat
import pytest

import notebooks
import servers
from support import MOMENT, ROOT

ALL = sorted(path for path in notebooks.NOTEBOOKS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
TOUR = notebooks.NOTEBOOKS / "00-start-here.ipynb"
# Each notebook that measures, with the one that should take its run.
MEASURE = {path: path.parents[1] / "analyze" / path.name for path in ALL if path.parent.name == "measure"}
MEASURE[TOUR] = TOUR.with_name("01-in-python.ipynb")
LESSONS = [path for path in ALL if path.parent.name == "learn" and path.stem != "00-index"]
WITH_CODE = [path for path in ALL if path.stem != "00-index"]
# Long enough to install a Ruby or Rails on a new machine.
CELL_SECONDS = 600
MEASURES = re.compile(
    r"\.(run|profile|history|why|compare(?=\(budget))\(|Rubylab.(hunt|tests)|\b(bisect|explain|measure|race|hunt(?=\(stage))\(|why\(study"
)
# A cell that runs again still makes its figures. They have been turned into pictures once already.
NO_MORE_PICTURES = "%config InlineBackend.figure_formats = set()"
# For cells that are written as a user would write them, and so have no smoke form.
BRIEFLY = {
    "run(budget: 8)": f"run(budget: {MOMENT}, rounds: 2)",
    "Rubylab.compare(": f"Rubylab.compare(budget: {MOMENT}, max_time: 0.5, ",
    "quick.why": "quick.why(seconds: 0.05)",
    "repo: forum,": 'repo: forum, env: Lab::QUICK_BOOT.map { _1.join("=") },',
    # A pilot takes twenty actions of each client.
    "Workloads.forum(": "Workloads.forum(clients: 1, ",
    "clients: 6, ": "",
    "%w[2.7.2 2.7.3 2.8.0 2.10.2 2.12.1 2.12.2 3.1.0]": "%w[2.7.2 2.12.1 2.12.2 3.1.0]",
    # YJIT would compile much of Rails' boot. The forum runs under it in two studies, with a high threshold.
    'flags: ["--yjit"], env:': "env:",
    'forum_variant(flags: ["--yjit"])': 'forum_variant(flags: ["--yjit", "--yjit-call-threshold=5000"])',
    '"YJIT" => ["--yjit"]': '"YJIT" => ["--yjit", "--yjit-call-threshold=5000"]',
    # Each size takes processes of its own.
    "[1, 4, 16, 64, 300]": "[1, 16, 300]",
    "[100, 10_000, 100_000, 1_000_000]": "[100, 10_000, 100_000]",
    'step["benchmark"], quiet=True': 'step["benchmark"], seconds=0.05, quiet=True',
    # A pilot reads all of its input and of its result.
    "data('tweets')\"": "data('tweets')['statuses'].first(5)\"",
    'data("tweets")': 'data("tweets")["statuses"].first(5)',
    'data("tweets", seed: seed)': 'data("tweets", seed: seed)["statuses"].first(5)',
    "profile(seconds: 1)": "profile(seconds: 0.2)",
}


@pytest.fixture(autouse=True, scope="module")
def served_ruby_kernel(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", servers.with_served_ruby_kernel(tmp_path_factory.mktemp("jupyter")))
        yield


def name(path):
    return f"{path.parent.name}/{path.stem}"


def shown(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    # IRuby reports `abort` and `exit` as success, with an error among the outputs.
    assert not [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]
    return "\n".join(output.get("text") or output.data.get("text/plain", "") for output in outputs)


def run(path, runs, *, twice=False, then=()):
    """With `twice`, all cells that do not measure run again, from the last to the first. `then` is more cells."""
    notebook = notebooks.read(path)
    for cell in notebook.cells:
        for written, brief in BRIEFLY.items():
            cell.source = cell.source.replace(written, brief)
    again = [cell for cell in notebook.cells if twice and cell.cell_type == "code" and not MEASURES.search(cell.source)]
    if again and notebook.metadata.kernelspec.language == "python":
        # The list is reversed, so this runs first.
        again.append(nbformat.v4.new_code_cell(NO_MORE_PICTURES))
    notebook.cells = [*notebook.cells, *copy.deepcopy(again[::-1]), *then]
    env = {"RUBYLAB_FORM": "smoke", "RUBYLAB_RUNS": str(runs)}
    return shown(notebooks.execute_in(path.parent, notebook, env, CELL_SECONDS))


def test_there_are_notebooks_of_each_kind_and_the_tour_links_to_all():
    tour = TOUR.read_text()
    assert (
        MEASURE
        and LESSONS
        and [path for path in ALL[1:] if f"({path.relative_to(notebooks.NOTEBOOKS)})" not in tour] == []
    )


@pytest.mark.parametrize("path", MEASURE, ids=name)
def test_a_study_is_measured_and_its_analysis_takes_that_run(path, tmp_path):
    assert not re.search(r"\binvalid\b", run(path, tmp_path, twice=True)) and list(tmp_path.glob("*.json"))
    if (analysis := MEASURE[path]).exists():
        assert "Using your own run" in run(analysis, tmp_path, twice=True)


@pytest.mark.parametrize("path", [path for path in WITH_CODE if path not in [*MEASURE, *LESSONS]], ids=name)
def test_an_analysis_runs_from_what_is_recorded(path, tmp_path):
    # The test above runs an analysis twice on a small result, which is quicker.
    text = run(path, tmp_path, twice=path not in MEASURE.values())
    assert text and "Using your own run" not in text


@pytest.mark.parametrize("path", LESSONS, ids=name)
def test_a_lesson_runs_twice_and_tells_its_solutions_from_a_students_blanks(path, tmp_path):
    cells = notebooks.for_students(notebooks.read(path)).cells
    exercises = next(index for index, cell in enumerate(cells) if "## Exercises" in cell.source)
    text = run(path, tmp_path, twice=True, then=cells[exercises:])
    assert [text.count(remark) for remark in ("Correct:", "Not answered yet", "Not yet")] == [6, 3, 0]


@pytest.mark.parametrize("path", [path for path in ALL if path.parent.name == "analyze"], ids=name)
def test_an_analysis_ends_with_a_cell_for_the_readers_next_question(path):
    cells = notebooks.read(path).cells
    last_heading = max(at for at, cell in enumerate(cells) if cell.source.startswith("## "))
    assert cells[last_heading].source.startswith("## Your next question") and cells[last_heading + 1].outputs


def test_the_analysis_of_jsons_releases_shows_the_test_of_two_neighbours():
    cells = notebooks.read(notebooks.NOTEBOOKS / "analyze/01-json-releases.ipynb").cells
    (table,) = (cell.outputs[0].data["text/html"] for cell in cells if "neighbours =" in cell.source)
    assert table.count("<tr>") == 1 and "<td>paired t</td>" in table and "<th>p</th>" in table


@pytest.mark.parametrize("path", ALL, ids=name)
def test_a_committed_notebook_has_its_outputs_and_working_links(path):
    notebook, text = notebooks.read(path), path.read_text()
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert (shown(notebook) or path not in WITH_CODE) and all(cell.execution_count for cell in code)
    assert len(text) < 1e6 and all(cell.source.count("\n") < 25 for cell in code) and f"{ROOT}/" not in text
    # JupyterLab would hide such a picture until the notebook is run.
    assert '"image/svg+xml"' not in text
    prose = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert [link for link in re.findall(r"\]\(([^):#]+)[)#]", prose) if not (path.parent / link).exists()] == []
