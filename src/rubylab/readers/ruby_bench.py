"""ruby-bench (yjit-bench) JSON, in its shape since April 2023. An entry is one process, and so one run."""

import statistics
from typing import Any

from rubylab.readers.document import Document, is_positive
from rubylab.readers.reading import Reading, Run, Series, Value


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

    reading = Reading("ruby-bench", [], {"metadata": data.get("metadata", {})})
    everywhere = dict.fromkeys(name for benchmarks in entries.values() for name in benchmarks)
    for executable, benchmarks in entries.items():
        for name, entry in benchmarks.items():
            reading.runs.append(_run(document, executable, name, entry, reading.warnings))
            reading.environments[executable] = {"ruby": str(entry.get("RUBY_DESCRIPTION"))}
        reading.warnings += [
            f"{document.name} has no {name!r} for {executable!r}; ruby-bench leaves out a benchmark that failed."
            for name in everywhere
            if name not in benchmarks
        ]
    return reading


def _run(document: Document, executable: str, name: str | None, entry: dict[str, Any], warnings: list[str]) -> Run:
    times, warmup = entry.get("bench") or [None], entry.get("warmup") or []
    for number, seconds in enumerate(times, 1):
        if not is_positive(seconds):
            line = document.line_of(*([executable, name] if name else []), "bench")
            document.positive(seconds, f"iteration {number} of {name or 'the benchmark'}", line)
    run = Run(name, executable, [Value("time", "s", statistics.fmean(times))], series=[Series("time", times)])
    if warmup and min(warmup) > 1e4 * max(times):
        warnings.append(f"{document.name}: `warmup` of {name!r} holds no times (bytes, by its size) and was not read.")
    elif warmup:
        run.series.insert(0, Series("time", warmup, phase="warmup"))
    memories = [("memory", "rss"), ("peak_memory", "maxrss")]
    run.values += [Value(metric, "B", entry[key]) for metric, key in memories if entry.get(key)]
    return run
