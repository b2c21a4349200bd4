"""Gathers a frame's rows into each variant's replicates. Nothing here depends on how the rows are sorted."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rubylab import notes, schema
from rubylab.errors import InputError
from rubylab.notes import Note, cells
from rubylab.notes import judging as says
from rubylab.stats import blocks
from rubylab.stats.ordering import MetricChoice, choose_metrics, variant_order
from rubylab.stats.tidy import tidy

Floats = NDArray[np.float64]
_GROUP = ["benchmark", "metric"]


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
    rows = _numbered(rows, paired=bool(paired))
    found = _empty_groups(rows)
    overall = {name: place for place, name in enumerate(variant_order(every))}
    for group, sides in zip(found, _sides(rows, for_tests=for_tests), strict=True):
        group.sides = sorted(sides, key=lambda side: (side.place, overall[side.name]))
    _note_directions(found, rows)
    return found


def _left_out(every: pd.DataFrame, chosen: pd.DataFrame) -> list[Note]:
    def labels(rows: pd.DataFrame) -> list[tuple[str, str]]:
        return list(rows[["benchmark", "variant"]].drop_duplicates().itertuples(index=False, name=None))

    kept = set(labels(chosen))
    compared = {benchmark for benchmark, _ in kept}
    missing = [label for label in labels(every) if label not in kept and label[0] in compared]
    return [says.metric_missing(benchmark=benchmark, variant=variant) for benchmark, variant in missing]


def _numbered(rows: pd.DataFrame, *, paired: bool) -> pd.DataFrame:
    """With the number of each row's `group` and `side`, and in an order that does not depend on how the rows lay.

    A permutation test's random draws go by position. `round` becomes a rank, and is NaN where a row has none.
    """
    has_times = "at" in rows and rows["at"].dtype.kind == "M"
    rows = rows[[column.name for column in schema.RUNS if not column.descriptive] + ["contrary"]].assign(
        group=rows.groupby(_GROUP, sort=False).ngroup(),
        side=rows.groupby([*_GROUP, "variant"], sort=False).ngroup(),
        round=_round_ranks(rows["round"]),
        at=(rows["at"] - rows["at"].min()).dt.total_seconds() if has_times else np.nan,
        # So that seed 10 comes after seed 9.
        seed_digits=rows["seed"].str.len(),
    )
    if paired:
        if rows["round"].hasnans:
            raise InputError("pairing needs a `round` in every row")
        numbers = rows.groupby(["seed", "round"], sort=False).ngroup().astype("category")
        rows["pair"] = numbers.cat.rename_categories(lambda number: f"round {number}")
    return rows.sort_values(["side", "round", "seed_digits", "seed", "pair", "source", "value"], ignore_index=True)


def _round_ranks(rounds: "pd.Series[Any]") -> "pd.Series[float]":
    """By the rounds' numbers, or else by their names."""
    if rounds.dtype.kind in "iuf":
        return rounds.astype(float)
    keys = pd.DataFrame({"number": pd.to_numeric(rounds, errors="coerce"), "name": rounds.astype("str")})
    return keys.groupby(["number", "name"], dropna=False).ngroup().where(rounds.notna()).astype(float)


def _empty_groups(rows: pd.DataFrame) -> list[Group]:
    found: dict[int, Group] = {}
    kinds = rows[["group", *_GROUP, "unit", "better"]].drop_duplicates()
    for number, benchmark, metric, unit, better in kinds.itertuples(index=False):
        group = found.setdefault(number, Group(benchmark, metric, unit, better, []))
        if unit != group.unit:
            mixed = sorted(set(kinds.loc[kinds["group"] == number, "unit"]))
            raise InputError(f"{metric} of {benchmark!r} is in mixed units: {', '.join(mixed)}")
        if {better, group.better} == {"lower", "higher"}:
            raise InputError(f"{metric} of {benchmark!r} has `better` as lower in some rows and as higher in others")
        group.better = group.better or better
    return [found[number] for number in sorted(found)]


def _note_directions(found: list[Group], rows: pd.DataFrame) -> None:
    for group, is_contrary in zip(found, rows.groupby("group")["contrary"].any(), strict=True):
        for side in group.sides:
            if not group.better:
                side.warnings.append(says.direction_unknown(metric=group.metric, unit=group.unit))
            elif is_contrary:
                side.warnings.append(says.direction_contrary(metric=group.metric, better=group.better))
        group.better = group.better or "lower"


