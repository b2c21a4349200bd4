"""Reduces one process of our own results to its metrics, and says when its slices look wrong."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubylab.notes import Note
from rubylab.notes import measuring as says
from rubylab.readers import requests
from rubylab.readers.reading import Run, Series, Value

Record = dict[str, Any]
RecordsByType = defaultdict[str, list[Record]]

NANOSECONDS_BY_METRIC = {"time": "own_ns", "wall_time": "wall_ns", "cpu_time": "cpu_ns", "gc_time": "gc_ns"}
# The VM allocates a few objects of its own now and then, for caches: so many a call, and such a share of the count.
STRAY_OBJECTS, STRAY_SHARE = 0.002, 1e-4
# A process drifts if the last third of its slices differs from the first by this factor.
DRIFT_FACTOR = 1.3
MIN_SLICES_IN_A_THIRD = 3
# At some microseconds each, this many are about a twentieth of the time.
MANY_FAULTS_PER_MS = 20
# Code on one thread spends about all of its time on the CPU. Under a millisecond, the CPU clock is too coarse to tell.
MIN_CPU_SHARE, MAX_CPU_SHARE = 0.6, 1.25
MIN_NS_FOR_CPU_SHARE = 1e6


def fill(run: Run, process: Record, round_start: float) -> None:
    if "slices" in process:
        _fill_from_slices(run, process, round_start)
    if "requests" in process:
        requests.fill_from_server(run, process, round_start)
    for metric in process.get("metrics", []):
        run.values.append(Value(metric["name"], metric["unit"], metric["value"], metric.get("better", "lower")))
    for series in process.get("series", []):
        at = round_start + np.asarray(series["at_us"]) / 1e6 if "at_us" in series else None
        run.series.append(Series(series["name"], series["values"], series["unit"], at=at))


def _fill_from_slices(run: Run, process: Record, round_start: float) -> None:
    # Kept as arrays in the record, since `diagnose` reads them again.
    slices = process["slices"] = {name: np.asarray(column, dtype=float) for name, column in process["slices"].items()}
    slices["own_ns"] = slices["wall_ns"] - slices.get("stolen_ns", 0)
    warmup = process["warmup_slices"]
    # Totals, not a median or a minimum of slices, which would drop the garbage collector's pauses.
    calls = slices["calls"][warmup:].sum()
    per_call = {name: column[warmup:].sum() / calls for name, column in slices.items()}
    for metric, column in NANOSECONDS_BY_METRIC.items():
        if column in per_call:
            run.values.append(Value.of(metric, per_call[column] / 1e9))
    if "allocations" in per_call:
        run.values.append(Value.of("allocations", _whole_if_steady(per_call["allocations"])))
        run.values.append(Value.of("gc_runs", per_call["gc_runs"]))
    if process["peak_memory"]:
        warning = says.prefaulted_memory() if process["prefault"] else None
        run.values.append(Value.of("peak_memory", process["peak_memory"])._replace(warning=warning))
    for phase, part in [("warmup", slice(warmup)), ("measure", slice(warmup, None))]:
        run.series.append(_series(slices, part, phase, round_start))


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


def diagnose(variant: str, processes: list[Record], plan: Record) -> list[Note]:
    findings: list[Note | None] = []
    if served := [process for process in processes if "requests" in process]:
        findings += requests.diagnose(variant, served)
    if sliced := [process for process in processes if "slices" in process]:
        findings += [_drift(variant, sliced), _growth(variant, sliced)]
        if plan["schedule"] == "interleaved":
            findings.append(_concurrency(variant, sliced))
    return [finding for finding in findings if finding]


def _measured(process: Record, column: str) -> NDArray[np.float64]:
    return np.asarray(process["slices"][column][process["warmup_slices"] :])


def _drift(variant: str, processes: list[Record]) -> Note | None:
    if len(processes) < 2:
        return None
    # Nearly every process must agree, or it was the machine that drifted.
    low, typical, high = np.percentile([_late_over_early(process) for process in processes], [20, 50, 80])
    if low > DRIFT_FACTOR:
        return says.slows_down(variant=variant, factor=float(typical))
    if high < 1 / DRIFT_FACTOR:
        return says.speeds_up(variant=variant, factor=float(1 / typical))
    return None


def _late_over_early(process: Record) -> float:
    times = _measured(process, "own_ns") / _measured(process, "calls")
    third = len(times) // 3
    if third < MIN_SLICES_IN_A_THIRD:
        return 1.0
    early = np.median(times[:third])
    return float(np.median(times[-third:]) / early) if early else 1.0


def _growth(variant: str, processes: list[Record]) -> Note | None:
    rate = float(np.median([_faults_per_ms(process) for process in processes]))
    return says.heap_still_growing(variant=variant, faults_per_ms=rate) if rate >= MANY_FAULTS_PER_MS else None


def _faults_per_ms(process: Record) -> float:
    calls = _measured(process, "calls")
    timed_share = calls.sum() / (calls + process["lead_in"]).sum()
    milliseconds = _measured(process, "own_ns").sum() / 1e6
    return float(process["page_faults"] * timed_share / max(milliseconds, 1))


def _concurrency(variant: str, processes: list[Record]) -> Note | None:
    if "cpu_ns" not in processes[0]["slices"]:
        return None
    if max(process["threads"] for process in processes) > 1:
        return says.threads_left_running(variant=variant)
    own = sum(process["slices"]["own_ns"].sum() for process in processes)
    cpu = sum(process["slices"]["cpu_ns"].sum() for process in processes)
    if own > MIN_NS_FOR_CPU_SHARE and not MIN_CPU_SHARE < cpu / own < MAX_CPU_SHARE:
        return says.cpu_time_differs(variant=variant, cpu_share=float(cpu / own))
    return None
