"""What a reader without the result file needs in order to repeat it: the code that was timed, and the commands."""

import shlex
from collections.abc import Iterator
from typing import Any

import pandas as pd

from rubylab.report.blocks import Prose

MOST_LINES = 80
MOST_RESULTS = 4

Definition = dict[str, Any]


def _studies(frame: pd.DataFrame) -> dict[str, Definition]:
    files = frame.attrs.get("metadata", {}).items()
    return {source: metadata["study"] for source, metadata in files if metadata["format"] == "rubylab"}


def code(frame: pd.DataFrame) -> Prose:
    """Empty for other tools' files, which hold no code."""
    benchmarks = [benchmark for study in _studies(frame).values() for benchmark in study["benchmarks"]]
    lines = "\n\n".join(dict.fromkeys(map(_listing, benchmarks))).splitlines()
    rest = [f"# {len(lines) - MOST_LINES} more lines are in the result."] if len(lines) > MOST_LINES else []
    return Prose([], code="\n".join(lines[:MOST_LINES] + rest), language="ruby")


def _listing(benchmark: Definition) -> str:
    options = benchmark["options"]
    if benchmark["kind"] == "script":
        return f"# {options['path']}\n{options['text'].rstrip()}"
    parts = []
    for key in (key for key in ("setup", "code", "run", "scenario") if key in options):
        for variant, text in options[key].items() if isinstance(options[key], dict) else [("", options[key])]:
            shown = text if isinstance(text, str) else shlex.join(map(str, text))
            parts.append(f"# {benchmark['family']}: {key}{variant and f' of {variant}'}\n{shown.rstrip()}")
    return "\n".join(parts)


def commands(frame: pd.DataFrame, command: list[str]) -> Prose:
    studies = dict(list(_studies(frame).items())[:MOST_RESULTS])
    lines = [shlex.join(words) for study in studies.values() if (words := _script_command(study))]
    lines = [*dict.fromkeys(lines), *["# or, with only the result at hand:"] * bool(lines)]
    lines += [f"rubylab run {shlex.quote(source)}" for source in studies]
    opening = "To measure again (a result's code is shown first, with a question), and to" if studies else "To"
    return Prose([f"{opening} make this report:"], code="\n".join([*lines, shlex.join(command)]))


def _script_command(study: Definition) -> list[str]:
    first = study["benchmarks"][0]
    if first["kind"] != "script":
        return []
    settings = {variant["name"]: ",".join(_settings(variant)) for variant in study["variants"]}
    # Alone, a script's variants are its reports, which need no flag.
    own_reports = len(set(first["options"]["reports"].values())) > 1
    flags = [f"--variant={name}{text and ':'}{text}" for name, text in settings.items() if not own_reports]
    bundle = study["variants"][0].get("bundle") if own_reports else None
    return ["rubylab", "run", first["options"]["path"], *flags, *[f"--bundle={bundle}"] * bool(bundle)]


def _settings(variant: Definition) -> Iterator[str]:
    for key, value in variant.items():
        if key in ("gems", "env"):
            yield from (f"gem={name}@{text}" if key == "gems" else f"env={name}={text}" for name, text in value.items())
        elif key != "name":
            yield f"{key}={shlex.join(value) if isinstance(value, list) else value}"
