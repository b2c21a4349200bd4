"""Crossovers: the sizes at which one variant overtakes another."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubylab.stats import exponents
from rubylab.stats.groups import Floats
from rubylab.stats.sizes import place_of
from rubylab.wording import UNBOUNDED, Row

# Between sizes that are further apart, the curves may cross anywhere.
MAX_STEP_TO_INTERPOLATE = 3.5
COLUMNS = ("benchmark", "metric", "baseline", "candidate", "parameter", "size", "low", "high", "overtaker")
_PLACES = 400
_DECIDED = ("improved", "regressed")
# A ratio that changes so many times as fast as on either side has jumped, somewhere between the two sizes.
_JUMP = 2.5


def of(comparisons: Iterable[Row]) -> list[dict[str, Any]]:
    """There is one wherever a verdict of `improved` follows one of `regressed`, or the other way round."""
    by_pair: dict[tuple[str, ...], list[tuple[float, Row]]] = {}
    for row in comparisons:
        if (place := place_of(row)) and (row["low"] >= 0 or row["verdict"] in _DECIDED):
            pair = place.curve, row["metric"], row["baseline"], row["candidate"], place.parameter
            by_pair.setdefault(pair, []).append((place.size, row))
    found = []
    for labels, own in by_pair.items():
        sizes, rows = zip(*sorted(own, key=lambda entry: entry[0]), strict=True)
        decided = [at for at, row in enumerate(rows) if row["verdict"] in _DECIDED]
        for first, last in itertools.pairwise(decided):
            if rows[first]["verdict"] != rows[last]["verdict"]:
                overtaker = rows[last]["candidate" if rows[last]["verdict"] == "improved" else "baseline"]
                place_and_ends = _between(np.array(sizes), list(rows), first, last)
                found.append(dict(zip(COLUMNS, (*labels, *place_and_ends, overtaker), strict=True)))
    return found


def _between(sizes: Floats, rows: list[Row], first: int, last: int) -> tuple[float, float, float]:
    """The crossing, and the range of sizes at which the ratio's interval holds 1 by either way of interpolating."""
    gap = float(sizes[first]), float(sizes[last])
    if not all(row["ratio"] > 0 for row in rows[max(first - 1, 0) : last + 2]):
        return math.sqrt(gap[0] * gap[1]), *gap
    places = np.geomspace(*gap, _PLACES)
    ratio, low, high = (np.log([max(1 / UNBOUNDED, row[name]) for row in rows]) for name in ("ratio", "low", "high"))
    below, above = (np.interp(np.log(places), np.log(sizes), width) for width in (ratio - low, high - ratio))
    near = slice(max(first - 1, 0), last + 2)
    lines = [_with_fixed_costs(places, sizes[near], rows[near]), np.interp(np.log(places), np.log(sizes), ratio)]
    size = math.exp(np.log(places[_zeros(lines[0])]).mean())
    slopes = np.abs(np.diff(ratio) / np.diff(np.log(sizes)))
    beside = [*slopes[max(first - 1, 0) : first], *slopes[last : last + 1]]
    has_jumped = bool(beside) and slopes[first:last].max() > _JUMP * max(beside)
    if has_jumped or (sizes[first + 1 : last + 1] / sizes[first:last]).max() > MAX_STEP_TO_INTERPOLATE:
        return size, *gap
    possible = [places[_zeros(line) | ((line - below <= 0) & (line + above >= 0))] for line in lines]
    return size, float(min(each[0] for each in possible)), float(max(each[-1] for each in possible))


def _zeros(line: Floats) -> NDArray[np.bool_]:
    """The places on both sides of each change of sign."""
    changes = np.diff(np.sign(line)) != 0
    return np.asarray(np.append(changes, False) | np.insert(changes, 0, False))


def _with_fixed_costs(places: Floats, sizes: Floats, rows: list[Row]) -> Floats:
    """The logarithm of the ratio, if each side is a fixed cost plus a power of the size."""
    baseline = np.array([row["baseline_value"] for row in rows])
    between = []
    for values in (baseline, baseline * [row["ratio"] for row in rows]):
        fixed = exponents.within(values, exponents.fixed_cost(np.log(sizes), np.log(values)))
        between.append(fixed + np.exp(np.interp(np.log(places), np.log(sizes), np.log(values - fixed))))
    line: Floats = np.log(between[1] / between[0])
    return line
