"""Many short runs of a few revisions each, put together. Only differences within a run are ever used.

These estimates steer a search and draw its curve. A verdict always comes from `compare`, on fresh runs.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csgraph

from rubylab import units
from rubylab.stats.groups import Floats

# Keeps the arithmetic finite where every round gives the same value.
MIN_VARIANCE = 1e-12
# Zero has no logarithm, so a smaller value counts as this. A count below it is the stray work of a rare call.
_LEAST_COUNT, _LEAST_VALUE = 0.01, 1e-30
# A run's own scatter rests on few rounds, so that of all runs is mixed in, as if it came from this many more.
_BORROWED_DF = 6
# The degrees of freedom of a run's error. So few give heavy tails, and no one run can outvote several others.
_TAIL_DF = 4
# A run is not trusted to place a revision more finely than this share of the step.
_FINEST_SHARE = 0.12


def least_value(unit: str | None) -> float:
    return _LEAST_COUNT if unit in {*units.COUNTS, "B"} else _LEAST_VALUE


class Batch(NamedTuple):
    """One run: each revision's mean log value, and the scatter of a process about that and its round."""

    means: dict[str, float]
    rounds: int
    squares: float
    df: int

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Any]]) -> "Batch":
        least = least_value(rows[0].get("unit"))
        names = list(dict.fromkeys(row["variant"] for row in rows))
        rounds: dict[str, dict[str, float]] = {}
        for row in rows:
            rounds.setdefault(row["pair"], {})[row["variant"]] = math.log(max(row["value"], least))
        logs = np.array([[own[name] for name in names] for own in rounds.values() if len(own) == len(names)])
        residuals = logs - logs.mean(axis=0) - logs.mean(axis=1, keepdims=True) + logs.mean()
        means = dict(zip(names, logs.mean(axis=0).tolist(), strict=True))
        return cls(means, len(logs), float((residuals**2).sum()), (len(logs) - 1) * (len(names) - 1))


class Gap(NamedTuple):
    """A log ratio and its standard error."""

    size: float = 0.0
    se: float = math.inf

    @property
    def z(self) -> float:
        return abs(self.size) / max(self.se, math.sqrt(MIN_VARIANCE))


def variances(batches: Sequence[Batch]) -> list[float]:
    """For each run, the variance of one revision's mean in it."""
    overall = sum(each.squares for each in batches) / max(sum(each.df for each in batches), 1)
    own = [(each.squares + _BORROWED_DF * overall) / (each.df + _BORROWED_DF) / each.rounds for each in batches]
    return [max(variance, MIN_VARIANCE) for variance in own]


def step_chances(batches: Sequence[Batch], line: Sequence[str], size: float, prior: Floats) -> Floats:
    """If one step of this `size` lies between two neighbours of the `line`, the probability of each such place."""
    places: dict[str, list[int]] = {}
    for place, name in enumerate(line):
        places.setdefault(name, []).append(place)
    log_chances = np.log(prior)
    for batch, variance in zip(batches, variances(batches), strict=True):
        seen = sorted((place, mean) for name, mean in batch.means.items() for place in places.get(name, []))
        if len(seen) < 2:
            continue
        at, means = (np.array(column) for column in zip(*seen, strict=True))
        # A row for each number of these revisions that lie before the step.
        residuals = means - size * (np.arange(len(seen)) >= np.arange(len(seen) + 1)[:, None])
        misfit = residuals.var(axis=1) * len(seen) / max(variance, (_FINEST_SHARE * size) ** 2)
        likelihood = -(_TAIL_DF + len(seen) - 1) / 2 * np.log1p(misfit / _TAIL_DF)
        log_chances += likelihood[np.searchsorted(at, np.arange(len(prior)), side="right")]
    chances = np.exp(log_chances - log_chances.max())
    return np.asarray(chances / chances.sum())


class Fit:
    """The level of every revision, by least squares. A chain of runs joins two that no one run has together."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        names = dict.fromkeys(name for batch in batches for name in batch.means)
        self._places = {name: place for place, name in enumerate(names)}
        precision, pull = np.zeros((len(names), len(names))), np.zeros(len(names))
        for batch, variance in zip(batches, variances(batches), strict=True):
            at = [self._places[name] for name in batch.means]
            centring = (np.eye(len(at)) - 1 / len(at)) / variance
            precision[np.ix_(at, at)] += centring
            pull[at] += centring @ np.array(list(batch.means.values()))
        self._chains = csgraph.connected_components(precision != 0)[1]
        # Only differences are known, so the first revision of each chain is held at zero.
        free = np.setdiff1d(np.arange(len(names)), np.unique(self._chains, return_index=True)[1])
        self._covariance = np.zeros_like(precision)
        self._covariance[np.ix_(free, free)] = np.linalg.inv(precision[np.ix_(free, free)])
        self._levels = self._covariance @ pull

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def gap(self, before: str, after: str) -> Gap:
        """Its error is infinite if nothing joins the two."""
        if before == after:
            return Gap(0.0, 0.0)
        if before not in self or after not in self:
            return Gap()
        first, last = self._places[before], self._places[after]
        if self._chains[first] != self._chains[last]:
            return Gap()
        variance = self._covariance[first, first] + self._covariance[last, last] - 2 * self._covariance[first, last]
        return Gap(float(self._levels[last] - self._levels[first]), math.sqrt(max(variance, 0)))
