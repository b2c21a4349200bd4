"""All that is known of one variant on one benchmark, with the profilers' shares turned into the rounds' times."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from rubylab.profiles import COLLECTOR, Profile
from rubylab.readers.live_memory import Curve
from rubylab.readers.native_memory import noun_of

Row = dict[Any, Any]
# In the first folder of a file of an installed gem.
_GEM_VERSION = re.compile(r"-\d[^/]*(?=/)")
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
class Sampled:
    """One profiler's samples outside the collector. All of them together stand for `seconds` of each call."""

    stacks: list[tuple[tuple[str, ...], float]]
    sites: list[Row]
    count: float
    seconds: float

    @cached_property
    def own(self) -> dict[str, float]:
        """The share of each function itself."""
        return sums((stack[-1], share) for stack, share in self.stacks)

    @cached_property
    def inclusive(self) -> dict[str, float]:
        """The share of each function with all that it calls."""
        return sums((name, share) for stack, share in self.stacks for name in dict.fromkeys(stack))

    def seconds_under(self, matches: Callable[[str], bool]) -> float:
        return self.seconds * sum(share for stack, share in self.stacks if any(map(matches, stack)))

    def site_of(self, function: str) -> Row:
        """Where most of its own samples were. Empty if it has too few."""
        return max((site for site in self.sites if site["function"] == function), key=_share, default={})


@dataclass
class Evidence:
    """`total` is the variant's value in the verdict, in seconds or in instructions. `means` are its other metrics."""

    name: str
    total: float
    means: dict[str, float]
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

    @property
    def page_faults(self) -> float | None:
        faults: float | None = self.record.get("costs", {}).get("page_faults")
        return faults

    @cached_property
    def split(self) -> TimeSplit:
        """The collector and the waiting come from the rounds. Only the kernel's share is from another process."""
        time = self.means.get("time")
        if not time:
            return TimeSplit(self.total, 0, 0, 0)
        costs = self.record.get("costs", {})
        waiting = max(1 - self.means.get("cpu_time", time) / time, 0)
        collector = min(self.means.get("gc_time", 0) / time, 1 - waiting)
        kernel = min((costs.get("kernel_ns") or 0) / (costs.get("call_ns") or 1), 1 - waiting - collector)
        shares = [1 - waiting - collector - kernel, collector, kernel, waiting]
        return TimeSplit(*(self.total * share for share in shares))

    @cached_property
    def ruby(self) -> Sampled | None:
        return self._sampled("ruby", self.total - self.split.collector)

    @cached_property
    def native(self) -> Sampled | None:
        """perf sees neither the kernel nor waiting."""
        return self._sampled("native", self.split.code)

    def _sampled(self, frames: str, seconds: float) -> Sampled | None:
        recording = self.profile and self.profile.recording(self.name, frames)
        if not self.profile or not recording:
            return None
        rows = self.profile.stacks_of(self.name, frames)
        outside = rows[[COLLECTOR not in stack for stack in rows["stack"]]]
        if not outside["seconds"].sum():
            return None
        share = outside["seconds"].sum() / rows["seconds"].sum()
        stacks = list(zip(outside["stack"], outside["seconds"] / outside["seconds"].sum(), strict=True))
        sites = [site | {"share": site["share"] / share} for site in recording["sites"] if site["under"] != COLLECTOR]
        return Sampled(stacks, sites, recording["samples"] * share, seconds)


def means_of(frame: pd.DataFrame, benchmark: str, variant: str) -> dict[str, float]:
    own = frame[(frame["benchmark"] == benchmark) & (frame["variant"] == variant)]
    return {str(metric): float(mean) for metric, mean in own.groupby("metric")["value"].mean().dropna().items()}


def sums[Key: Hashable](pairs: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    totals = defaultdict[Key, float](float)
    for key, value in pairs:
        totals[key] += value
    return dict(totals)


def line_key(row: Row) -> tuple[str, str | int]:
    """A patch moves the lines below it, so two variants' lines are matched by their text."""
    return _GEM_VERSION.sub("", row["file"]), row["text"] or row["line"]


def _share(site: Row) -> float:
    return float(site["share"])
