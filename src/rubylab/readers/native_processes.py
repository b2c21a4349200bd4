"""Reduces one process of our own results to its metrics, and says when its slices look wrong."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubylab.readers import requests
from rubylab.readers.reading import Run, Series, Value

Record = dict[str, Any]

DRIFT_FACTOR = 1.3
# At some microseconds each, this many are about a twentieth of the time.
MANY_FAULTS_PER_MS = 20
PREFAULTED = (
    "Peak memory includes 64 MiB that was touched beforehand, as this code's garbage would fill it in a long run; "
    'to see the code\'s own peak, give a variant `allocator: "malloc"`.'
)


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
    per_call = {name: column[warmup:].sum() / slices["calls"][warmup:].sum() for name, column in slices.items()}
    for metric, column in [("time", "own_ns"), ("wall_time", "wall_ns"), ("cpu_time", "cpu_ns"), ("gc_time", "gc_ns")]:
        if column in per_call:
            run.values.append(Value(metric, "s", per_call[column] / 1e9))
    if "allocations" in per_call:
        run.values.append(Value("allocations", "objects", _whole_if_steady(per_call["allocations"])))
        run.values.append(Value("gc_runs", "runs", per_call["gc_runs"]))
    if process["peak_memory"]:
        run.values.append(
            Value("peak_memory", "B", process["peak_memory"], warning=PREFAULTED if process["prefault"] else None)
        )
    times, at = slices["own_ns"] / slices["calls"] / 1e9, round_start + slices["at_us"] / 1e6
    for phase, part in [("warmup", slice(warmup)), ("measure", slice(warmup, None))]:
        run.series.append(Series("time", times[part], phase=phase, at=at[part], calls=slices["calls"][part]))


def _whole_if_steady(allocations: float) -> float:
    """The VM allocates a few objects of its own now and then, for caches. They should not blur an exact count."""
    whole = float(round(allocations))
    return whole if abs(allocations - whole) < 0.002 + whole * 1e-4 else allocations


def diagnose(variant: str, processes: list[Record], plan: Record) -> list[str]:
    findings: list[str | None] = [*requests.diagnose([process for process in processes if "requests" in process])]
    if sliced := [process for process in processes if "slices" in process]:
        findings += [_drift(sliced), _growth(sliced)]
        findings += [_concurrency(sliced)] if plan["schedule"] == "interleaved" else []
    return [f'variant "{variant}" {finding}' for finding in findings if finding]


def _drift(processes: list[Record]) -> str | None:
    def late_over_early(times: NDArray[np.float64]) -> float:
        third = len(times) // 3
        early = np.median(times[:third]) if third >= 3 else 0
        return float(np.median(times[-third:]) / early) if early else 1.0

    factors = [
        late_over_early((process["slices"]["own_ns"] / process["slices"]["calls"])[process["warmup_slices"] :])
        for process in processes
    ]
    # Nearly every process must agree, or it was the machine that drifted.
    low, typical, high = np.percentile(factors, [20, 50, 80])
    if len(factors) > 1 and low > DRIFT_FACTOR:
        return f"drifts: a call takes {typical:.1f}x as long by a process's end; look for state that grows"
    if len(factors) > 1 and high < 1 / DRIFT_FACTOR:
        return f"drifts: a call is {1 / typical:.1f}x as fast at the end of a process; raise --warmup"
    return None


def _growth(processes: list[Record]) -> str | None:
    def faults_per_ms(process: Record) -> float:
        calls, times = (process["slices"][name][process["warmup_slices"] :] for name in ("calls", "own_ns"))
        timed_share = calls.sum() / (calls + process["lead_in"]).sum()
        return float(process["page_faults"] * timed_share / max(times.sum() / 1e6, 1))

    if (rate := np.median([faults_per_ms(process) for process in processes])) < MANY_FAULTS_PER_MS:
        return None
    return (
        f"was still taking new memory while it was timed ({rate:.0f} page faults a millisecond). If a long run "
        "would stop doing that, it looks slower than it is; raise --warmup or --budget"
    )


def _concurrency(processes: list[Record]) -> str | None:
    if "cpu_ns" not in processes[0]["slices"]:
        return None
    own, cpu = (sum(process["slices"][name].sum() for process in processes) for name in ("own_ns", "cpu_ns"))
    remedy = "interleaving on one core suits neither threads nor child processes, so use --schedule whole"
    if max(process["threads"] for process in processes) > 1:
        return f"leaves threads running; {remedy}"
    if own and not 0.6 < cpu / own < 1.25 and own > 1e6:
        return f"spends {cpu / own:.0%} of its time on the CPU. If it only sleeps or waits, that is fine; but {remedy}"
    return None
