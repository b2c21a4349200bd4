"""An explanation for its reader: the findings, and then each kind of evidence with the variants side by side."""

import math
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from rubylab import terms, units, wording
from rubylab.explaining.amounts import roughly
from rubylab.explaining.evidence import Row, sums
from rubylab.explaining.explanation import Explanation
from rubylab.explaining.sampled import line_key
from rubylab.profiles import in_caller
from rubylab.report import profile_views
from rubylab.report.blocks import Prose, Table
from rubylab.report.markup import Grid
from rubylab.report.section import Block, Section

MAX_ROWS = 6
MAX_FINDINGS = 8
MAX_LABEL = 70
MIN_ERROR = 0.02
NOTHING = (
    "Nothing stands out. No count differs enough to name, and no difference in time was both shown by the rounds and "
    "found in one place by every process."
)


class _Ranking(NamedTuple):
    """A table of the rows with the largest differences in `column`."""

    table: str
    title: str
    column: str
    unit: str
    label: Callable[[Row], str]
    key: Callable[[Row], Hashable]


def _line(row: Row) -> str:
    """The end of the path will do beside the line's text. The JSON has all of it."""
    file = "/".join(row["file"].split("/")[-2:])
    return f"{file}:{row['line']}: {row['text']}".removesuffix(": ") if row["line"] else file


def _class_and_line(row: Row) -> str:
    return f"{row['class']} at {_line(row)}".removesuffix(" at ")


def _class_key(row: Row) -> Hashable:
    return row["class"], line_key(row)


def _function(row: Row) -> str:
    return in_caller(row["function"], row.get("under"))


def _name(row: Row) -> str:
    return str(row["function"])


RANKINGS = [
    _Ranking("queries", "SQL queries", "queries", "", lambda row: row["sql"], lambda row: row["sql"]),
    _Ranking("side_exits", "side exits", "exits", "", lambda row: f"{row['instruction']} at {_line(row)}", line_key),
    _Ranking("allocations", "allocated bytes", "bytes", "B", _class_and_line, _class_key),
    _Ranking("allocations", "allocated objects", "objects", "", _class_and_line, _class_key),
    _Ranking("retained", "retained bytes", "bytes", "B", _class_and_line, _class_key),
    _Ranking("methods", "time by Ruby method", "seconds", "s", _function, _name),
    _Ranking("functions", "time by C function", "seconds", "s", _function, _name),
    _Ranking("ruby lines", "time by line of Ruby", "seconds", "s", _line, line_key),
    _Ranking("native lines", "time by line of C", "seconds", "s", _line, line_key),
    _Ranking("instructions", "instructions by C function", "count", "", _name, _name),
    _Ranking("instruction_lines", "instructions by line of C", "count", "", _line, line_key),
]
# The first table: its label, and the table, column and unit that each figure comes from.
TOTALS = [
    ("time in the code", "time", "code", "s"),
    ("time in the collector", "time", "collector", "s"),
    ("time in the kernel", "time", "kernel", "s"),
    ("time waiting", "time", "waiting", "s"),
    ("page faults", "time", "page_faults", ""),
    ("objects allocated", "allocations", "objects", ""),
    ("bytes allocated", "allocations", "bytes", "B"),
    ("bytes retained", "retained", "bytes", "B"),
    ("SQL queries", "queries", "queries", ""),
    ("YJIT side exits", "yjit", "side_exits", ""),
    ("YJIT invalidations", "yjit", "invalidations", ""),
    ("methods compiled, in all", "yjit", "compiled_methods", ""),
    ("machine code, in all", "yjit", "code_bytes", "B"),
    ("live objects, in all", "heap", "objects", ""),
]


def findings(explanation: Explanation) -> list[Block]:
    shown = explanation.findings[:MAX_FINDINGS]
    left = len(explanation.findings) - len(shown)
    names = {row[key] for row in explanation.coded_findings for key in ("benchmark", "variant")}
    has_evidence = any(explanation.tables.values())
    opening = [] if shown else [NOTHING if has_evidence else "There is no evidence to go by."]
    after = [f"{left} more findings are in {'`--format json`' if terms.is_shell() else '`findings`'}."] if left else []
    blocks = [
        Prose(opening, shown, marks_code="`" not in "".join(names)),
        Prose([*after, *map(terms.said, explanation.missing)], marks_code=True),
    ]
    return [block for block in blocks if block]


