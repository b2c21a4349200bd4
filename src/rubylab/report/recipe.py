"""What a reader without the result file needs in order to repeat it: the code that was timed, and the commands."""

import shlex
from collections.abc import Iterator
from typing import Any

import pandas as pd

from rubylab.report import study_source
from rubylab.report.blocks import Prose

MAX_LINES = 80
MAX_RESULTS = 4
# What a search sets by itself.
_OF_A_REVISION = ("name", "git", "ref", "path", "app", "gems")
_OF_A_PROBE = ("budget", "rounds", "max_time")

Definition = dict[str, Any]


def _studies(frame: pd.DataFrame) -> dict[str, Definition]:
    files = frame.attrs.get("metadata", {}).items()
    return {source: metadata["study"] for source, metadata in files if metadata["format"] == "rubylab"}


def code(frame: pd.DataFrame) -> Prose:
    """Empty for other tools' files, which hold no code."""
    lines = _source(frame).splitlines()
    rest = [f"# {len(lines) - MAX_LINES} more lines are in the result."] if len(lines) > MAX_LINES else []
    return Prose([], code="\n".join(lines[:MAX_LINES] + rest), language="ruby")


def without_the_result(frame: pd.DataFrame, flags: list[str]) -> list[Prose]:
    """All of the code, and the command that measures it again and judges it with these `flags`."""
    studies = list(_studies(frame).values())
    lines = [
        shlex.join(words[:3] + flags + words[3:])
        for source in _studies(frame)
        if (words := _script_command(frame.attrs["metadata"][source]))
    ]
    if studies and all(map(study_source.can_be_written, studies)):
        lines = [shlex.join(["rubylab", "run", "study.rb", *flags]) + "  # with the code above in study.rb"]
    has_blocks = not all(map(_is_repeatable, studies))
    remark = ["The values that its blocks used are not shown. To repeat it, run its own file or notebook."] * has_blocks
    return [Prose([], code=_source(frame), language="ruby"), Prose(remark, code="\n".join(dict.fromkeys(lines)))]


def of_search(definition: Definition | None) -> Prose:
    """The code of a search, from the study of one of its runs. That has a variant for each revision."""
    if not definition:
        return Prose([])
    study = definition["study"]
    if not study_source.can_be_written(study):
        return Prose([], code="\n\n".join(dict.fromkeys(map(_listing, study["benchmarks"]))), language="ruby")
    shared = {name: value for name, value in study["variants"][0].items() if name not in _OF_A_REVISION and value}
    settings = {name: value for name, value in definition["settings"].items() if name not in _OF_A_PROBE}
    alone = {"study": study | {"variants": []}, "settings": settings | shared, "checkouts": []}
    return Prose([], code=study_source.of(alone, study["benchmarks"], set()), language="ruby")


def _source(frame: pd.DataFrame) -> str:
    present = set(frame["benchmark"].unique()) if "benchmark" in frame else set()
    texts = []
    for source, study in _studies(frame).items():
        # The user may have renamed them all.
        benchmarks = [each for each in study["benchmarks"] if each["name"] in present] or study["benchmarks"]
        names = {each["name"] for each in study["variants"]}
        if study_source.can_be_written(study):
            variants = names & set(frame["variant"].unique()) or names
            texts.append(study_source.of(frame.attrs["metadata"][source], benchmarks, variants))
        else:
            texts += map(_listing, benchmarks)
    return "\n\n".join(dict.fromkeys(texts))


def _listing(benchmark: Definition) -> str:
    options = benchmark["options"]
    if benchmark["kind"] == "script":
        return f"# {options['path']}\n{options['text'].rstrip()}"
    carried = [text for each in options.get("carried", {}).values() for text in each["definitions"]]
    parts = [f"# {benchmark['family']}: used by its blocks\n{text}" for text in dict.fromkeys(carried)]
    for key in (key for key in ("setup", "before_each", "code", "run", "scenario") if key in options):
        for variant, text in options[key].items() if isinstance(options[key], dict) else [("", options[key])]:
            shown = text if isinstance(text, str) else shlex.join(map(str, text))
            parts.append(f"# {benchmark['family']}: {key}{variant and f' of {variant}'}\n{shown.rstrip()}")
    return "\n".join(parts)


def commands(frame: pd.DataFrame, command: list[str]) -> Prose:
    """`command` is the one that made the report, or empty."""
    studies = dict([entry for entry in _studies(frame).items() if _is_repeatable(entry[1])][:MAX_RESULTS])
    scripts = [shlex.join(words) for source in studies if (words := _script_command(frame.attrs["metadata"][source]))]
    lines = list(dict.fromkeys(scripts))
    if scripts:
        lines.append("# or, with only the result at hand:")
    lines += [f"rubylab run {shlex.quote(source)}" for source in studies]
    aims = ["measure again (a result's code is shown first, with a question)"] if studies else []
    if command:
        aims.append("make this report")
        lines.append(shlex.join(command))
    return Prose([f"To {', and to '.join(aims)}:"] if aims else [], code="\n".join(lines))


def _is_repeatable(study: Definition) -> bool:
    """A result has the source of its blocks, but not the values that they used."""
    return not any("carried" in benchmark["options"] for benchmark in study["benchmarks"])


def _script_command(metadata: Definition) -> list[str]:
    study = metadata["study"]
    first = study["benchmarks"][0]
    if first["kind"] != "script":
        return []
    options = first["options"]
    words = ["rubylab", "run", options.get("origin", options["path"])]
    arguments = ["--", *options["arguments"]] if "arguments" in options else []
    # Alone, a script's variants are its reports, which need no flag.
    if options.get("alone"):
        shared = study["variants"][0]
        if "bundle" in shared:
            words.append(f"--bundle={shared['bundle']}")
        words += [f"--env={name}={value}" for name, value in shared.get("env", {}).items()]
        return words + arguments
    for variant in study_source.pinned_variants(metadata):
        settings = ",".join(_settings(variant))
        words.append(f"--variant={variant['name']}:{settings}" if settings else f"--variant={variant['name']}")
    return words + arguments


def _settings(variant: Definition) -> Iterator[str]:
    for key, value in variant.items():
        if key in ("gems", "env"):
            yield from (f"gem={name}@{text}" if key == "gems" else f"env={name}={text}" for name, text in value.items())
        elif key != "name":
            yield f"{key}={shlex.join(map(str, value)) if isinstance(value, list) else value}"
