"""Finds the benchmarks that are one benchmark at several sizes, and each variant's curve over those sizes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rubylab import schema, wording
from rubylab.errors import InputError
from rubylab.stats.groups import Floats, Side, groups
from rubylab.stats.ordering import MetricChoice

_NO_PARAMETERS = [schema.FAMILY, *(column.name for column in schema.RUNS)]
# Numbers that lie closer together, such as versions, are no sizes.
MIN_SPAN = 2


class Place(NamedTuple):
    """Where a benchmark lies. A `curve` is named for its family, with the values of its other parameters."""

    curve: str
    parameter: str
    size: float


class Point(NamedTuple):
    size: float
    value: float
    # The standard error of the value's logarithm, and its degrees of freedom. NaN and 0 for a single run.
    error: float
    df: float


@dataclass
class Curve:
    """One variant's values over rising sizes."""

    benchmark: str
    parameter: str
    metric: str
    unit: str
    variant: str
    points: list[Point]

    @property
    def labels(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in ("benchmark", "metric", "variant", "parameter")}

    def column(self, name: str) -> Floats:
        return np.array([getattr(point, name) for point in self.points], dtype=float)

    @property
    def values(self) -> Floats:
        """Less than one object a call counts as one, since no allocation at all is as constant as any other number."""
        return np.maximum(self.column("value"), 1) if self.metric == "allocations" else self.column("value")

    def from_size(self, size: float) -> "Curve":
        return replace(self, points=[point for point in self.points if point.size >= size])


def spans_sizes(curve: Curve) -> bool:
    return curve.points[-1].size >= MIN_SPAN * curve.points[0].size


def places(frame: pd.DataFrame, parameter: str | None = None) -> dict[str, Place]:
    """By benchmark. Without a `parameter`, each family's is the numeric one that has the most values."""
    if schema.FAMILY not in frame or "benchmark" not in frame:
        return {}
    names = [name for name in frame.columns if name not in _NO_PARAMETERS or name == parameter]
    settings = pd.DataFrame({name: frame[name].array for name in [schema.FAMILY, "benchmark", *names]})
    found: dict[str, Place] = {}
    for family, rows in settings.drop_duplicates().groupby(schema.FAMILY, sort=False, observed=True):
        # What differs from run to run is a measurement, and no parameter.
        fixed = [name for name in names if rows.groupby("benchmark", observed=True)[name].nunique().max() == 1]
        found |= _of_family(str(family), rows.drop_duplicates("benchmark").set_index("benchmark")[fixed], parameter)
    return found


def _of_family(family: str, members: pd.DataFrame, parameter: str | None) -> dict[str, Place]:
    numbers = {name: _numbers(members[name]) for name in members if parameter in (None, name)}
    chosen = max(numbers, key=lambda name: numbers[name].nunique(), default=None)
    if chosen is None or numbers[chosen].nunique() < 2:
        return {}
    sizes = numbers[chosen]
    # A column that follows from the size, such as the bytes of the input, does not make another curve.
    others = [str(name) for name in members if members[name].groupby(sizes.to_numpy()).nunique().max() > 1]
    found = {}
    for (benchmark, row), size in zip(members.iterrows(), sizes, strict=True):
        settings = ", ".join(f"{name}={_plain(row[name])}" for name in others)
        found[str(benchmark)] = Place(f"{family} ({settings})" if others else family, str(chosen), size)
    return found


def _numbers(column: "pd.Series[Any]") -> "pd.Series[float]":
    """A table's numbers arrive as text. True and False are none."""
    numbers = pd.to_numeric(column.astype(str), errors="coerce").astype(float)
    return numbers if np.isfinite(numbers).all() else numbers * math.nan


def _plain(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def by_size(frame: pd.DataFrame, parameter: str | None) -> tuple[pd.DataFrame, dict[str, Place]]:
    """The runs that lie on a curve, with a benchmark for each size, and their places."""
    if parameter is not None and parameter not in frame.columns:
        raise InputError(f"there is no parameter {parameter!r}; the columns are {', '.join(frame.columns)}")
    if parameter is not None and schema.FAMILY not in frame:
        frame = _with_families(frame[frame[parameter].notna()], parameter)
    found = {name: place for name, place in places(frame, parameter).items() if place.size > 0}
    if not found:
        wanted = (
            f"{parameter!r} must hold" if parameter else "name a `parameter`, since none of these runs has one with"
        )
        raise InputError(f"{wanted} several numbers above zero")
    return frame[frame["benchmark"].isin(list(found))], found


def _with_families(frame: pd.DataFrame, parameter: str) -> pd.DataFrame:
    """For a frame of the user's own, where the sizes may be one benchmark or each its own."""
    is_one = "benchmark" in frame and frame.groupby("benchmark")[parameter].nunique().max() > 1
    family = frame["benchmark"].astype(str) if is_one else pd.Series("benchmark", frame.index)
    needed = frame[[name for name in frame.columns if name in _NO_PARAMETERS or name == parameter]]
    return needed.assign(family=family, benchmark=family + f" ({parameter}=" + frame[parameter].astype(str) + ")")


def error_of(side: Side) -> tuple[float, float]:
    """As a Point has it. Rounds of one seed share their data, so with several seeds those are the replicates."""
    if side.invalid or len(side.values) < 2:
        return math.nan, 0
    if not side.values.all():
        return 0.0, len(side.values) - 1
    logs, seeds = np.log(side.values), set(side.seeds)
    if len(seeds) > 1:
        logs = np.array([logs[side.seeds == seed].mean() for seed in seeds])
    return float(logs.std(ddof=1) / math.sqrt(len(logs))), len(logs) - 1


def of_runs(frame: pd.DataFrame, parameter: str | None, metric: MetricChoice) -> list[Curve]:
    rows, found = by_size(frame, parameter)
    return _gathered(
        (place, group.metric, group.unit, side.name, Point(place.size, side.typical, *error_of(side)))
        for group in groups(rows, metric)
        for side in group.sides
        if (place := found[group.benchmark]) and not side.invalid
    )


def of_comparisons(rows: Iterable[wording.Row]) -> list[Curve]:
    return _gathered(
        (place, row["metric"], row["unit"], row[side], Point(place.size, row[f"{side}_value"], *row[f"{side}_error"]))
        for row in rows
        for side in schema.SIDES
        if (place := place_of(row))
    )


def place_of(row: wording.Row) -> Place | None:
    """None for a comparison that is no part of a curve."""
    place = row.get("on_curve")
    return place if isinstance(place, Place) and place.size > 0 and row["verdict"] != "invalid" else None


def _gathered(entries: Iterable[tuple[Place, str, str, str, Point]]) -> list[Curve]:
    points: dict[tuple[str, str, str, str, str], dict[float, Point]] = {}
    for place, metric, unit, variant, point in entries:
        if point.value > 0 or metric == "allocations":
            points.setdefault((place.curve, place.parameter, metric, unit, variant), {})[point.size] = point
    return [Curve(*labels, sorted(own.values())) for labels, own in points.items()]
