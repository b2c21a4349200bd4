"""The escaper against json, Oj and a plain copy, by our own harness. Takes about three minutes."""

from pathlib import Path

import rubylab
from bench.tools import Observation, run_study, scratch
from rubylab import units, wording
from rubylab.report.markup import Grid

STUDY = Path(__file__).with_name("escaper_study.rb").read_text()


def measure() -> list[Observation]:
    seen = []
    for prefix, seconds in [("", 30), ('ENV["E2"] = "1"\n', 15)]:
        with scratch() as folder:
            frame = rubylab.load(run_study(folder, prefix + STUDY, f"--budget={seconds}")[0])
        seen += [{str(key): value for key, value in row.items()} for row in rubylab.compare(frame).to_dict("records")]
    return seen


def tables(observations: list[Observation]) -> list[Grid]:
    peers: dict[str, list[str]] = {}
    entry = []
    for row in observations:
        if row["baseline"] == "ours":
            cells = peers.setdefault(row["benchmark"], [row["benchmark"], units.quantity(row["baseline_value"], "s")])
            cells.append(f"{row['ratio']:.2f} ({row['low']:.2f}-{row['high']:.2f})")
        else:
            entry.append([row["benchmark"], wording.change(row), row["verdict"]])
    header = ["input", "ours", "json / ours", "Oj / ours", "plain copy / ours"]
    return [
        Grid(
            header,
            list(peers.values()),
            frozenset(header[1:]),
            "Ratios of time with 95% intervals: above 1, ours is faster.",
        ),
        Grid(["input, under script_safe", "the 0xE2 entry against the table of lengths", "verdict"], entry),
    ]