def evidence(explanation: Explanation, *, figures: bool) -> list[Section]:
    tables = explanation.tables | {
        f"{frames} lines": [row for row in explanation.tables["lines"] if row["frames"] == frames]
        for frames in ("ruby", "native")
    }
    sections = []
    for benchmark in dict.fromkeys(row["benchmark"] for rows in tables.values() for row in rows):
        own = {name: [row for row in rows if row["benchmark"] == benchmark] for name, rows in tables.items()}
        blocks: list[Block] = [Table(grid) for grid in _grids(own) if grid.rows]
        for profile in (each for each in explanation.profiles if figures and each.name == benchmark):
            blocks += profile_views.view(profile, profile.telling_frames)
        sections.append(Section(f"The evidence on {benchmark}, per call", blocks))
    return sections


def _grids(tables: dict[str, list[Row]]) -> Iterator[Grid]:
    variants = list(dict.fromkeys(row["variant"] for name in ("heap", "time", "retained") for row in tables[name]))
    totals = []
    for label, table, column, unit in TOTALS:
        values = sums((row["variant"], row[column]) for row in tables[table] if row[column] is not None)
        # A variant without a row allocated nothing. One without a YJIT or a kernel's share has no such figure.
        absent = 0.0 if table in ("allocations", "retained", "queries") else float("nan")
        if any(values.values()):
            error = max(row.get("error", 0.0) for row in tables[table])
            totals.append(_cells(label, [values.get(name, absent) for name in variants], unit, error))
    yield _grid("totals", variants, totals)
    for ranking in RANKINGS:
        yield _grid(ranking.title, variants, _ranked(ranking, tables[ranking.table], variants))
    reasons = [
        {"variant": row["variant"], "function": name, "count": count}
        for row in tables["yjit"]
        for name, count in (row["reasons"] | row["invalidated_by"]).items()
    ]
    yield _grid("YJIT's reasons", variants, _ranked(_Ranking("", "", "count", "", _name, _name), reasons, variants))


def _ranked(ranking: _Ranking, rows: list[Row], variants: list[str]) -> list[list[str]]:
    amounts = sums(((ranking.key(row), row["variant"]), row[ranking.column]) for row in rows)
    labels = {ranking.key(row): ranking.label(row) for row in sorted(rows, key=lambda row: float(row[ranking.column]))}
    values = {key: [amounts.get((key, name), 0.0) for name in variants] for key in labels}
    order = sorted(values, key=lambda key: (min(values[key]) - max(values[key]), -max(values[key])))
    errors = {ranking.key(row): row.get("error", 0.0) for row in sorted(rows, key=lambda row: row.get("error", 0.0))}
    return [_cells(labels[key], values[key], ranking.unit, errors[key]) for key in order[:MAX_ROWS]]


def _cells(label: str, values: list[float], unit: str, error: float) -> list[str]:
    """A time has no more digits than its `error` allows, and none is known to better than a few percent."""
    error = max(error, MIN_ERROR * max(filter(math.isfinite, values))) if unit == "s" else 0.0
    changes = [value - values[0] for value in values[1:]]
    signed = [
        "about 0" if 0 < abs(change) < error / 2 else f"{'+' * (change > 0)}{_amount(change, unit, error)}"
        for change in changes
    ]
    return [wording.shortened(label, MAX_LABEL), *(_amount(value, unit, error) for value in values), *signed]


def _amount(value: float, unit: str, error: float) -> str:
    if error and math.isfinite(value):
        return roughly(value, error)
    return units.quantity(value, unit) if value else "0"


def _grid(title: str, variants: list[str], rows: list[list[str]]) -> Grid:
    changes = ["difference"] if len(variants) == 2 else [f"{name} - {variants[0]}" for name in variants[1:]]
    return Grid([title, *variants, *changes], rows, frozenset([*variants, *changes]))
