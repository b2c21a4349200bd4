"""The metrics that rubylab measures or reads by name. Any other is the user's own, described by its unit."""

import math
import re
from typing import Literal, NamedTuple

from rubylab import units


class Metric(NamedTuple):
    unit: str
    better: Literal["lower", "higher"]
    # Where the input states no order, the metric with the lowest priority is the one that is compared by default.
    priority: int
    # A "call time" can lie at the harness's floor, and a report draws each "memory" metric beside the main one.
    kind: Literal["call time", "memory", "other"] = "other"
    # It explains another metric, and is the main one only if there is nothing else.
    secondary: bool = False


METRICS = {
    "time": Metric("s", "lower", 1, "call time"),
    "throughput": Metric("req/s", "higher", 2),
    "latency": Metric("s", "lower", 3),
    "latency_p50": Metric("s", "lower", 4),
    "latency_p90": Metric("s", "lower", 5),
    "latency_p99": Metric("s", "lower", 6),
    "boot_time": Metric("s", "lower", 7),
    "wall_time": Metric("s", "lower", 8, "call time", secondary=True),
    "cpu_time": Metric("s", "lower", 9, "call time", secondary=True),
    "client_total": Metric("s", "lower", 10, secondary=True),
    "gc_time": Metric("s", "lower", 11, secondary=True),
    "gc_runs": Metric("runs", "lower", 12, secondary=True),
    "allocations": Metric("objects", "lower", 13, "memory", secondary=True),
    "peak_memory": Metric("B", "lower", 14, "memory", secondary=True),
    "memory": Metric("B", "lower", 15, "memory", secondary=True),
    "allocated_bytes": Metric("B", "lower", 16, "memory", secondary=True),
    "instructions": Metric("instructions", "lower", 17),
    "retained_bytes": Metric("B", "lower", 18, "memory"),
    "resident_memory": Metric("B", "lower", 19, "memory", secondary=True),
    "first_time": Metric("s", "lower", 20),
    "queries": Metric("queries", "lower", 21),
}
# These are counted in a run of their own, in place of timing.
COUNTED = ("instructions", "retained_bytes")
# What a value is called where a file gives only its unit.
NAME_BY_UNIT = {"s": "time", "B": "memory"}
_A_COST = re.compile(
    r"\b(time|latency|duration|elapsed|delay|wait|pause|cpu|cost|memory|mem|rss|heap|size|bytes|alloc\w*|objects|gc|"
    r"errors|failures|misses|faults|cycles|instructions|queries|slots|pages)\b",
    re.IGNORECASE,
)


def of_kind(kind: str) -> list[str]:
    """In order of priority."""
    return sorted((name for name, metric in METRICS.items() if metric.kind == kind), key=priority)


def priority(name: str) -> float:
    return METRICS[name].priority if name in METRICS else math.inf


def is_secondary(name: str) -> bool:
    return name in METRICS and METRICS[name].secondary


def direction_of_unit(unit: str) -> str:
    """ "lower" or "higher" where a standard unit alone says which is better, and otherwise ""."""
    if units.is_rate(unit):
        return "higher"
    # Such as "ms/request".
    spent = units.standard(1, unit.partition("/")[0])[1]
    return "lower" if spent in NAME_BY_UNIT else ""


def direction(name: str, unit: str) -> str:
    """For a file that does not say which is better. It is "" where neither the unit nor the name does."""
    if name in METRICS and METRICS[name].unit == unit:
        return METRICS[name].better
    if known := direction_of_unit(unit):
        return known
    if units.is_rate(name):
        return "higher"
    return "lower" if _A_COST.search(f"{name} {unit}".replace("_", " ")) else ""
