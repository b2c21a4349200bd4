"""The verdict table, in every format that `rubylab compare` offers."""

import csv
import io
from typing import Any

import orjson
import pandas as pd

from rubylab import schema, stats, units, wording
from rubylab.notes import cautions
from rubylab.report import footnotes, growth, headline, markup
from rubylab.report.blocks import Table
from rubylab.report.markup import Grid
from rubylab.schema import SIDES
from rubylab.stats.verdict_table import completed
from rubylab.wording import Row

# A longer name would make its column too wide, and stands in a column of its own.
MAX_NAME_AS_TITLE = 24
_OWN_TITLES = ("benchmark", "metric", "baseline", "candidate", "change", "n", "verdict")


def show(comparisons: pd.DataFrame, *, answer: bool = True) -> Table:
    """The rows of `compare` as people read them, with their geometric means and every warning.

    The `answer` is a sentence or two before the table.
    """
    return Table(verdict_grid(comparisons, answer=answer))


def rows_of(comparisons: pd.DataFrame) -> list[Row]:
    return list(_with_replicates(completed(comparisons)).to_dict("records"))


def means_of(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Only where there is more than one benchmark to take a mean of."""
    means = stats.geometric_mean(comparisons)
    return means[means["n"] > 1]


def _with_replicates(comparisons: pd.DataFrame) -> pd.DataFrame:
    """A reader must be told what in their own files was taken as a run."""
    runs_are = comparisons.attrs.get("runs_are", "runs")
    return comparisons.assign(replicates=[runs_are if each == "runs" else each for each in comparisons["replicates"]])


def verdict_grid(comparisons: pd.DataFrame, *, answer: bool = True) -> Grid:
    rows, means = rows_of(comparisons), rows_of(means_of(comparisons))
    grid = grid_of(rows + means)
    grid.notes += [f"Warning: {warning}" for warning in comparisons.attrs.get("warnings", [])]
    grid.headlines = headline.opening(rows, means) if answer else []
    return grid


def grid_of(rows: list[Row]) -> Grid:
    """`readers.own_table` reads this layout back."""
    if not rows:
        return Grid(["benchmark", "verdict"], [])
    marks, texts = footnotes.of(rows)
    shared = {name: rows[0][name] for name in ("metric", *SIDES) if len({row[name] for row in rows}) == 1}
    # A variant that is the same in every row gives its name to the column of its values.
    named = [side for side in SIDES if side in shared and _can_be_a_title(shared[side])]
    labels = ["benchmark", *["metric"] * ("metric" not in shared), *(side for side in SIDES if side not in named)]
    values = [shared[side] if side in named else f"{side} value" for side in SIDES]
    body = [
        [
            *(row[name] for name in labels),
            *(units.quantity(row[f"{side}_value"], row["unit"]) for side in SIDES),
            wording.change(row),
            # A mean's `n` counts benchmarks, which would be misread among counts of runs.
            "-" if row["test"] == "mean" else str(row["n"]),
            row["verdict"] + mark,
        ]
        for row, mark in zip(rows, marks, strict=True)
    ]
    header = [*labels, *values, "change", "n", "verdict"]
    return Grid(header, body, frozenset([*values, "n"]), _caption(rows, shared), texts)


def _can_be_a_title(name: str) -> bool:
    is_ours = name.removesuffix(" value") in _OWN_TITLES
    return 0 < len(name) <= MAX_NAME_AS_TITLE and not is_ours


def _caption(rows: list[Row], shared: dict[str, str]) -> str:
    sentences = [f"{name.capitalize()}: {shared[name]}." for name in ("metric", "baseline") if name in shared]
    if counted := dict.fromkeys(row["replicates"] for row in rows if row["test"] != "mean" and row["n"]):
        sentences.append(f"n counts {' or '.join(counted)}.")
    margins = dict.fromkeys(f"{row['margin'] * 100:g}%" for row in rows if row["margin"] >= 0)
    return " ".join(sentences + [f"Equivalent means within {' or '.join(margins)}."] * bool(margins))


def values_grid(
    frame: pd.DataFrame, metric: str | list[str] | None, warnings: list[str], *, answer: bool = True
) -> Grid:
    """For inputs with nothing to compare."""
    header = ["benchmark", "variant", "metric", "value", "n"]
    values = stats.summarize(frame, metric).drop(columns="value").rename(columns={"shown": "value"})
    rows = [[str(row[name]) for name in header] for row in values.to_dict("records")]
    grid = Grid(header, rows, frozenset({"value", "n"}), notes=[f"Warning: {warning}" for warning in warnings])
    grid.headlines = lone_answer(frame, metric) if answer else []
    return grid


def lone_answer(frame: pd.DataFrame, metric: str | list[str] | None) -> list[str]:
    """A paragraph on how one variant grows, if it has sizes."""
    sentences = growth.sentences(growth.curves_of(frame, [], metric), [])
    return [" ".join(sentences)] if sentences else []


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
    if form == "csv":
        return as_csv(comparisons)
    if form == "json":
        return as_json(comparisons, growth.as_json(frame, rows_of(comparisons), metric))
    grid = values_grid(frame, metric, comparisons.attrs["warnings"]) if comparisons.empty else verdict_grid(comparisons)
    return {"table": markup.as_text, "markdown": markup.as_markdown, "html": markup.as_html}[form](grid)
