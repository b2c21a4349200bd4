"""Lines up each candidate's runs against its baseline's. This is where replicates and pairs are decided."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rubylab.errors import InputError
from rubylab.stats.tidy import Metric, choose_metrics, tidy, variant_order

Floats = NDArray[np.float64]

NAME_THE_FILES = "name two sets of files, as in before=a/*.json after=b/*.json"
NO_NAMESAKE = "no other variant has a benchmark of that name"


@dataclass
class Side:
    """One variant's runs of one benchmark and metric."""

    name: str
    values: Floats
    seeds: NDArray[np.object_]
    hosts: NDArray[np.object_]
    pairs: NDArray[np.object_]
    floor: float
    warnings: list[str]
    invalid: list[str]

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> "Side":
        parts = self.values[rows], self.seeds[rows], self.hosts[rows], self.pairs[rows]
        return Side(self.name, *parts, self.floor, self.warnings, self.invalid)

    @property
    def typical(self) -> float:
        """The geometric mean, whose ratios are the ones that we test; the plain mean where there are zeros."""
        if not len(self.values) or not np.isfinite(self.values).all():
            return np.nan
        if (self.values == self.values[0]).all():
            return float(self.values[0])
        return float(np.exp(np.log(self.values).mean()) if self.values.all() else self.values.mean())


@dataclass
class Contrast:
    """When `paired`, the two sides have the same length and their rows match."""

    benchmark: str
    metric: str
    unit: str
    better: str
    baseline: Side
    candidate: Side
    paired: bool
    warnings: list[str] = field(default_factory=list)

    @property
    def labels(self) -> dict[str, str]:
        names = {"baseline": self.baseline.name, "candidate": self.candidate.name}
        return {"benchmark": self.benchmark, "metric": self.metric, "unit": self.unit, "better": self.better, **names}

    @property
    def invalid(self) -> list[str]:
        return self.baseline.invalid + self.candidate.invalid

    @property
    def positive(self) -> bool:
        return bool(not self.invalid and (self.baseline.values > 0).all() and (self.candidate.values > 0).all())

    @cached_property
    def log_ratios(self) -> Floats:
        """One for each pair; without pairs, each candidate run against the baseline's typical value."""
        return np.log(self.candidate.values / (self.baseline.values if self.paired else self.baseline.typical))

    @cached_property
    def crossed_seeds(self) -> list[str]:
        """The seeds, if there are several and both sides ran them all."""
        ours, theirs = (list(dict.fromkeys(side.seeds)) for side in (self.baseline, self.candidate))
        return ours if len(ours) > 1 and "" not in ours and set(ours) == set(theirs) else []

    def of_seed(self, seed: str) -> "Contrast":
        sides = [side.take(side.seeds == seed) for side in (self.baseline, self.candidate)]
        return Contrast(self.benchmark, self.metric, self.unit, self.better, sides[0], sides[1], self.paired)


@dataclass
class Group:
    """All variants of one benchmark and metric, the baseline first."""

    benchmark: str
    metric: str
    unit: str
    better: str
    sides: list[Side]


def groups(frame: pd.DataFrame, metric: Metric = None, paired: bool | None = None) -> list[Group]:
    rows = choose_metrics(tidy(frame), metric)
    if paired:
        rows = rows.assign(pair=_pairs_by_round(rows))
    order = {name: rank for rank, name in enumerate(variant_order(frame))}
    columns = {str(name): rows[name].to_numpy() for name in rows.columns}
    found: dict[tuple[str, str], Group] = {}
    indices = rows.groupby(["benchmark", "metric", "variant"], sort=False).indices
    for key in sorted(indices, key=lambda key: indices[key][0]):
        at = np.asarray(indices[key])
        benchmark, name, variant = (str(columns[part][at[0]]) for part in ("benchmark", "metric", "variant"))
        group = found.setdefault(
            (benchmark, name), Group(benchmark, name, columns["unit"][at[0]], columns["better"][at[0]], [])
        )
        if (columns["unit"][at] != group.unit).any():
            raise InputError(
                f"{name} of {benchmark!r} is in mixed units: {', '.join(sorted({group.unit, *columns['unit'][at]}))}"
            )
        group.sides.append(_side(variant, {part: values[at] for part, values in columns.items()}))
    for group in found.values():
        group.sides.sort(key=lambda side: order[side.name])
    return list(found.values())


