"""Gathers a frame's rows into each variant's replicates. Nothing here depends on the order of the rows."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rubylab import notes, schema
from rubylab.errors import InputError
from rubylab.notes import Note, cells
from rubylab.notes import judging as says
from rubylab.stats.ordering import MetricChoice, choose_metrics, variant_order
from rubylab.stats.tidy import tidy

Floats = NDArray[np.float64]
_Columns = dict[str, NDArray[Any]]


@dataclass
class Side:
    """One variant's runs of one benchmark and metric."""

    name: str
    values: Floats
    seeds: NDArray[np.object_]
    hosts: NDArray[np.object_]
    pairs: NDArray[np.object_]
    floor: float
    warnings: list[Note]
    invalid: list[Note]
    # Its `variant_order`, or infinity if the frame states none.
    place: float = math.inf
    planned_looks: int = 1
    # Each of `schema.FACTORS`, for each run.
    factors: dict[str, Floats] = field(default_factory=dict)

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> "Side":
        taken = {name: getattr(self, name)[rows] for name in ("values", "seeds", "hosts", "pairs")}
        return replace(self, **taken, factors={name: factors[rows] for name, factors in self.factors.items()})

    @property
    def typical(self) -> float:
        """The geometric mean, whose ratios are the ones that we test; the plain mean where there are zeros."""
        if not len(self.values) or not np.isfinite(self.values).all():
            return np.nan
        if (self.values == self.values[0]).all():
            return float(self.values[0])
        return float(np.exp(np.log(self.values).mean()) if self.values.all() else self.values.mean())


@dataclass
class Group:
    """All variants of one benchmark and metric, the default baseline first."""

    benchmark: str
    metric: str
    unit: str
    better: str
    sides: list[Side]


def groups(frame: pd.DataFrame, metric: MetricChoice = None, paired: bool | None = None) -> list[Group]:
    """Benchmarks and metrics come in the order in which they first appear."""
    rows = choose_metrics(tidy(frame), metric)
    if paired:
        rows = rows.assign(pair=_pairs_by_round(rows))
    columns = {str(name): rows[name].to_numpy() for name in rows.columns}
    ranks = _run_ranks(rows)
    overall = {name: place for place, name in enumerate(variant_order(frame))}

    found = []
    indices = rows.groupby(["benchmark", "metric"], sort=False).indices.values()
    for at in sorted(map(np.asarray, indices), key=lambda at: at[0]):
        group = _group(_take(columns, at[np.argsort(ranks[at])]))
        group.sides.sort(key=lambda side: (side.place, overall[side.name]))
        found.append(group)
    return found


def _take(columns: _Columns, rows: NDArray[Any]) -> _Columns:
    return {name: values[rows] for name, values in columns.items()}


def _pairs_by_round(rows: pd.DataFrame) -> "pd.Series[str]":
    if rows["round"].isna().any():
        raise InputError("pairing needs a `round` in every row")
    return rows["seed"] + "/" + rows["round"].astype("str")


def _run_ranks(rows: pd.DataFrame) -> NDArray[np.intp]:
    """One order for the runs, however the rows lie. A permutation test's random draws go by position."""
    keys = {
        "number": pd.to_numeric(rows["round"], errors="coerce"),
        "name": rows["round"].astype("str"),
        # So that seed 10 comes after seed 9.
        "digits": rows["seed"].str.len(),
    }
    table = rows[["seed", "pair", "source", "value"]].assign(**keys).reset_index(drop=True)
    return np.argsort(table.sort_values([*keys, "seed", "pair", "source", "value"]).index)


def _group(columns: _Columns) -> Group:
    benchmark, metric = str(columns["benchmark"][0]), str(columns["metric"][0])
    units, directions = sorted(set(columns["unit"])), sorted(set(columns["better"]))
    if len(units) > 1:
        raise InputError(f"{metric} of {benchmark!r} is in mixed units: {', '.join(units)}")
    if len(directions) > 1:
        raise InputError(f"{metric} of {benchmark!r} has `better` as lower in some rows and as higher in others")
    rows_by_variant: dict[str, list[int]] = {}
    for row, variant in enumerate(columns["variant"]):
        rows_by_variant.setdefault(variant, []).append(row)
    sides = [_side(variant, _take(columns, np.array(rows))) for variant, rows in rows_by_variant.items()]
    return Group(benchmark, metric, units[0], directions[0], sides)


def _side(name: str, columns: _Columns) -> Side:
    warnings, invalid = _notes(columns)
    values = columns["value"]
    replicates = _replicate_numbers(columns)
    first_rows = np.unique(replicates, return_index=True)[1]
    if len(first_rows) < len(values):
        warnings.append(says.rows_share_rounds(variant=name, rows=len(values), rounds=len(first_rows)))
        values = np.bincount(replicates, weights=values) / np.bincount(replicates)
    seeds, hosts, pairs = (columns[part][first_rows].astype(object) for part in ("seed", "host", "pair"))
    # `fmin` passes over NaN, which stands for "not known".
    floor = float(np.fmin.reduce(columns["floor"]))
    place = float(np.fmin.reduce(columns["variant_order"], initial=math.inf))
    looks = int(np.fmax.reduce(columns["planned_looks"], initial=1))
    factors = {factor: columns[factor][first_rows] for factor in schema.FACTORS}
    return Side(name, values, seeds, hosts, pairs, floor, warnings, invalid, place, looks, factors)


def _notes(columns: _Columns) -> tuple[list[Note], list[Note]]:
    warnings: list[Note] = []
    failures: list[Note] = []
    for texts in dict.fromkeys(zip(columns["warning"], columns["invalid"], columns["notes_json"], strict=True)):
        own, failure = cells.read(cells.Cells(*texts))
        warnings += own
        if failure:
            failures.append(failure)
    return notes.distinct(warnings), notes.distinct(failures)


def _replicate_numbers(columns: _Columns) -> NDArray[np.intp]:
    """Rows of one pair, or of one file's round, are one replicate. A row with neither is a replicate by itself."""
    numbers: dict[object, int] = {}
    found = []
    for row, labels in enumerate(zip(*(columns[name] for name in ("pair", "source", "seed", "round")), strict=True)):
        pair, source, seed, round_name = labels
        key = pair or (row if pd.isna(round_name) else (source, seed, round_name))
        found.append(numbers.setdefault(key, len(numbers)))
    return np.array(found)
