"""The lessons have one shape, the index is true to them, and students' copies hold no solution."""

import json
import re

import pytest

import notebooks
import solutions
from rubylab import lab

INDEX, *LESSONS = sorted(notebooks.NOTEBOOKS.glob("learn/*.ipynb"))


def prose(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def exercise_minutes(notebook):
    return [int(minutes) for minutes in re.findall(r"^\*\*\d\. \w+ \((\d+) minutes?\)", prose(notebook), re.MULTILINE)]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_goals_predictions_and_exercises_that_grow(path):
    notebook = notebooks.read(path)
    assert "**You will be able to**" in notebook.cells[0].source and "**You need first:**" in notebook.cells[0].source
    assert prose(notebook).count("> **Predict.**") >= 2 and "## The answer" in prose(notebook)
    minutes = exercise_minutes(notebook)
    assert len(minutes) == 3 and minutes == sorted(minutes) and minutes[0] <= 2 and minutes[-1] == 10
    assert "Not in this run" not in path.read_text()


def test_the_index_gives_each_lesson_in_order_with_its_times():
    wanted = []
    for path in LESSONS:
        notebook = notebooks.read(path)
        reading = len(prose(notebook).split()) / 120 + sum(cell.cell_type == "code" for cell in notebook.cells) / 2
        title = notebook.cells[0].source.splitlines()[0].removeprefix("# ")
        wanted.append((title, path.name, str(5 * round(reading / 5)), str(sum(exercise_minutes(notebook)))))
    row = r"^\| \[(.+)\]\((.+)\) \|.*\| (\d+) min \| (\d+) min \|$"
    assert re.findall(row, prose(notebooks.read(INDEX)), re.MULTILINE) == wanted


def test_each_lesson_leads_to_the_next():
    for lesson, following in zip(LESSONS, [*LESSONS[1:], INDEX], strict=True):
        assert f"({following.name})" in notebooks.read(lesson).cells[-1].source


@pytest.mark.parametrize(
    ("language", "solved", "blanked"),
    [
        ("ruby", "answer = a == b # solution\ncheck", "answer = your_answer\ncheck"),
        ("ruby", "\n\n  x == 1 # solution", "\n\n  your_answer"),
        ("ruby", "def f\n  # solution begins\n  a\n\n  b\n  # solution ends\nend", "def f\n  your_answer\nend"),
        ("ruby", "    return word & 1; // solution", "    return YOUR_ANSWER;"),
        ("ruby", "{\n  // solution begins\n  a;\n  // solution ends\n}", "{\n  YOUR_ANSWER;\n}"),
        ("python", "    return 1  # solution", "    return None  # your answer"),
        ("python", "    # solution begins\n    return 1\n    # solution ends", "    return None  # your answer"),
    ],
)
def test_a_solution_is_blanked(language, solved, blanked):
    assert solutions.blank(solved, language) == blanked


def test_every_answer_stands_where_its_exercise_can_catch_what_it_raises():
    lines = [line for path in LESSONS for cell in notebooks.read(path).cells for line in cell.source.splitlines()]
    answers = [line for line in lines if re.search(r"(#|//) solution( begins)?$", line)]
    assert len(answers) == 3 * len(LESSONS) and [line for line in answers if not line.startswith(" ")] == []


@pytest.mark.parametrize(
    ("answer", "words"), [(lambda n: n / 0, "raised ZeroDivisionError"), (lambda n: n, "gives 4"), (str, "gives a str")]
)
def test_feedback_in_python_names_the_case_and_what_came_back(answer, words):
    feedback = repr(lab.exercise(answer, {"four": (4, 2)}, hint="Halve it."))
    assert feedback.startswith(f"Not yet: for four, yours {words}") and feedback.endswith("Halve it.")


def test_a_students_copy_has_no_solution():
    for path in LESSONS:
        assert "solution" not in json.dumps(notebooks.for_students(notebooks.read(path)))


def test_handing_out_a_lesson_keeps_its_links_and_a_students_answers(tmp_path):
    assert notebooks.hand_out(LESSONS[-1], tmp_path).startswith("Wrote")
    copy = tmp_path / LESSONS[-1].name
    links = re.findall(r"\]\((\.\./[^)]+)\)", copy.read_text())
    assert links and all((tmp_path / link).exists() for link in links)
    copy.write_text("my answers")
    assert notebooks.hand_out(LESSONS[-1], tmp_path).startswith("Kept") and copy.read_text() == "my answers"
