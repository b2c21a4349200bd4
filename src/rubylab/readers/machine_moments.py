"""Finds the turns in which the machine was quick, and those in which it slowed every variant."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from rubylab import schema
from rubylab.readers.native_processes import Record
from rubylab.readers.slice_times import Part

# For each round's number, the turns behind each of `schema.MOMENTS` that it has enough of.
Moments = dict[int, dict[str, Part]]

# A variant's best time is this quantile of its turns in all rounds.
BEST_QUANTILE = 0.1
# The machine is quick while the variants are within the first factor of their best, and slow while they are beyond the
# second. One variant alone may be slow by its own luck.
QUICK_FACTOR, SLOW_FACTOR = 1.15, 1.25
# So many turns on each side of a turn say how quick its moment was.
NEIGHBOURS = 2
MIN_TURNS = 3


def find(rounds: list[Record]) -> Moments:
    alike = defaultdict(list)
    for record in filter(_has_turns, rounds):
        alike[record["seed"], record["host"]].append(record)
    return {number: parts for records in alike.values() for number, parts in _among(records).items()}


def _has_turns(record: Record) -> bool:
    processes = record["processes"]
    lengths = {len(each["slices"]["calls"]) - each["warmup_slices"] if "slices" in each else 0 for each in processes}
    return len(processes) > 1 and len(lengths) == 1 and lengths.pop() > 2 * NEIGHBOURS


def _among(rounds: list[Record]) -> Moments:
    """Of rounds that did the same work on one machine."""
    paces = [{process["variant"]: _paces(process) for process in record["processes"]} for record in rounds]
    best = {
        variant: np.quantile(np.concatenate([each[variant] for each in paces if variant in each]), BEST_QUANTILE)
        for variant in set().union(*paces)
    }
    if not min(best.values()) > 0:
        return {}
    found = {}
    for record, own in zip(rounds, paces, strict=True):
        slowness = np.sort([pace / best[variant] for variant, pace in own.items()], axis=0)
        # More than half of the variants must agree, and so both of two.
        majority = len(own) // 2 + 1
        quick, slow = slowness[majority - 1] < QUICK_FACTOR, slowness[-majority] > SLOW_FACTOR
        parts = zip(schema.MOMENTS, (quick, slow), strict=True)
        found[record["round"]] = {name: part for name, part in parts if part.sum() >= MIN_TURNS}
    return found


def _paces(process: Record) -> NDArray[np.float64]:
    """For each counted turn, the usual time per call round it, without collections.

    Its own time has no say, or the quick turns would be those that a variant's rare slow calls happened to miss.
    """
    slices = process["slices"]
    running = np.subtract(slices["wall_ns"], slices.get("stolen_ns", 0)) - slices.get("gc_ns", 0)
    times = (running / slices["calls"])[process["warmup_slices"] :]
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(times, NEIGHBOURS, mode="reflect"), 2 * NEIGHBOURS + 1)
    return np.asarray(np.median(np.delete(windows, NEIGHBOURS, axis=1), axis=1))
