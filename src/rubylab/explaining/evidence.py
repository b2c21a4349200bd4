"""All that is known of one variant on one benchmark, with the profilers' shares turned into the rounds' times."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rubylab.explaining.amounts import Part
from rubylab.explaining.sampled import Sampled
from rubylab.profiles import Profile
from rubylab.readers.live_memory import Curve
from rubylab.readers.native_memory import noun_of
from rubylab.stats.groups import Floats

Row = dict[Any, Any]
# The rest of the kernel's time is not put down to page faults.
MAX_NS_PER_FAULT = 5000
# The kernel finds its own share at each tick of its clock, of which half a second usually has so many.
KERNEL_SAMPLES = 125
# Ruby's objects explain a leak if they have this share of it. Their own blocks from malloc then need no row.
MIN_SHARE_OF_OBJECTS = 0.5
MIN_SHARE_OF_LEAK, MAX_MULTIPLE_OF_LEAK = 0.005, 4


class TimeSplit(NamedTuple):
    """Seconds per call. They add up to the time that the rounds measured."""

    code: float
    collector: float
    kernel: float
    waiting: float


@dataclass
class Evidence:
    """`total` is the variant's value in the verdict, in seconds or in instructions. `rounds` has all its metrics."""

    name: str
    total: float
    rounds: dict[str, Floats]
    record: Row
    profile: Profile | None
    # What the rounds showed it to leak, if they were about memory.
    measured_leak: float | None = None

    def rows(self, key: str) -> list[Row]:
        return list(self.record.get(key) or [])

    def sum_of(self, key: str, column: str) -> float:
        return float(sum(row[column] for row in self.rows(key)))

    @cached_property
    def leak(self) -> float:
        """Bytes per call. The rounds watch for longer, and so decide if they were about memory."""
        if self.measured_leak is not None:
            return self.measured_leak
        if "live_memory" not in self.record:
            return 0.0
        course = Curve(self.record["live_memory"]).course()
        return course.bytes_per_call if course.shape == "leak" else 0.0

    @property
    def noun(self) -> str:
        return noun_of(self.record.get("live_memory", {}))

    @cached_property
    def retained(self) -> list[Row]:
        """What a cache holds is left out. An older result has no curve to tell that by."""
        rows = self.rows("retained")
        if "live_memory" not in self.record:
            return rows
        rows = [row for row in rows if row["bytes"] >= MIN_SHARE_OF_LEAK * self.leak]
        of_ruby = [row for row in rows if row["kind"] != "malloc"]
        explains = sum(row["bytes"] for row in of_ruby) >= MIN_SHARE_OF_OBJECTS * self.leak
        found = of_ruby if explains else rows
        # Far more than the leak is something else that happened to stay, such as a late load.
        return found if 0 < sum(row["bytes"] for row in found) <= MAX_MULTIPLE_OF_LEAK * self.leak else []

    @cached_property
    def again(self) -> "Evidence | None":
        """With the record of another process. An older result has none."""
        if not (repeats := self.record.get("repeats")):
            return None
        of_the_run = {name: self.record[name] for name in ("round_faults", "compiler_flags") if name in self.record}
        return replace(self, record=of_the_run | repeats[0] | {"repeats": repeats[1:]})

    @property
    def round_faults(self) -> Floats:
        """The page faults per call in each round."""
        return np.asarray(self.record.get("round_faults", []), dtype=float)

    @property
    def page_faults(self) -> float | None:
        return float(self.round_faults.mean()) if len(self.round_faults) else None

    @cached_property
    def parts(self) -> dict[str, Part]:
        """The collector and the waiting come from the rounds. Only the kernel's share is from other processes."""
        time = self.rounds.get("time")
        if time is None or not time.all():
            return dict.fromkeys(("collector", "kernel", "waiting"), Part(np.zeros(1), self.total))
        waiting = np.maximum(1 - self.rounds.get("cpu_time", time) / time, 0)
        collector = np.minimum(self.rounds.get("gc_time", 0 * time) / time, 1 - waiting)
        costs = [each["costs"] for each in (self.record, *self.record.get("repeats", [])) if "costs" in each]
        kernel = np.minimum(list(map(self._kernel_share, costs)) or [0.0], 1 - waiting.mean() - collector.mean())
        timed = {"collector": Part(collector, self.total), "waiting": Part(waiting, self.total)}
        return timed | {"kernel": Part(kernel, self.total, KERNEL_SAMPLES)}

    def _kernel_share(self, costs: Row) -> float:
        """Page faults depend on the luck of a process's heap. Those that the rounds did not have are taken off."""
        kernel_ns, faults = costs["kernel_ns"] or 0, costs["page_faults"] or 0
        stray = max(faults - self.page_faults, 0) if self.page_faults is not None else 0
        return float(kernel_ns - (stray and stray * min(kernel_ns / faults, MAX_NS_PER_FAULT))) / (
            costs["call_ns"] or 1
        )

    @cached_property
    def split(self) -> TimeSplit:
        seconds = {name: part.value for name, part in self.parts.items()}
        return TimeSplit(code=self.total - sum(seconds.values()), **seconds)

    @cached_property
    def ruby(self) -> Sampled | None:
        return self._sampled("ruby", self.total - self.split.collector)

    @cached_property
    def native(self) -> Sampled | None:
        """perf sees neither the kernel nor waiting."""
        return self._sampled("native", self.split.code)

    def _sampled(self, frames: str, seconds: float) -> Sampled | None:
        return Sampled.of(self.profile, self.name, frames, seconds) if self.profile else None


def rounds_of(frame: pd.DataFrame, benchmark: str, variant: str) -> dict[str, Floats]:
    """Each metric's value in every round."""
    own = frame[(frame["benchmark"] == benchmark) & (frame["variant"] == variant)].dropna(subset="value")
    return {str(metric): values.to_numpy(dtype=float) for metric, values in own.groupby("metric")["value"]}


def sums[Key: Hashable](pairs: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    totals = defaultdict[Key, float](float)
    for key, value in pairs:
        totals[key] += value
    return dict(totals)
