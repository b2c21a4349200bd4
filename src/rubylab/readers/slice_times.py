"""From a process's slices to its time per call, in all and in parts of its life."""

import numpy as np
from numpy.typing import NDArray

from rubylab import schema

Part = NDArray[np.bool_]


class SliceTimes:
    """One column of nanoseconds. Totals are used, since a median or a minimum of slices would drop rare slow calls.

    A long slice counts only as much as a usual one: a moment in which the machine is slow falls on one variant's long
    slice alone, where short turns would share it out. Which slices are long is drawn by lot, so that drops no cost.
    Collections can be too rare to spare any of their samples, so their time is taken from all slices alike, and from
    the lead-ins. One that fell into a lead-in would otherwise be lost by chance.
    """

    def __init__(self, slices: dict[str, NDArray[np.float64]], column: str, warmup: int) -> None:
        self._calls = slices["calls"]
        self._total = slices[column]
        self._long = slices.get("long")
        self._weights = np.ones_like(self._calls) if self._long is None else 1 / np.maximum(self._long, 1)
        self._collecting = np.minimum(slices.get("gc_ns", 0), self._total)
        self._all_collecting = self._collecting + slices.get("lead_in_gc_ns", 0)
        self._all_calls = self._calls + (slices["lead_in"] if "lead_in_gc_ns" in slices else 0)
        self._warmup = warmup
        self._place = np.arange(len(self._calls))
        self._counted = self._place >= warmup

    def per_call(self, part: Part | None = None) -> float:
        """By default, of all slices after the warm-up."""
        part = self._counted if part is None else part
        return self._running(part) + float(self._all_collecting[part].sum() / self._all_calls[part].sum())

    def _running(self, part: Part) -> float:
        weights = self._weights[part]
        return float(weights @ (self._total - self._collecting)[part] / (weights @ self._calls[part]))

    def quarter_factors(self) -> dict[str, float]:
        """As `schema.QUARTERS` describes. Collections recur at regular gaps, so it is no noise that one quarter has
        more of them than another, and each is given their average."""
        count, whole = len(schema.QUARTERS), self.per_call()
        if self._counted.sum() < count or not whole > 0:
            return {}
        quarter = (self._place - self._warmup) * count // self._counted.sum()
        collecting = whole - self._running(self._counted)
        times = {name: self._running(quarter == at) + collecting for at, name in enumerate(schema.QUARTERS)}
        return {name: time / whole for name, time in times.items() if time > 0}

    def check_factors(self, witness_weight: float | None) -> dict[str, float]:
        """As `schema.FACTORS` describes. Empty for a process that had no long slices to check itself with."""
        if self._long is None:
            return {}
        place, counted = self._place, self._counted
        late = place >= (self._warmup + len(place)) / 2
        # For each factor, the slices whose time per call is divided by that of which others.
        parts = {"late_factor": (late, counted), "long_factor": (counted & (self._long > 0), counted)}
        if witness_weight:
            usual_life = len(place) / witness_weight
            parts["old_factor"] = (late, (place >= usual_life / 2) & (place < usual_life))
        timed = {name: both for name, both in parts.items() if all(self._total[part].sum() > 0 for part in both)}
        return {name: self.per_call(part) / self.per_call(whole) for name, (part, whole) in timed.items()}

    def moment_factors(self, moments: dict[str, Part]) -> dict[str, float]:
        """As `schema.MOMENTS` describes. Each of the `moments` picks among the slices after the warm-up.

        Collections are left out, since one more or less would decide the time of a few slices.
        """
        times = {name: self._running(np.pad(picked, (self._warmup, 0))) for name, picked in moments.items()}
        return {name: time / self._running(self._counted) for name, time in times.items() if time > 0}
