"""Our own result files. A run is one process, and the runs of one round are a pair. docs/formats.md has the format."""

import math
import re
from collections import defaultdict
from typing import Any

import orjson

from rubylab.readers import native_processes
from rubylab.readers.document import Document
from rubylab.readers.reading import NO_TIME, Reading, Run

FORMAT = "rubylab-result"
VERSION = 1
RECORD_TYPES = {"start", "check", "plan", "problem", "round", "left_out", "end"}

Record = dict[str, Any]


def read(document: Document) -> Reading | None:
    warnings: list[str] = []
    result = document.json if document.json is not None else _salvage(document, warnings)
    if not isinstance(result, dict) or result.get("format") != FORMAT:
        return None
    if result["version"] > VERSION:
        raise document.error(None, f"has format version {result['version']}, from a newer rubylab; upgrade to read it")

    for kind in {record["type"] for record in result["records"]} - RECORD_TYPES:
        raise document.error(document.line_of(kind), f"a record has the unknown type {kind!r}; was the file edited?")
    records = _by_benchmark(result["records"])
    general = records[None]
    warnings += dict.fromkeys(problem["message"] for problem in general["problem"])
    if not result["records"] or result["records"][-1]["type"] != "end":
        warnings.append(f"{document.name} is from a run that did not finish; `rubylab run --resume` goes on with it.")
    benchmarks = result["study"]["benchmarks"]
    runs = [run for benchmark in benchmarks for run in _runs(document, result, benchmark, records[benchmark["name"]])]
    if not runs:
        raise document.error(None, "holds no finished round yet; `rubylab run --resume` goes on with it")
    metadata = {key: value for key, value in result.items() if key != "records"} | {"starts": general["start"]}
    return Reading("rubylab", runs, metadata, _environments(result, records), warnings)


def _salvage(document: Document, warnings: list[str]) -> Record | None:
    """A writer that was killed in mid-record leaves whole lines before it."""
    if not re.match(rf'\{{"format":"{FORMAT}".*"records":\[\n', document.text[: 2**24]):
        return None
    first, *lines = document.text.rstrip().split("\n")
    try:
        result: Record = orjson.loads(first + "]}")
    except orjson.JSONDecodeError:
        return None
    for number, line in enumerate(lines, 2):
        try:
            result["records"].append(orjson.loads(line.removeprefix(",")))
        except orjson.JSONDecodeError:
            if number <= len(lines):
                raise document.error(number, "this record is damaged") from None
    warnings.append(f"{document.place(len(lines) + 1)}: the file is truncated here; the whole rounds before were read.")
    return result


def _by_benchmark(records: list[Record]) -> defaultdict[str | None, defaultdict[str, list[Record]]]:
    grouped: defaultdict[str | None, defaultdict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    host = None
    for record in records:
        # A resumed run may be on another machine: each round belongs to the start before it.
        host = record["machine"]["host"] if record["type"] == "start" else host
        grouped[record.get("benchmark")][record["type"]].append(record | {"host": host})
    return grouped


def _runs(document: Document, result: Record, benchmark: Record, records: dict[str, list[Record]]) -> list[Run]:
    columns = {"family": benchmark["family"], **benchmark["params"]} if benchmark["params"] else {}
    failures = [problem for problem in records["problem"] if problem["invalid"]]
    runs = []
    for variant in records["plan"][0]["takers"] if records["plan"] else []:
        own: list[Run] = []
        processes = []
        for record in records["round"]:
            for process in (process for process in record["processes"] if process["variant"] == variant):
                run = Run(benchmark["name"], variant, [], record["round"], record["seed"], host=record["host"])
                run.pair = f"{result['id']}-{record['round']}"
                native_processes.fill(run, process, record["at"] - result["records"][0]["at"])
                if not run.values[0].value >= 0:
                    raise document.error(None, f"round {run.round} of {variant!r} has a negative or missing value")
                own.append(run)
                processes.append(process)
        if not own and failures:
            own = [Run(benchmark["name"], variant, [])]
        about = [problem for problem in records["problem"] if problem["variant"] in (variant, None)]
        warnings = [problem["message"] for problem in about if not problem["invalid"]]
        warnings += native_processes.diagnose(variant, processes, records["plan"][0])
        warnings += _left_out(records)
        floors = [
            check["floor_ns"] / 1e9 for check in records["check"] if check["variant"] == variant and "floor_ns" in check
        ]
        for run in own:
            run.columns, run.warnings, run.floor = columns, warnings, min(floors, default=run.floor)
            run.invalid = next((problem["message"] for problem in about if problem["invalid"]), None)
        runs += own
    _fill_unmeasured(runs)
    return runs


def _fill_unmeasured(runs: list[Run]) -> None:
    """A variant without rounds gets an empty value of every metric, so that no choice of metric can hide it."""
    metrics = {value.metric: value._replace(value=math.nan, warning=None) for run in runs for value in run.values}
    for run in (run for run in runs if not run.values):
        run.values = list(metrics.values()) or [NO_TIME]
        run.invalid = (
            run.invalid or f'variant "{run.variant}" was not timed, since no other was left to compare it with'
        )


def _left_out(records: dict[str, list[Record]]) -> list[str]:
    lost = records["left_out"]
    causes = "; ".join(f'in round {each["round"]}, variant "{each["variant"]}" {each["message"]}' for each in lost[:3])
    total = len(lost) + len(records["round"])
    return [f"{len(lost)} of {total} rounds were left out for all variants: {causes}."] if lost else []


def _environments(
    result: Record, records: dict[str | None, defaultdict[str, list[Record]]]
) -> dict[str, dict[str, str]]:
    machine: dict[str, str] = {}
    for start in records[None]["start"][:1]:
        machine = {key: str(start["machine"][key]) for key in ("host", "cpu", "cores", "kernel")}
        machine |= {f"mitigation {name}": state for name, state in start["machine"]["mitigations"].items()}
    environments = {}
    for variant in result["study"]["variants"]:
        facts = machine | {key: _text(variant[key]) for key in ("flags", "env", "build", "setup") if key in variant}
        for benchmark in result["study"]["benchmarks"]:
            options = benchmark["options"]
            facts[f"code of {benchmark['name']}"] = _text({key: options[key] for key in options if key != "budget"})
            for check in records[benchmark["name"]]["check"]:
                if check["variant"] == variant["name"]:
                    facts |= _proven(check)
        environments[variant["name"]] = facts
    return environments


def _proven(check: Record) -> dict[str, str]:
    facts = {f"data of {check['benchmark']}, seed {check['seed']}": check["input"]}
    if "ruby" in check:
        facts |= {"ruby": check["ruby"], "compiler": check["compiler"] or "unknown"}
        facts |= {"jit": check["jit"] or "none", "allocator": check["allocator"] or "malloc"}
        for name, gem in check["gems"].items():
            facts[f"gem {name}"] = gem["version"] + (f", {gem['source']}" if "source" in gem else "")
            facts |= {f"flags of {name}/{extension}": flags for extension, flags in gem["extensions"].items()}
    return facts


def _text(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()
