"""Gathers a frame's rows into each variant's replicates. Nothing here depends on how the rows are sorted."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rubylab import notes, schema
from rubylab.codes import Codes, rows_by_code
from rubylab.errors import InputError
from rubylab.notes import Note, cells
from rubylab.notes import judging as says
from rubylab.stats import blocks
from rubylab.stats.ordering import MetricChoice, choose_metrics, variant_order
from rubylab.stats.sorted_rows import SortedRows
from rubylab.stats.tidy import tidy

Floats = NDArray[np.float64]


@dataclass
class Side:
    """One variant's runs of one benchmark and metric."""

    name: str
    values: Floats
    seeds: NDArray[np.object_]
    hosts: NDArray[np.object_]
    pairs: NDArray[np.object_]
    sources: NDArray[np.object_]
    floor: float
    warnings: list[Note]
    invalid: list[Note]
    # Its `variant_order`, or infinity if the frame states none.
    place: float = math.inf
    planned_looks: int = 1
    # Each of `schema.FACTORS`, for each run.
    factors: dict[str, Floats] = field(default_factory=dict)
    # What each value is, where it is the mean of many rows.
    merged: Literal["blocks", "results"] | None = None

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> "Side":
        taken = {name: getattr(self, name)[rows] for name in ("values", "seeds", "hosts", "pairs", "sources")}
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


def groups(
    frame: pd.DataFrame,
    metric: MetricChoice = None,
    paired: bool | None = None,
    warnings: list[Note] | None = None,
    *,
    for_tests: bool = False,
) -> list[Group]:
    """Benchmarks and metrics come in the order in which they first appear. `warnings` receives what was left out.

    A test needs independent replicates, so `for_tests` takes rows in blocks where they are not.
    """
    every = tidy(frame)
    chosen = choose_metrics(every, metric)
    if warnings is not None and len(chosen) < len(every):
        warnings += _left_out(every, chosen)
    rows = SortedRows(chosen, paired=bool(paired))
    found = _empty_groups(rows)
    overall = {name: place for place, name in enumerate(variant_order(every))}
    for group, sides in zip(found, _sides(rows, for_tests=for_tests), strict=True):
        group.sides = sorted(sides, key=lambda side: (side.place, overall[side.name]))
    _note_directions(found, rows)
    return found


def _left_out(every: pd.DataFrame, chosen: pd.DataFrame) -> list[Note]:
    def labels(rows: pd.DataFrame) -> list[tuple[str, str]]:
        return list(dict.fromkeys(zip(rows["benchmark"].tolist(), rows["variant"].tolist(), strict=True)))

    kept = set(labels(chosen))
    compared = {benchmark for benchmark, _ in kept}
    missing = [label for label in labels(every) if label not in kept and label[0] in compared]
    return [says.metric_missing(benchmark=benchmark, variant=variant) for benchmark, variant in missing]


def _empty_groups(rows: SortedRows) -> list[Group]:
    found: dict[int, Group] = {}
    kinds = list(rows.distinct("group", "benchmark", "metric", "unit", "better"))
    for number, benchmark, metric, unit, better in kinds:
        group = found.setdefault(number, Group(benchmark, metric, unit, better, []))
        if unit != group.unit:
            mixed = sorted({other for own, _, _, other, _ in kinds if own == number})
            raise InputError(f"{metric} of {benchmark!r} is in mixed units: {', '.join(mixed)}")
        if {better, group.better} == {"lower", "higher"}:
            raise InputError(f"{metric} of {benchmark!r} has `better` as lower in some rows and as higher in others")
        group.better = group.better or better
    return [found[number] for number in sorted(found)]


def _note_directions(found: list[Group], rows: SortedRows) -> None:
    for group, contrary_rows in zip(found, np.bincount(rows["group"], rows["contrary"]), strict=True):
        for side in group.sides:
            if not group.better:
                side.warnings.append(says.direction_unknown(metric=group.metric, unit=group.unit))
            elif contrary_rows:
                side.warnings.append(says.direction_contrary(metric=group.metric, better=group.better))
        group.better = group.better or "lower"


