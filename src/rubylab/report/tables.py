"""The verdict table, in every format that `rubylab compare` offers."""

import csv
import io
from collections import Counter
from typing import Any

import orjson
import pandas as pd

from rubylab import schema, stats, units, wording
from rubylab.notes import cautions
from rubylab.report import markup
from rubylab.report.blocks import Table
from rubylab.report.markup import Grid
from rubylab.stats.verdict_table import completed


def show(comparisons: pd.DataFrame) -> Table:
    """The rows of `compare` as people read them, with their geometric means and every warning."""
    return Table(verdict_grid(comparisons))


def means_of(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Only where there is more than one benchmark to take a mean of."""
    means = stats.geometric_mean(comparisons)
    return means[means["n"] > 1]


def _with_replicates(comparisons: pd.DataFrame) -> pd.DataFrame:
    """A reader must be told what in their own files was taken as a run."""
    runs_are = comparisons.attrs.get("runs_are", "runs")
    return comparisons.assign(replicates=[runs_are if each == "runs" else each for each in comparisons["replicates"]])


def verdict_grid(comparisons: pd.DataFrame) -> Grid:
    rows = [*_with_replicates(completed(comparisons)).to_dict("records"), *means_of(comparisons).to_dict("records")]
    notes = {note: number for number, note in enumerate(Counter(note for row in rows for note in row["warnings"]), 1)}
    cells = [
        {
            "benchmark": row["benchmark"],
            "metric": row["metric"],
            "baseline": row["baseline"],
            "candidate": row["candidate"],
            "before": units.quantity(row["baseline_value"], row["unit"]),
            "after": units.quantity(row["candidate_value"], row["unit"]),
            "change": wording.change(row),
            # A mean's `n` counts benchmarks, which would be misread among counts of runs.
            "n": "-" if row["test"] == "mean" else str(row["n"]),
            "verdict": " ".join([row["verdict"], *(f"[{notes[note]}]" for note in row["warnings"])]),
        }
        for row in rows
    ]
    # What is the same in every row moves to the caption.
    shared = {name: cells[0][name] for name in ("metric", "baseline") if len({cell[name] for cell in cells}) == 1}
    header = [name for name in (cells[0] if cells else ["benchmark", "verdict"]) if name not in shared]
    caption = "".join(f"{name.capitalize()}: {text}. " for name, text in shared.items())
    if counted := dict.fromkeys(row["replicates"] for row in rows if row["test"] != "mean" and row["n"]):
        caption += f"n counts {' or '.join(counted)}. "
    if margins := dict.fromkeys(f"{row['margin'] * 100:g}%" for row in rows):
        caption += f"Equivalent means within {' or '.join(margins)}."
    footnotes = [f"[{number}] {note}" for note, number in notes.items()]
    footnotes += [f"Warning: {warning}" for warning in comparisons.attrs.get("warnings", [])]
    body = [[cell[name] for name in header] for cell in cells]
    return Grid(header, body, frozenset({"before", "after", "n"}), caption.strip(), footnotes, cautions.headlines(rows))


def values_grid(frame: pd.DataFrame, metric: str | list[str] | None, warnings: list[str]) -> Grid:
    """For inputs with nothing to compare."""
    header = ["benchmark", "variant", "metric", "value", "n"]
    values = stats.summarize(frame, metric).drop(columns="value").rename(columns={"shown": "value"})
    rows = [[str(row[name]) for name in header] for row in values.to_dict("records")]
    return Grid(header, rows, frozenset({"value", "n"}), notes=[f"Warning: {warning}" for warning in warnings])


def as_json(comparisons: pd.DataFrame, more: dict[str, Any] | None = None) -> str:
    def records(table: pd.DataFrame) -> list[Any]:
        return table[[*schema.PRINTED_COMPARISONS, "notes", "replicates"]].to_dict("records")

    document = {
        "comparisons": records(_with_replicates(comparisons)),
        "geometric_means": records(means_of(comparisons)),
    }
    document |= {name: comparisons.attrs[name] for name in ("warnings", "notes")}
    document["cautions"] = cautions.headlines(document["comparisons"])
    return json_text(document | (more or {}))


def json_text(document: dict[str, Any]) -> str:
    """orjson writes NaN and infinity as null."""
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    return orjson.dumps(document, option=options).decode()


def as_csv(comparisons: pd.DataFrame) -> str:
    table = _with_replicates(comparisons)[[*schema.PRINTED_COMPARISONS, "replicates"]]
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(table.columns)
    for row in table.to_dict("records"):
        cells = (row | {"warnings": " | ".join(row["warnings"] + comparisons.attrs["warnings"])}).values()
        writer.writerow(
            markup.csv_text(cell) if isinstance(cell, str) else "" if pd.isna(cell) else cell for cell in cells
        )
    return output.getvalue()


def render(frame: pd.DataFrame, comparisons: pd.DataFrame, form: str, metric: str | list[str] | None) -> str:
    if form in ("json", "csv"):
        return as_json(comparisons) if form == "json" else as_csv(comparisons)
    grid = values_grid(frame, metric, comparisons.attrs["warnings"]) if comparisons.empty else verdict_grid(comparisons)
    return {"table": markup.as_text, "markdown": markup.as_markdown, "html": markup.as_html}[form](grid)