def _sides(rows: pd.DataFrame, *, for_tests: bool) -> list[list[Side]]:
    """Those of each group."""
    replicates = _replicates(rows)
    column = {name: replicates[name].to_numpy() for name in ("value", "seed", "host", "pair", "at", *schema.FACTORS)}
    places = replicates.groupby("side").indices
    findings = _notes(rows)
    by_group: defaultdict[int, list[tuple[Side, _Sequence | None]]] = defaultdict(list)
    for facts in _facts_of_sides(rows).itertuples():
        at = places[facts.Index]
        warnings, invalid = findings[facts.Index]
        if len(at) < facts.rows:
            warnings.append(says.rows_share_rounds(variant=facts.variant, rows=facts.rows, rounds=len(at)))
        side = Side(
            facts.variant,
            values=column["value"][at],
            seeds=column["seed"][at],
            hosts=column["host"][at],
            pairs=column["pair"][at],
            floor=facts.floor,
            warnings=warnings,
            invalid=invalid,
            place=facts.place,
            planned_looks=int(facts.looks),
            factors={name: column[name][at] for name in schema.FACTORS},
        )
        by_group[facts.group].append((side, _sequence(side, facts, column["at"][at]) if for_tests else None))
    return [_in_blocks_if_needed(by_group[number]) for number in sorted(by_group)]


def _facts_of_sides(rows: pd.DataFrame) -> Any:
    by_side = rows.groupby("side")
    facts = {
        "group": by_side["group"].first(),
        "variant": by_side["variant"].first(),
        "rows": by_side.size(),
        "rounds": by_side["round"].count(),
        "sources": by_side["source"].nunique(),
        "floor": by_side["floor"].min(),
        "place": by_side["variant_order"].min().fillna(math.inf),
        "looks": by_side["planned_looks"].max().fillna(1).clip(lower=1),
    }
    return pd.DataFrame(facts)


def _replicates(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of one pair, or of one file's round, are one replicate. A row with neither is a replicate by itself."""
    unpaired = rows["pair"] == ""
    alone = rows.index.to_series().where(rows["round"].isna())
    keys = [
        rows["side"],
        rows["pair"],
        *(each.where(unpaired) for each in (rows["source"], rows["seed"], rows["round"], alone)),
    ]
    by_replicate = rows.groupby(keys, sort=False, dropna=False)
    return by_replicate.head(1).assign(value=by_replicate["value"].agg("mean", skipna=False).to_numpy())


def _notes(rows: pd.DataFrame) -> dict[int, tuple[list[Note], list[Note]]]:
    """For each side, its warnings and its failures."""
    found: defaultdict[int, tuple[list[Note], list[Note]]] = defaultdict(lambda: ([], []))
    for side, *texts in rows[["side", *cells.Cells._fields]].drop_duplicates().itertuples(index=False):
        warnings, failure = cells.read(cells.Cells(*texts))
        found[side][0].extend(warnings)
        found[side][1].extend([failure] if failure else [])
    return {side: (notes.distinct(warnings), notes.distinct(failures)) for side, (warnings, failures) in found.items()}


class _Sequence(NamedTuple):
    """The order in which a side's values were measured, and whether they depend on their neighbours in it."""

    order: NDArray[np.intp]
    is_dependent: bool


def _sequence(side: Side, facts: Any, times: Floats) -> _Sequence | None:
    """None for rows that something ties together already, or that have no order."""
    timed = bool(np.isfinite(times).all() and np.ptp(times))
    is_plain = len(side.values) == facts.rows and not side.invalid and not side.pairs.any()
    if not is_plain or len(set(side.seeds)) > 1 or not (timed or facts.rounds == facts.rows):
        return None
    order = np.argsort(times, kind="stable") if timed else np.arange(facts.rows)
    return _Sequence(order, blocks.are_needed(side.values[order], facts.sources, timed=timed))


def _in_blocks_if_needed(sides: list[tuple[Side, _Sequence | None]]) -> list[Side]:
    """If one side's rows are not independent, no side's are trusted."""
    sequences = [sequence for _, sequence in sides if sequence]
    if len(sequences) < len(sides) or not any(sequence.is_dependent for sequence in sequences):
        return [side for side, _ in sides]
    found = []
    for (side, _), (order, _) in zip(sides, sequences, strict=True):
        means = blocks.means(side.values[order])
        warnings = [*side.warnings, says.rows_in_blocks()]
        found.append(replace(side.take(order[: len(means)]), values=means, in_blocks=True, warnings=warnings))
    return found
