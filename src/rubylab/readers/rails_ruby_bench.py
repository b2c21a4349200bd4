"""Rails Ruby Bench files, versions 1 to 3. For requests a file is one run; for start-up each boot is."""

import functools
import itertools
import math
import re
import struct
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubylab.readers import requests, ruby_description
from rubylab.readers.document import Document, is_positive
from rubylab.readers.reading import Fact, Format, Reading, Run, Series, Value

# In order of preference for naming a variant. RUBY_VERSION alone does not identify a build.
COHORT_KEYS = (
    *("RUBY_VERSION", "warmup_iterations", "env-LD_PRELOAD", "rvm current", "discourse_revision", "RUBY_DESCRIPTION"),
    *("out_dir", "worker_iterations", "workers", "puma_processes", "puma_threads"),
)
# The tool's runners put the Unix time into the name of each file.
_STAMPED_NAME = re.compile(r"rails_ruby_bench_(\d{10})")


def _name_cohorts(readings: list[Reading]) -> None:
    """A file names no variant. It gets its Ruby's version, and each further setting that tells more files apart."""
    readings = [reading for reading in readings if reading.given_name is None]
    cohorts = [_cohort(reading) for reading in readings]

    def count_groups(keys: list[str]) -> int:
        return len({tuple(cohort[key] for key in keys) for cohort in cohorts})

    version, *settings = COHORT_KEYS
    telling: list[str] = []
    for key in settings:
        if count_groups([version, *telling, key]) > count_groups([version, *telling]):
            telling.append(key)
    for reading, cohort in zip(readings, cohorts, strict=True):
        reading.rename_variants(", ".join([reading.runs[0].variant, *(f"{key}={cohort[key]}" for key in telling)]))


def _cohort(reading: Reading) -> dict[str, str]:
    (facts,) = reading.environments.values()
    return {key: facts.get(Fact(key), "None") for key in COHORT_KEYS}


FORMAT = Format("Rails Ruby Bench", "Rails Ruby Bench", "files or boots", named_by_path=False, reconcile=_name_cohorts)


def read(document: Document) -> Reading | None:
    data = document.json
    if not (isinstance(data, dict) and "settings" in data and ("requests" in data or "startup" in data)):
        return None
    if data.get("version", 1) > 3:
        raise document.error(document.line_of("version"), f"Rails Ruby Bench version {data['version']} is unknown")
    facts = {key: str(value).strip() for key, value in (data.get("environment", {}) | data["settings"]).items()}
    # From the text, since a JSON parser may round a seed this large.
    found = "random_seed" in data["settings"] and re.search(r'"random_seed"\s*:\s*"?(-?\d+)', document.text)
    seed = found[1] if found else None
    variant = facts.get("RUBY_VERSION", document.stem)

    runs = []
    if (measured := _series(document, data, "requests", "measure")) is not None:
        summary = functools.partial(requests.summary, np.asarray(measured.values), np.asarray(measured.client))
        warmup = _series(document, data, "warmup", "warmup")
        series = [warmup, measured] if warmup else [measured]
        runs.append(Run("requests", variant, [Value.of("throughput", math.nan)], series=series, summarize=summary))
    for boot in data.get("startup", {}).get("times", []):
        seconds = boot if is_positive(boot) else document.positive(boot, "a boot time", document.line_of("startup"))
        runs.append(Run("startup", variant, [Value.of("boot_time", seconds)]))
    if not runs:
        raise document.error(None, "holds neither request times nor boot times")
    for run in runs:
        run.seed, run.labelled = seed, False
        _describe(run, document, data.get("environment", {}) | data["settings"])
    metadata = {key: value for key, value in data.items() if key not in ("requests", "warmup", "startup")}
    metadata["settings"] = data["settings"] | {"random_seed": seed}
    environment = {Fact(key): facts[key] for key in COHORT_KEYS if key in facts}
    return Reading(FORMAT, runs, metadata, {variant: environment})


def _describe(run: Run, document: Document, recorded: dict[str, Any]) -> None:
    texts = {key: str(value).strip() for key, value in recorded.items() if value}
    ruby_description.apply(texts.get("RUBY_DESCRIPTION") or texts.get("RUBY_VERSION"), run)
    run.revision = texts.get("discourse_revision")
    if stamp := _STAMPED_NAME.fullmatch(document.stem):
        run.at = datetime.fromtimestamp(int(stamp[1]), UTC)


def _as_array(times: list[Any]) -> NDArray[np.float64]:
    """Packing is three times as fast as np.array, but takes only numbers. np.array makes a missing time NaN."""
    try:
        return np.frombuffer(struct.pack(f"{len(times)}d", *times))
    except struct.error:
        return np.array(times, dtype=float)


def _series(document: Document, data: dict[str, Any], section: str, phase: str) -> Series | None:
    threads = [_as_array(times) for times in data.get(section, {}).pop("times", []) if times]
    if not threads:
        return None
    if "version" not in data:  # version 1 holds each thread's running total
        threads = [np.diff(times, prepend=0) for times in threads]
    sizes = [len(times) for times in threads]
    values = np.concatenate(threads)
    clients = np.repeat(np.arange(len(threads), dtype=np.min_scalar_type(len(threads))), sizes)
    starts = np.cumsum([0, *sizes[:-1]])
    if not values.min() > 0:
        first = int(np.argmin(values > 0))
        problem = "missing" if np.isnan(values[first]) else f"{values[first]:g}"
        place = f"time {first - starts[clients[first]] + 1} of thread {clients[first] + 1}"
        raise document.error(document.line_of(section), f"{section} {place} is {problem}, not above zero")
    at = functools.partial(_write_start_times, values, starts)
    return Series("latency", values, phase=phase, at=at, client=clients)


def _write_start_times(values: NDArray[np.float64], starts: NDArray[np.int64], at: NDArray[np.float64]) -> None:
    """Each request began when its thread's last one ended."""
    at[starts] = 0
    for start, stop in itertools.pairwise([*starts.tolist(), len(values)]):
        np.add.accumulate(values[start : stop - 1], out=at[start + 1 : stop])
