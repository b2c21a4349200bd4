"""Gathers a frame's rows into each variant's replicates. Nothing here depends on how the rows are sorted."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rubylab import notes, schema
from rubylab.codes import Codes, combinations, rows_by_code
from rubylab.errors import InputError
from rubylab.notes import Note, cells
from rubylab.notes import judging as says
from rubylab.stats import blocks
from rubylab.stats.ordering import MetricChoice, choose_metrics, variant_order
from rubylab.stats.tidy import tidy

Floats = NDArray[np.float64]
_TEXT_COLUMNS = [column.name for column in schema.RUNS if column.dtype == "str" and not column.descriptive]
_NUMBER_COLUMNS = ("value", "floor", "variant_order", "planned_looks", "contrary", *schema.FACTORS)


class _Text(NamedTuple):
    """A column of text. Its codes are in the order of the texts."""

    codes: Codes
    texts: NDArray[np.object_]

    @classmethod
    def of(cls, column: "pd.Series[Any]") -> "_Text":
        return cls(column.cat.codes.to_numpy(), column.cat.categories.to_numpy(dtype=object))

    def at(self, rows: Codes) -> NDArray[np.object_]:
        return self.texts[self.codes[rows]]

    def distinct(self, rows: Codes) -> list[str]:
        return list(self.texts[np.flatnonzero(np.bincount(self.codes[rows]))])


class _Table(NamedTuple):
    text: dict[str, _Text]
    numbers: dict[str, NDArray[Any]]
    rounds: Codes
    # In microseconds. NaN where a row has none.
    times: Floats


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
    # Each of its values is then the mean of many rows.
    in_blocks: bool = False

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
    rows = choose_metrics(every, metric)
    if warnings is not None and len(rows) < len(every):
        warnings += _left_out(every, rows)
    columns = {name: _Text.of(rows[name]) for name in _TEXT_COLUMNS}
    rounds = _round_codes(rows)
    if paired:
        columns["pair"] = _pairs_by_round(columns["seed"], rounds)
    table = _Table(columns, {name: rows[name].to_numpy() for name in _NUMBER_COLUMNS}, rounds, _times(rows))
    overall = {name: place for place, name in enumerate(variant_order(every))}

    found = []
    for at in rows_by_code(combinations(columns["benchmark"].codes, columns["metric"].codes)[0]):
        group = _group(table, at, for_tests=for_tests)
        group.sides.sort(key=lambda side: (side.place, overall[side.name]))
        found.append(group)
    return found


def _left_out(every: pd.DataFrame, chosen: pd.DataFrame) -> list[Note]:
    def labels(rows: pd.DataFrame) -> list[tuple[str, str]]:
        names = ["benchmark", "variant"]
        first_rows = combinations(*(rows[name].cat.codes.to_numpy() for name in names))[1]
        return list(rows[names].iloc[first_rows].itertuples(index=False, name=None))

    kept = set(labels(chosen))
    compared = {benchmark for benchmark, _ in kept}
    missing = [label for label in labels(every) if label not in kept and label[0] in compared]
    return [says.metric_missing(benchmark=benchmark, variant=variant) for benchmark, variant in missing]


def _times(rows: pd.DataFrame) -> Floats:
    if "at" not in rows or rows["at"].dtype.kind != "M":
        return np.broadcast_to(np.nan, len(rows))
    return np.asarray((rows["at"] - rows["at"].min()) / pd.Timedelta(microseconds=1), dtype=float)


def _round_codes(rows: pd.DataFrame) -> Codes:
    """In the order of the rounds' numbers, or else of their names. -1 where a row has no round."""
    rounds = rows["round"]
    if rounds.dtype.kind in "iu" and not rounds.hasnans and 0 <= rounds.min() <= rounds.max() < np.iinfo(np.int32).max:
        return rounds.to_numpy(dtype=np.int64)
    codes, names = pd.factorize(rounds)
    keys = pd.DataFrame(
        {"number": pd.to_numeric(names.to_numpy(dtype=object), errors="coerce"), "name": names.astype("str")}
    )
    return np.append(np.argsort(keys.sort_values(["number", "name"]).index), -1)[codes]


def _pairs_by_round(seeds: _Text, rounds: Codes) -> _Text:
    if rounds.min() < 0:
        raise InputError("pairing needs a `round` in every row")
    codes, first_rows = combinations(seeds.codes, rounds)
    return _Text(codes, np.array([f"round {number}" for number in range(len(first_rows))], dtype=object))


def _in_one_order(table: _Table, rows: Codes) -> Codes:
    """The same however the rows lie. A permutation test's random draws go by position."""
    rounds = table.rounds[rows].astype(np.uint64)
    if (rounds[1:] > rounds[:-1]).all():
        return rows
    seeds = table.text["seed"]
    # So that seed 10 comes after seed 9.
    digits = np.array([len(seed) for seed in seeds.texts])[seeds.codes[rows]]
    keys = [rounds, digits, *(table.text[name].codes[rows] for name in ("seed", "pair", "source"))]
    varying = [key for key in keys if key.min() != key.max()]
    return rows[np.lexsort([table.numbers["value"][rows], *reversed(varying)])]


