"""Rails Ruby Bench files, versions 1 to 3. For requests a file is one run; for start-up each boot is."""

import re
from typing import Any

import numpy as np

from rubylab.readers import requests
from rubylab.readers.document import Document, is_positive
from rubylab.readers.reading import Reading, Run, Series, Value

# In order of preference for naming a variant. RUBY_VERSION alone does not identify a build.
COHORT_KEYS = (
    *("RUBY_VERSION", "warmup_iterations", "env-LD_PRELOAD", "rvm current", "discourse_revision", "RUBY_DESCRIPTION"),
    *("out_dir", "worker_iterations", "workers", "puma_processes", "puma_threads"),
)


def read(document: Document) -> Reading | None:
    data = document.json
    if not (isinstance(data, dict) and "settings" in data and ("requests" in data or "startup" in data)):
        return None
    if data.get("version", 1) > 3:
        raise document.error(document.line_of("version"), f"Rails Ruby Bench version {data['version']} is unknown")
    facts = {key: str(value).strip() for key, value in (data.get("environment", {}) | data["settings"]).items()}
    # From the text, since a JSON parser may round a seed this large.
    seed = found[1].decode() if (found := re.search(rb'"random_seed"\s*:\s*"?(-?\d+)', document.utf8)) else None
    variant = facts.get("RUBY_VERSION", document.stem)

    runs = []
    if (measured := _series(document, data, "requests", "measure")) is not None:
        values = requests.summary(np.asarray(measured.values), np.asarray(measured.client))
        warmup = _series(document, data, "warmup", "warmup")
        runs.append(Run("requests", variant, values, series=[warmup, measured] if warmup else [measured]))
    for boot in data.get("startup", {}).get("times", []):
        seconds = boot if is_positive(boot) else document.positive(boot, "a boot time", document.line_of("startup"))
        runs.append(Run("startup", variant, [Value("boot_time", "s", seconds)]))
    if not runs:
        raise document.error(None, "holds neither request times nor boot times")
    for run in runs:
        run.seed, run.labelled = seed, False
    metadata = {key: value for key, value in data.items() if key not in ("requests", "warmup", "startup")}
    metadata["settings"] = data["settings"] | {"random_seed": seed}
    cohort = {key: facts.get(key, "None") for key in COHORT_KEYS}
    environment = {key: facts[key] for key in COHORT_KEYS if key in facts}
    return Reading("Rails Ruby Bench", runs, metadata, {variant: environment}, cohort=cohort)


def _series(document: Document, data: dict[str, Any], section: str, phase: str) -> Series | None:
    threads = [np.array(times, dtype=float) for times in data.get(section, {}).pop("times", []) if times]
    if not threads:
        return None
    if "version" not in data:  # version 1 holds each thread's running total
        threads = [np.diff(times, prepend=0) for times in threads]
    for number, times in enumerate(threads, 1):
        if not (times > 0).all():
            index = int(np.argmin(times > 0))
            problem = "missing" if np.isnan(times[index]) else f"{times[index]:g}"
            raise document.error(
                document.line_of(section), f"{section} time {index + 1} of thread {number} is {problem}, not above zero"
            )
    clients = np.repeat(np.arange(len(threads), dtype=np.int32), [len(times) for times in threads])
    at = np.concatenate([np.cumsum(times) - times for times in threads])
    return Series("latency", np.concatenate(threads), phase=phase, at=at, client=clients)