def _sides(rows: SortedRows, *, for_tests: bool) -> list[list[Side]]:
    """Those of each group."""
    first_rows, means = rows.replicates()
    replicates_by_side = rows_by_code(rows.read("side", first_rows))
    findings = _notes(rows)
    by_group: defaultdict[int, list[tuple[Side, _Sequence | None]]] = defaultdict(list)
    for number, (own, replicates) in enumerate(zip(rows_by_code(rows["side"]), replicates_by_side, strict=True)):
        name, at = rows.read("variant", own[0]), first_rows[replicates]
        warnings, invalid = findings[number]
        if len(at) < len(own):
            warnings.append(says.rows_share_rounds(variant=name, rows=len(own), rounds=len(at)))
        side = Side(
            name,
            values=means[replicates],
            seeds=rows.read("seed", at),
            hosts=rows.read("host", at),
            pairs=rows.read("pair", at),
            sources=rows.read("source", at),
            floor=float(np.fmin.reduce(rows.read("floor", own))),
            warnings=warnings,
            invalid=invalid,
            place=float(np.fmin.reduce(rows.read("variant_order", own), initial=math.inf)),
            planned_looks=int(np.fmax.reduce(rows.read("planned_looks", own), initial=1)),
            factors={factor: rows.read(factor, at) for factor in schema.FACTORS},
        )
        by_group[rows.read("group", own[0])].append((side, _sequence(side, rows, own) if for_tests else None))
    return [_in_blocks_if_needed(by_group[number]) for number in sorted(by_group)]


def _notes(rows: SortedRows) -> dict[int, tuple[list[Note], list[Note]]]:
    """For each side, its warnings and its failures."""
    found: defaultdict[int, tuple[list[Note], list[Note]]] = defaultdict(lambda: ([], []))
    for side, *texts in rows.distinct("side", *cells.Cells._fields):
        warnings, failure = cells.read(cells.Cells(*texts))
        found[side][0].extend(warnings)
        found[side][1].extend([failure] if failure else [])
    return {side: (notes.distinct(warnings), notes.distinct(failures)) for side, (warnings, failures) in found.items()}


class _Sequence(NamedTuple):
    """The order in which a side's values were measured, and whether they depend on their neighbours in it."""

    order: NDArray[np.intp]
    is_dependent: bool


def _sequence(side: Side, rows: SortedRows, own: Codes) -> _Sequence | None:
    """None for rows that something ties together already, or that have no order."""
    if notes.has(side.warnings, "not_interleaved"):
        return None
    times = rows.read("at", own)
    timed = bool(np.isfinite(times).all() and np.ptp(times))
    is_plain = len(side.values) == len(own) and not side.invalid and not side.pairs.any()
    if not is_plain or len(set(side.seeds)) > 1 or (not timed and np.isnan(rows.read("round", own)).any()):
        return None
    order = np.argsort(times, kind="stable") if timed else np.arange(len(own))
    sources = len(pd.unique(rows.read("source", own)))
    return _Sequence(order, blocks.are_needed(side.values[order], sources, timed=timed))


def _in_blocks_if_needed(sides: list[tuple[Side, _Sequence | None]]) -> list[Side]:
    """If one side's rows are not independent, no side's are trusted."""
    sequences = [sequence for _, sequence in sides if sequence]
    if len(sequences) < len(sides) or not any(sequence.is_dependent for sequence in sequences):
        return [side for side, _ in sides]
    found = []
    for (side, _), (order, _) in zip(sides, sequences, strict=True):
        means = blocks.means(side.values[order])
        warnings = [*side.warnings, says.rows_in_blocks()]
        found.append(replace(side.take(order[: len(means)]), values=means, merged="blocks", warnings=warnings))
    return found