def _group(table: _Table, rows: Codes, *, for_tests: bool) -> Group:
    benchmark, metric = (table.text[name].at(rows[:1])[0] for name in ("benchmark", "metric"))
    units, directions = (table.text[name].distinct(rows) for name in ("unit", "better"))
    if len(units) > 1:
        raise InputError(f"{metric} of {benchmark!r} is in mixed units: {', '.join(units)}")
    if {"lower", "higher"} <= set(directions):
        raise InputError(f"{metric} of {benchmark!r} has `better` as lower in some rows and as higher in others")
    by_variant = rows_by_code(combinations(table.text["variant"].codes[rows])[0])
    ordered = [_in_one_order(table, rows[at]) for at in by_variant]
    sides = [_side(table, own) for own in ordered]
    if for_tests:
        _take_in_blocks(table, sides, ordered)
    better = directions[-1]
    is_contrary = table.numbers["contrary"][rows].any()
    for side in sides:
        if not better:
            side.warnings.append(says.direction_unknown(metric=metric, unit=units[0]))
        elif is_contrary:
            side.warnings.append(says.direction_contrary(metric=metric, better=better))
    return Group(benchmark, metric, units[0], better or "lower", sides)


def _take_in_blocks(table: _Table, sides: list[Side], rows_of_sides: list[Codes]) -> None:
    """Only rows that nothing ties together already. If one side's are not independent, no side's are trusted."""
    orders = []
    are_needed = False
    for side, rows in zip(sides, rows_of_sides, strict=True):
        times = table.times[rows]
        timed = bool(np.isfinite(times).all() and np.ptp(times))
        is_plain = len(side.values) == len(rows) and not side.invalid and not side.pairs.any()
        if not is_plain or len(table.text["seed"].distinct(rows)) > 1 or not (timed or table.rounds[rows].min() >= 0):
            return
        orders.append(np.argsort(times, kind="stable") if timed else np.arange(len(rows)))
        sources = len(table.text["source"].distinct(rows))
        are_needed = are_needed or blocks.are_needed(side.values[orders[-1]], sources, timed=timed)
    for at, order in enumerate(orders if are_needed else []):
        means = blocks.means(sides[at].values[order])
        sides[at] = replace(sides[at].take(order[: len(means)]), values=means, in_blocks=True)
        sides[at].warnings.append(says.rows_in_blocks())


def _side(table: _Table, rows: Codes) -> Side:
    name = table.text["variant"].at(rows[:1])[0]
    warnings, invalid = _notes(table, rows)
    values = table.numbers["value"][rows]
    replicates, first = _replicates(table, rows)
    first_rows = rows[first]
    if len(first_rows) < len(values):
        warnings.append(says.rows_share_rounds(variant=name, rows=len(values), rounds=len(first_rows)))
        values = np.bincount(replicates, weights=values) / np.bincount(replicates)
    seeds, hosts, pairs = (table.text[part].at(first_rows) for part in ("seed", "host", "pair"))
    # `fmin` passes over NaN, which stands for "not known".
    floor = float(np.fmin.reduce(table.numbers["floor"][rows]))
    place = float(np.fmin.reduce(table.numbers["variant_order"][rows], initial=math.inf))
    looks = int(np.fmax.reduce(table.numbers["planned_looks"][rows], initial=1))
    factors = {factor: table.numbers[factor][first_rows] for factor in schema.FACTORS}
    return Side(name, values, seeds, hosts, pairs, floor, warnings, invalid, place, looks, factors)


def _notes(table: _Table, rows: Codes) -> tuple[list[Note], list[Note]]:
    warnings: list[Note] = []
    failures: list[Note] = []
    columns = [table.text[name] for name in ("warning", "invalid", "notes_json")]
    first_rows = rows[combinations(*(column.codes[rows] for column in columns))[1]]
    for texts in zip(*(column.at(first_rows) for column in columns), strict=True):
        own, failure = cells.read(cells.Cells(*texts))
        warnings += own
        if failure:
            failures.append(failure)
    return notes.distinct(warnings), notes.distinct(failures)


def _replicates(table: _Table, rows: Codes) -> tuple[Codes, Codes]:
    """Rows of one pair, or of one file's round, are one replicate. A row with neither is a replicate by itself."""
    pairs, rounds = table.text["pair"], table.rounds[rows]
    unpaired = (pairs.texts == "")[pairs.codes[rows]]
    own_number = np.where(rounds < 0, rounds.max() + 1 + np.arange(len(rows)), rounds)
    keys = [table.text["source"].codes[rows], table.text["seed"].codes[rows], own_number]
    return combinations(pairs.codes[rows], *(key * unpaired for key in keys))
