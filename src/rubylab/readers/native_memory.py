"""What our own results say of the memory that stays: `retained_bytes`, its curves, and the notes that go with them."""

import statistics

import numpy as np

from rubylab import metrics
from rubylab.notes import Note
from rubylab.notes import memory as says
from rubylab.readers.live_memory import Course, Curve
from rubylab.readers.native_processes import Record
from rubylab.readers.reading import Run, Series, Value

# A server's further columns, and their metrics.
_OF_SERVERS = {"proportional": "memory", "resident": "resident_memory"}
# Less than this is what the VM itself builds in the first calls.
MIN_NOTABLE_GAIN = 16_384


def fill(variant: str, runs: list[Run], processes: list[Record]) -> None:
    """For the rounds of `--metric retained_bytes`."""
    curves = [process["live_memory"] for process in processes if "live_memory" in process]
    if not curves:
        return
    courses = [Curve(columns).course() for columns in curves]
    note = _note(variant, courses, noun_of(curves[0]))
    for run, columns, course in zip(runs, curves, courses, strict=True):
        run.values.append(Value.of("retained_bytes", course.bytes_per_call)._replace(warning=note))
        run.series += _series(columns)


def keep_to_memory(runs: list[Run], main_metric: str | None) -> None:
    """For a report whose own tool measures memory alone. Beside a time, that would be secondary."""
    if not main_metric or not any(value.metric == main_metric for run in runs for value in run.values):
        return
    for run in runs:
        of_memory = [value for value in run.values if value.metric in metrics.of_kind("memory")]
        run.values = sorted(of_memory, key=lambda value: value.metric != main_metric)


def leak_check(variant: str, runs: list[Run], checks: list[Record]) -> list[Note]:
    """For a run that timed the code, and then watched what seemed to leak. The curve goes with the first round."""
    watched = [process for check in checks for process in check["processes"] if process["variant"] == variant]
    if not watched or not runs:
        return []
    columns = watched[-1]["live_memory"]
    runs[0].series += _series(columns)[:1]
    course = Curve(columns).course()
    return [_note(variant, [course], noun_of(columns))] if course.shape == "leak" else []


def noun_of(columns: Record) -> str:
    return "request" if _OF_SERVERS.keys() <= columns.keys() else "call"


def _series(columns: Record) -> list[Series]:
    calls = np.diff(columns["calls"])
    found = [Series("live_memory", Curve(columns).gains[1:], "B", calls=calls)]
    return found + [
        Series(metric, columns[name][1:], "B", calls=calls) for name, metric in _OF_SERVERS.items() if name in columns
    ]


def _note(variant: str, courses: list[Course], noun: str) -> Note:
    shapes = {course.shape for course in courses}
    calls = min(course.calls for course in courses)
    if shapes != {"level"}:
        size = statistics.mean(course.bytes_per_call for course in courses)
        error = max(abs(course.bytes_per_call - size) + course.error for course in courses)
        growing = says.leaks if shapes == {"leak"} else says.memory_unsettled
        return growing(variant=variant, size=size, error=error, calls=calls, noun=noun)
    longest = max(courses, key=lambda course: course.calls)
    if longest.gain < MIN_NOTABLE_GAIN:
        return says.keeps_nothing(variant=variant, calls=calls, noun=noun)
    return says.levels_off(
        variant=variant, size=longest.gain, after=longest.calls_to_level, calls=longest.calls, noun=noun
    )