def _pairs_by_round(rows: pd.DataFrame) -> "pd.Series[str]":
    if "round" not in rows or rows["round"].isna().any():
        raise InputError("pairing needs a `round` in every row")
    return rows["seed"] + "/" + rows["round"].astype("str")


def _side(name: str, columns: dict[str, NDArray[np.generic]]) -> Side:
    values = columns["value"].astype(float)
    warnings = [part for text in dict.fromkeys(columns["warning"]) for part in str(text).split("\n\n") if part]
    invalid = [str(text) for text in dict.fromkeys(columns["invalid"]) if text]
    rounds = columns.get("round", np.arange(len(values)))
    keys = [
        pair or (source, seed, position if pd.isna(number) else number, "" if pd.isna(number) else "round")
        for position, (pair, source, seed, number) in enumerate(
            zip(columns["pair"], columns["source"], columns["seed"], rounds, strict=True)
        )
    ]
    numbers: dict[object, int] = {}
    codes = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    first = np.unique(codes, return_index=True)[1]
    if len(first) < len(values):
        warnings.append(
            f'variant "{name}" has {len(values)} rows in {len(first)} rounds. A round\'s rows are not independent, '
            "so their mean was used; if they are separate runs, number them apart."
        )
        values = np.bincount(codes, weights=values) / np.bincount(codes)
    seeds, hosts, pairs = (columns[part][first].astype(object) for part in ("seed", "host", "pair"))
    return Side(name, values, seeds, hosts, pairs, float(columns["floor"].astype(float)[0]), warnings, invalid)


def contrasts(
    frame: pd.DataFrame,
    baseline: str | None = None,
    metric: Metric = None,
    paired: bool | None = None,
    warnings: list[str] | None = None,
) -> list[Contrast]:
    """`warnings` receives what could not be compared."""
    all_groups = groups(frame, metric, paired)
    names = variant_order(frame)
    if baseline is not None and str(baseline) not in names:
        raise InputError(
            f"there is no variant {baseline!r} to be the baseline; there are {', '.join(map(repr, names))}"
        )
    found, notes = [], warnings if warnings is not None else []
    for group in all_groups:
        base = next((side for side in group.sides if baseline is None or side.name == str(baseline)), None)
        if base is None:
            notes.append(f"{group.benchmark!r} has no runs of the baseline {baseline!r} and was left out.")
        elif len(group.sides) == 1:
            notes += [*base.invalid, *base.warnings]
            remedy = NO_NAMESAKE if len(names) > 1 else NAME_THE_FILES
            notes.append(
                f"{group.benchmark!r} has only the variant {base.name!r}, so there is nothing to compare it with; "
                f"{remedy}."
            )
        else:
            found += [_line_up(group, base, side, paired) for side in group.sides if side is not base]
    return found


def _line_up(group: Group, baseline: Side, candidate: Side, paired: bool | None) -> Contrast:
    contrast = Contrast(group.benchmark, group.metric, group.unit, group.better, baseline, candidate, paired=False)
    position = {pair: at for at, pair in enumerate(candidate.pairs) if pair}
    matches = [(at, position[pair]) for at, pair in enumerate(baseline.pairs) if pair in position]
    if paired is False or contrast.invalid:
        return contrast
    if not matches and paired:
        raise InputError(
            f"{baseline.name!r} and {candidate.name!r} share no round in {group.benchmark!r}, so cannot be paired"
        )
    if matches:
        ours, theirs = np.array(matches).T
        contrast.baseline, contrast.candidate, contrast.paired = baseline.take(ours), candidate.take(theirs), True
        if alone := len(baseline.values) + len(candidate.values) - 2 * len(matches):
            contrast.warnings.append(f"{alone} runs have no partner in their round and were left out.")
    elif position and all(baseline.pairs):
        contrast.warnings.append(
            "These runs were not interleaved, so whatever else changed between them (load, temperature) counts as a "
            "difference; repeat both sides on other days to rule that out."
        )
    return contrast
