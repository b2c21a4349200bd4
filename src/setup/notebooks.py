"""Runs, exports and copies notebooks, for the Makefile and the tests."""

import argparse
import copy
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbclient
import nbconvert
import nbformat

import solutions

ROOT = Path(__file__).resolve().parents[2]
NOTEBOOKS = ROOT / "notebooks"
BUILD = ROOT / "build"
# IRuby can hang without a word, so no cell ever runs without a limit. A full study is one cell.
CELL_SECONDS = 3600
# What a progress bar of the gem leaves behind.
ENDED_PROGRESS = {"text/html": ""}

Notebook = Any


def read(path: Path) -> Notebook:
    return nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]


def write(notebook: Notebook, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)  # type: ignore[no-untyped-call]


def execute(path: Path, env: Mapping[str, str] | None = None, cell_seconds: int = CELL_SECONDS) -> Notebook:
    return execute_in(path.parent, read(path), env, cell_seconds)


def execute_in(folder: Path, notebook: Notebook, env: Mapping[str, str] | None, cell_seconds: int) -> Notebook:
    client = nbclient.NotebookClient(
        notebook,
        timeout=cell_seconds,
        record_timing=False,
        coalesce_streams=True,
        # For ipykernel's notice on loopback sockets. IRuby takes no such flag.
        extra_arguments=["--log-level=ERROR"] if notebook.metadata.kernelspec.language == "python" else [],
        # IRuby has no control channel, so a polite shutdown only waits five seconds.
        shutdown_kernel="immediate",
        resources={"metadata": {"path": folder}},
    )
    # IRuby writes its own log to standard output.
    client.execute(env={**os.environ, **(env or {})}, stdout=subprocess.DEVNULL)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs = [output for output in cell.outputs if output.get("data") != ENDED_PROGRESS]
    return notebook


def export(notebook: Notebook, path: Path, *, code: bool) -> Path:
    exporter: Any = nbconvert.HTMLExporter
    page = exporter(exclude_input=not code, exclude_input_prompt=not code, exclude_output_prompt=True)
    target = BUILD / "html" / "-".join(path.resolve().with_suffix(".html").parts[-2:])
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(page.from_notebook_node(notebook, {"metadata": {"name": path.stem}})[0], encoding="utf-8")
    return target.relative_to(ROOT)


def for_students(solved: Notebook) -> Notebook:
    """Without outputs, and with a blank in place of each solution."""
    notebook = copy.deepcopy(solved)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            unsolved = solutions.blank(cell.source, notebook.metadata.kernelspec.language)
            cell.update(source=unsolved, outputs=[], execution_count=None)
    return notebook


def hand_out(lesson: Path, folder: Path) -> str:
    """Writes the students' copy, unless one is there: it may hold their answers."""
    target = folder / lesson.name
    if target.exists():
        return f"Kept {os.path.relpath(target)}; delete it to get a fresh copy"
    notebook = for_students(read(lesson))
    elsewhere = f"]({os.path.relpath(lesson.parents[1], folder)}/"
    for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
        cell.source = cell.source.replace("](../", elsewhere)
    write(notebook, target)
    return f"Wrote {os.path.relpath(target)}"


def print_verdicts(notebook: Notebook) -> None:
    for cell in notebook.cells:
        if "verdicts" in cell.metadata.get("tags", []):
            print(*(output.data["text/plain"] for output in cell.outputs if "data" in output), sep="\n", end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["run", "refresh", "export", "students", "fetch"])
    parser.add_argument("paths", nargs="+", type=Path)
    arguments = parser.parse_args()
    for path in arguments.paths:
        if not path.is_file():
            parser.error(f"there is no notebook at {path}")
        if arguments.action == "students":
            print(hand_out(path, BUILD / "lessons"))
        elif arguments.action == "export":
            print(f"Wrote {export(read(path), path, code=False)}")
        elif arguments.action == "fetch":
            # A lesson installs what it needs as it runs, so there is no second list to fall out of date.
            print(f"Preparing {path}", file=sys.stderr)
            execute(path, {"RUBYLAB_FORM": "smoke"})
        else:
            print(f"Running {path}", file=sys.stderr)
            notebook = execute(path)
            if arguments.action == "refresh":
                write(notebook, path)
            else:
                print_verdicts(notebook)
                print(f"The HTML is in {export(notebook, path, code=True)}")


if __name__ == "__main__":
    try:
        main()
    except nbclient.exceptions.CellExecutionError as error:
        sys.exit(f"A cell failed with {error.ename}: {error.evalue}")
