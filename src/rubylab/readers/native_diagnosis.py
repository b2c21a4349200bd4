"""Says when the slices or requests of one variant's processes look wrong."""

import math
from collections import Counter

import numpy as np

from rubylab import metrics
from rubylab.notes import Note
from rubylab.notes import measuring as says
from rubylab.readers import requests
from rubylab.readers.native_processes import Record, measured
from rubylab.readers.reading import Run
from rubylab.thresholds import MACHINE_FACTOR

# A process drifts if the last third of its slices differs from the first by this factor.
DRIFT_FACTOR = 1.3
# Rounds run side by side, so fewer than these can all meet one change in the machine's speed.
MIN_ROUNDS_FOR_SLIGHT_DRIFT = 4
MIN_SLICES_IN_A_THIRD = 3
# Code on one thread spends about all of its time on the CPU. Under a millisecond, the CPU clock is too coarse to tell.
MIN_CPU_SHARE, MAX_CPU_SHARE = 0.6, 1.25
MIN_NS_FOR_CPU_SHARE = 1e6
# Threads that use less of a process's CPU time than this are idle, as those that Rails keeps are.
MIN_BUSY_THREADS_SHARE = 0.02
MIN_ROUNDS_FOR_SELF_CHECK = 3
# Six rounds take about as long as this many, with the pilot and the witness.
ROUNDS_IN_BETTER_BUDGET = 8


def mark_unsteady(variant: str, runs: list[Run], processes: list[Record]) -> None:
    """Warns on each time, where half of the processes or more never settled. One alone may have met a busy moment."""
    causes = Counter(process["unsettled"] for process in processes if process.get("unsettled"))
    if not causes or 2 * causes.total() < len(processes):
        return
    cause = causes.most_common(1)[0][0]
    note = says.no_steady_state(variant=variant, cause=cause, unsteady=causes.total(), rounds=len(processes))
    times = metrics.of_kind("call time")
    for run in runs:
        run.values = [value._replace(warning=note) if value.metric in times else value for value in run.values]


def diagnose(variant: str, processes: list[Record], plan: Record, *, stateful: bool) -> list[Note]:
    findings: list[Note | None] = []
    if served := [process for process in processes if "requests" in process]:
        findings += requests.diagnose(variant, served)
    if sliced := [process for process in processes if "slices" in process]:
        findings.append(None if stateful else _drift(variant, sliced))
        if plan["schedule"] == "interleaved" and plan["sizing"][variant]["pin"]:
            findings.append(_concurrency(variant, sliced))
    return [finding for finding in findings if finding]


def few_rounds(last_plan: Record) -> list[Note]:
    """Only where the budget chose the number, and not the user."""
    if not last_plan["elastic"] or last_plan["rounds"] >= MIN_ROUNDS_FOR_SELF_CHECK:
        return []
    better_budget = math.ceil(ROUNDS_IN_BETTER_BUDGET * last_plan["seconds_per_round"])
    return [says.few_rounds(rounds=last_plan["rounds"], better_budget=better_budget)]


def _drift(variant: str, processes: list[Record]) -> Note | None:
    if len(processes) < 2:
        return None
    # Nearly every process must agree, or it was the machine that drifted.
    low, typical, high = np.percentile([_late_over_early(process) for process in processes], [20, 50, 80])
    factor = DRIFT_FACTOR if len(processes) >= MIN_ROUNDS_FOR_SLIGHT_DRIFT else MACHINE_FACTOR
    if low > factor:
        return says.slows_down(variant=variant, factor=float(typical))
    if high < 1 / factor:
        return says.speeds_up(variant=variant, factor=float(1 / typical))
    return None


def _late_over_early(process: Record) -> float:
    times = measured(process, "own_ns") / measured(process, "calls")
    third = len(times) // 3
    if third < MIN_SLICES_IN_A_THIRD:
        return 1.0
    early = np.median(times[:third])
    return float(np.median(times[-third:]) / early) if early else 1.0


def _concurrency(variant: str, processes: list[Record]) -> Note | None:
    if "cpu_ns" not in processes[0]["slices"]:
        return None
    own = sum(process["slices"]["own_ns"].sum() for process in processes)
    cpu = sum(process["slices"]["cpu_ns"].sum() for process in processes)
    if _uses_threads(processes):
        return says.threads_left_running(variant=variant)
    if own > MIN_NS_FOR_CPU_SHARE and not MIN_CPU_SHARE < cpu / own < MAX_CPU_SHARE:
        return says.cpu_time_differs(variant=variant, cpu_share=float(cpu / own))
    return None


def keep_stolen_time_of_threads(rounds: list[Record]) -> None:
    """Only the main thread's wait for a core is known. Where other threads work, no variant has any taken off."""
    processes = [process for record in rounds for process in record["processes"]]
    processes = [process for process in processes if process.get("other_threads_ns") is not None]
    variants = {process["variant"] for process in processes}
    if any(_uses_threads([each for each in processes if each["variant"] == name]) for name in variants):
        for process in processes:
            process["slices"].pop("stolen_ns", None)


def _uses_threads(processes: list[Record]) -> bool:
    if processes[0]["other_threads_ns"] is None:
        return bool(max(process["threads"] for process in processes) > 1)
    cpu_ns = sum(np.sum(process["slices"].get("cpu_ns", 0)) for process in processes)
    others_ns = sum(process["other_threads_ns"] or 0 for process in processes)
    return bool(others_ns > max(MIN_BUSY_THREADS_SHARE * cpu_ns, MIN_NS_FOR_CPU_SHARE))
