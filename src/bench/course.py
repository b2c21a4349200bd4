"""How long the lessons and their C cells take to run, once `make offline` is done. Takes about five minutes."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

from bench.tools import Observation, ruby, scratch
from rubylab.report.markup import Grid

SOURCE = Path(__file__).resolve().parents[1]
LESSONS = sorted((SOURCE.parent / "notebooks" / "learn").glob("0[1-9]*.ipynb"))


def notebooks(action: str, path: Path) -> None:
    subprocess.run([sys.executable, SOURCE / "setup" / "notebooks.py", action, path], check=True)


def measure() -> list[Observation]:
    seen = [json.loads(line) for line in ruby(Path(__file__).with_name("c_cells.rb")).splitlines()]
    for lesson in LESSONS:
        notebooks("fetch", lesson)
        with scratch() as folder:
            copy = folder / lesson.name
            copy.write_bytes(lesson.read_bytes())
            start = time.monotonic()
            notebooks("refresh", copy)
            seen.append({"lesson": lesson.stem, "seconds": time.monotonic() - start})
    return seen


def tables(observations: list[Observation]) -> list[Grid]:
    lessons = [[row["lesson"], f"{row['seconds']:.0f} s"] for row in observations if "lesson" in row]
    tries = pd.DataFrame([row for row in observations if "cell" in row])
    cells = []
    for cell, own in tries.groupby("cell", sort=False):
        states = [own.loc[own["state"] == state, "seconds"] for state in ("new", "unchanged")]
        cells.append([str(cell), *(f"{seconds.median():.2f} s ({seconds.max():.2f})" for seconds in states)])
    header = ["C in a cell", "new", "unchanged"]
    return [
        Grid(["lesson", "time to run"], lessons, frozenset(["time to run"])),
        Grid(header, cells, frozenset(header[1:]), "The median time, with the longest in brackets."),
    ]
