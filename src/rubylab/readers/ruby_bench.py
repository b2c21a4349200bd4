"""ruby-bench (yjit-bench) JSON, in its shape since April 2023. An entry is one process, and so one run."""

import statistics
from typing import Any

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import ruby_description
from rubylab.readers.document import Document, is_positive
from rubylab.readers.reading import Fact, Format, Reading, Run, Series, Value

FORMAT = Format("ruby-bench", "ruby-bench", "processes")
# Some versions wrote sizes in bytes under `warmup`. No warm-up takes this many times as long as an iteration.
MAX_WARMUP_FACTOR = 1e4
# What the harnesses that only profile or count write in place of times.
PLACEHOLDERS = ("[1.0]", "[0.001]")


def read(document: Document) -> Reading | None:
    data = document.json
    if not isinstance(data, dict):
        return None
    if "bench" in data and "RUBY_DESCRIPTION" in data:
        entries = {data["RUBY_DESCRIPTION"]: {None: data}}
    elif "raw_data" in data:
        entries = data["raw_data"]
    elif {"metadata", "yjit", "interp"} <= data.keys():
        raise document.error(None, "is yjit-bench output from before April 2023; give its times as a tidy CSV")
    else:
        return None

    reading = Reading(FORMAT, [], {"metadata": data.get("metadata", {})})
    everywhere = dict.fromkeys(name for benchmarks in entries.values() for name in benchmarks)
    for executable, benchmarks in entries.items():
        for name, entry in benchmarks.items():
            if repr(entry.get("bench")) in PLACEHOLDERS and not entry.get("warmup"):
                reading.warnings.append(
                    says.placeholder_times(file=document.name, benchmark=name, executable=executable)
                )
                continue
            for title, part in _by_ractors(name, entry):
                reading.runs.append(_run(document, executable, title, part, reading.warnings))
            reading.environments[executable] = {Fact("ruby"): str(entry.get("RUBY_DESCRIPTION"))}
        reading.warnings += [
            says.benchmark_missing(file=document.name, benchmark=name, executable=executable)
            for name in everywhere
            if name not in benchmarks
        ]
    if not reading.runs and reading.warnings:
        raise document.error(None, "holds only placeholders for times; run it with a harness that times")
    return reading


def _by_ractors(name: str | None, entry: dict[str, Any]) -> list[tuple[str | None, dict[str, Any]]]:
    """`bench` then holds the times of every count in a row, whose mean describes none."""
    counts = entry.get("bench_by_ractors") or {}
    titles = {count: f"{name or 'benchmark'} (ractors={count})" for count in counts}
    return [(titles[count], entry | {"bench": times, "warmup": []}) for count, times in counts.items()] or [
        (name, entry)
    ]


def _run(document: Document, executable: str, name: str | None, entry: dict[str, Any], warnings: list[Note]) -> Run:
    times, warmup = entry.get("bench") or [None], entry.get("warmup") or []
    for number, seconds in enumerate(times, 1):
        if not is_positive(seconds):
            line = document.line_of(*([executable, name] if name else []), "bench")
            document.positive(seconds, f"iteration {number} of {name or 'the benchmark'}", line)
    run = Run(name, executable, [Value.of("time", statistics.fmean(times))], series=[Series("time", times)])
    ruby_description.apply(entry.get("RUBY_DESCRIPTION"), run)
    if warmup and min(warmup) > MAX_WARMUP_FACTOR * max(times):
        warnings.append(says.warmup_not_times(file=document.name, benchmark=name))
    elif warmup:
        run.series.insert(0, Series("time", warmup, phase="warmup"))
    memories = [("memory", "rss"), ("peak_memory", "maxrss")]
    run.values += [Value.of(metric, entry[key]) for metric, key in memories if entry.get(key)]
    return run
