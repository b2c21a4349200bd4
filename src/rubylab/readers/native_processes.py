"""Reduces one process of our own results to its metrics."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rubylab.notes import memory as says
from rubylab.readers import requests
from rubylab.readers.reading import Run, Series, Value
from rubylab.readers.slice_times import Part, SliceTimes

Record = dict[str, Any]
RecordsByType = defaultdict[str, list[Record]]

NANOSECONDS_BY_METRIC = {"time": "own_ns", "wall_time": "wall_ns", "cpu_time": "cpu_ns", "gc_time": "gc_ns"}
# The VM allocates a few objects of its own now and then, for caches: so many a call, and such a share of the count.
STRAY_OBJECTS, STRAY_SHARE = 0.002, 1e-4


class Round(NamedTuple):
    """What the processes of a round have in common."""

    # In seconds since the run began.
    start: float
    # How many times as long as the others it lasted, if it was the witness.
    witness_weight: float | None
    # As `machine_moments.find` gives them.
    moments: dict[str, Part]


def fill(run: Run, process: Record, of_round: Round) -> None:
    if "slices" in process:
        _fill_from_slices(run, process, of_round)
    if "requests" in process:
        requests.fill_from_server(run, process, of_round.start)
    for metric in process.get("metrics", []):
        run.values.append(Value(metric["name"], metric["unit"], metric["value"], metric.get("better", "lower")))
    for series in process.get("series", []):
        at = of_round.start + np.asarray(series["at_us"]) / 1e6 if "at_us" in series else None
        run.series.append(Series(series["name"], series["values"], series["unit"], at=at))


def _fill_from_slices(run: Run, process: Record, of_round: Round) -> None:
    # Kept as arrays in the record, since `native_diagnosis` reads them again.
    slices = process["slices"] = {name: np.asarray(column, dtype=float) for name, column in process["slices"].items()}
    slices["own_ns"] = slices["wall_ns"] - slices.get("stolen_ns", 0)
    warmup = process["warmup_slices"]
    calls = slices["calls"][warmup:].sum()
    per_call = {name: column[warmup:].sum() / calls for name, column in slices.items()}
    for metric, column in NANOSECONDS_BY_METRIC.items():
        if column in slices:
            times = SliceTimes(slices, column, warmup)
            factors = times.quarter_factors()
            if metric == "time":
                factors |= times.check_factors(of_round.witness_weight) | times.moment_factors(of_round.moments)
            run.values.append(Value.of(metric, times.per_call() / 1e9)._replace(factors=factors))
    if "allocations" in per_call:
        run.values.append(Value.of("allocations", _whole_if_steady(per_call["allocations"])))
        run.values.append(Value.of("gc_runs", per_call["gc_runs"]))
    if process["peak_memory"]:
        warning = None if "memory_calls" in process else says.unequal_calls(remark=process.get("memory_remark", ""))
        last = process.get("last_peak_memory")
        factors = {"last_peak_factor": last / process["peak_memory"]} if last else {}
        run.values.append(Value.of("peak_memory", process["peak_memory"])._replace(warning=warning, factors=factors))
    if process.get("allocated_bytes") is not None:
        run.values.append(Value.of("allocated_bytes", process["allocated_bytes"]))
    for phase, part in [("warmup", slice(warmup)), ("measure", slice(warmup, None))]:
        run.series.append(_series(slices, part, phase, of_round.start))


def _series(slices: dict[str, NDArray[np.float64]], part: slice, phase: str, round_start: float) -> Series:
    calls = slices["calls"][part]
    series = Series("time", slices["own_ns"][part] / calls / 1e9, phase=phase, calls=calls)
    series.at = round_start + slices["at_us"][part] / 1e6
    if "gc_ns" in slices:
        series.gc_time = slices["gc_ns"][part] / calls / 1e9
    if "allocations" in slices:
        series.allocations = slices["allocations"][part] / calls
    return series


def _whole_if_steady(allocations: float) -> float:
    """The VM's stray objects should not blur an exact count."""
    whole = float(round(allocations))
    return whole if abs(allocations - whole) < STRAY_OBJECTS + whole * STRAY_SHARE else allocations


def page_faults(rounds: list[Record], variant: str) -> list[float]:
    """Per call, in each round that counted them."""
    own = (process for record in rounds for process in record["processes"] if process["variant"] == variant)
    return [
        float(measured(process, "page_faults").sum() / measured(process, "calls").sum())
        for process in own
        if "page_faults" in process.get("slices", {})
    ]


def measured(process: Record, column: str) -> NDArray[np.float64]:
    return np.asarray(process["slices"][column][process["warmup_slices"] :])
