"""Reduces the runs of one test in one process to its metrics. docs/tests.md gives the reasons."""

import statistics

from rubylab.metrics import METRICS
from rubylab.readers.native_processes import Record

# A first run is a metric of its own where it does something that the later ones do not.
MIN_FIRST_SECONDS, MIN_FIRST_FACTOR = 0.002, 3
# A clock that did not move is taken to have moved by this much, so that every time has a logarithm.
LEAST_NS = 1


def series_of(process: Record) -> dict[str, list[int]]:
    """Each run's nanoseconds without the collector, and those of its counts that the process could take."""
    runs = process["runs"]
    counts = {name: runs[name] for name in ("allocations", "queries") if None not in runs[name]}
    return {"time": [own - gc for own, gc in zip(runs["own_ns"], runs["gc_ns"], strict=True)], **counts}


def when_repeated(runs: list[int]) -> float:
    """The median of the runs after the first. A test that ran once has only that."""
    return float(statistics.median(runs[1:] or runs))


def values_of(process: Record) -> dict[str, float]:
    """It has no `time` if the test passed only once, and no `first_time` if loading a file is part of that run."""
    series = series_of(process)
    times = series.pop("time")
    values = {}
    if len(times) > 1:
        values["time"] = max(when_repeated(times), LEAST_NS) / 1e9
    if not process["first_loads"]:
        values["first_time"] = max(times[0], LEAST_NS) / 1e9
    return values | {name: when_repeated(counts) for name, counts in series.items()}


def telling(rounds: list[list[dict[str, float]]]) -> list[str]:
    """The metrics of one test, from the values of each side in each round. The first is its main one."""

    def is_usual(name: str) -> bool:
        return 2 * sum(all(name in side for side in sides) for sides in rounds) >= max(len(rounds), 1)

    def most(name: str) -> float:
        return max(_middle(side, name) for side in zip(*rounds, strict=True))

    names = [name for name in ("time", "first_time", "queries", "allocations") if is_usual(name)]
    if names[:2] == ["time", "first_time"] and not any(map(_is_slow_at_first, zip(*rounds, strict=True))):
        names.remove("first_time")
    if "queries" in names and not most("queries"):
        names.remove("queries")
    return names if names[:1] in (["time"], ["first_time"]) else []


def _is_slow_at_first(side: tuple[dict[str, float], ...]) -> bool:
    return _middle(side, "first_time") > max(MIN_FIRST_SECONDS, MIN_FIRST_FACTOR * _middle(side, "time"))


def _middle(side: tuple[dict[str, float], ...], name: str) -> float:
    return statistics.median(each[name] for each in side if name in each)


def with_metrics(rounds: list[Record]) -> list[Record]:
    """One test's rounds, in the form that those of a command have. One that lacks a metric of the others is dropped."""
    values = [[values_of(process) for process in record["processes"]] for record in rounds]
    names = telling(values)
    return [
        record | {"processes": [_process(*each, names) for each in zip(record["processes"], sides, strict=True)]}
        for record, sides in zip(rounds, values, strict=True)
        if names and all(name in side for name in names for side in sides)
    ]


def _process(process: Record, values: dict[str, float], names: list[str]) -> Record:
    metrics = [{"name": name, "unit": METRICS[name].unit, "value": values[name]} for name in names]
    return process | {"metrics": metrics}
