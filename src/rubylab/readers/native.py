"""Our own result files. A run is one process, and the runs of one round are a pair. See docs/result-file.md."""

import math
import re
from collections import defaultdict
from datetime import UTC, datetime

import orjson

from rubylab import notes, upgrade
from rubylab.notes import Note
from rubylab.notes import measuring as says_of_measuring
from rubylab.notes import reading as says
from rubylab.readers import (
    machine_moments,
    native_diagnosis,
    native_facts,
    native_memory,
    native_problems,
    native_processes,
    native_test_doubts,
    native_tests,
)
from rubylab.readers.document import HUNT_SIGNATURE, SEARCH_SIGNATURE, Document
from rubylab.readers.machine_moments import Moments
from rubylab.readers.native_processes import Record, RecordsByType, Round
from rubylab.readers.reading import Format, Reading, Run, Value

SIGNATURE = "rubylab-result"
VERSION = 2
RECORD_TYPES = {"start", "check", "plan", "problem", "round", "left_out", "leak_check", "profile", "evidence", "end"}
RECORD_TYPES |= {"suite", "look"}
# The first line holds the study with its source text, and is never longer than this.
MAX_HEADER_CHARACTERS = 2**24


def _warn_of_missing_shards(readings: list[Reading]) -> None:
    shards = {reading.metadata["settings"].get("shard") for reading in readings} - {None}
    counts = {int(shard.split("/")[1]) for shard in shards}
    wanted = {f"{number}/{count}" for count in counts for number in range(1, count + 1)}
    if missing := sorted(wanted - shards):
        readings[-1].warnings.append(says.shards_missing(shards=missing))


FORMAT = Format(
    "rubylab", "rubylab", "processes", names_variants=True, states_baseline=True, reconcile=_warn_of_missing_shards
)


def read(document: Document) -> Reading | None:
    warnings: list[Note] = []
    result = document.json if document.json is not None else _salvage(document, warnings)
    if isinstance(result, dict) and result.get("format") == SEARCH_SIGNATURE:
        raise document.error(None, f"holds a search through revisions; give it to `rubylab {result['kind']}`")
    if isinstance(result, dict) and result.get("format") == HUNT_SIGNATURE:
        raise document.error(None, "holds a hunt through documents; give it to `rubylab hunt`")
    if not isinstance(result, dict) or result.get("format") != SIGNATURE:
        return None
    if result["version"] > VERSION:
        raise document.error(None, f"has format version {result['version']}, from a newer rubylab; upgrade to read it")
    if unknown := {record["type"] for record in result["records"]} - RECORD_TYPES:
        kind = min(unknown)
        raise document.error(document.line_of(kind), f"a record has the unknown type {kind!r}; was the file edited?")

    result = upgrade.result(result)
    records = _by_benchmark(result["records"])
    general = records[None]
    warnings += notes.distinct(native_problems.note_of(problem) for problem in general["problem"])
    if not result["records"] or result["records"][-1]["type"] != "end":
        warnings.append(says.unfinished_run(file=document.name))
    benchmarks = result["study"]["benchmarks"]
    for test in (records[each["name"]] for each in benchmarks if each["kind"] == "test"):
        test.update(round=native_tests.with_metrics(test["round"]), check=general["check"])
    runs = [run for benchmark in benchmarks for run in _runs(document, result, benchmark, records[benchmark["name"]])]
    if not runs and general["suite"]:
        raise document.error(None, "holds no test that could be measured in rounds; run `rubylab tests` again")
    if not runs:
        raise document.error(None, "holds no finished round yet; `rubylab run --resume` goes on with it")
    metadata = {key: value for key, value in result.items() if key != "records"} | {"starts": general["start"]}
    metadata["plans"] = {name: own["plan"][-1] for name, own in records.items() if own["plan"]}
    if general["suite"]:
        looks = {name: own["look"][-1]["sides"] for name, own in records.items() if own["look"]}
        metadata["suite"] = general["suite"][0] | {"looks": looks}
    # A resumed run may have looked into a benchmark again.
    metadata["profiles"] = {name: own["profile"][-1]["document"] for name, own in records.items() if own["profile"]}
    latest = {(name, each["variant"]): each for name, own in records.items() for each in own["evidence"]}
    metadata["evidence"] = [
        each
        | {"round_faults": native_processes.page_faults(records[name]["round"], variant)}
        | {"compiler_flags": native_facts.compiler_flags(records[name]["check"], variant)}
        for (name, variant), each in latest.items()
    ]
    return Reading(FORMAT, runs, metadata, native_facts.environments(result, records), warnings)


def _salvage(document: Document, warnings: list[Note]) -> Record | None:
    """A writer that was killed in mid-record leaves whole lines before it."""
    if not re.match(rf'\{{"format":"{SIGNATURE}".*"records":\[\n', document.text[:MAX_HEADER_CHARACTERS]):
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
    warnings.append(says.truncated_result(file=document.name, line=len(lines) + 1))
    return result


def _by_benchmark(records: list[Record]) -> defaultdict[str | None, RecordsByType]:
    grouped: defaultdict[str | None, RecordsByType] = defaultdict(lambda: defaultdict(list))
    host = None
    for record in records:
        # A resumed run may be on another machine: each round belongs to the start before it.
        if record["type"] == "start":
            host = record["machine"]["host"]
        grouped[record.get("benchmark")][record["type"]].append(record | {"host": host})
    return grouped


def _runs(document: Document, result: Record, benchmark: Record, records: RecordsByType) -> list[Run]:
    if not records["plan"]:
        return []
    plan = records["plan"][0]
    parameters = {"family": benchmark["family"], **benchmark["params"]} if benchmark["params"] else {}
    definitions = {variant["name"]: variant for variant in result["study"]["variants"]}
    any_failed = any(problem["invalid"] for problem in records["problem"])
    stateful = benchmark["options"].get("stateful", result["settings"].get("stateful", False))
    native_diagnosis.keep_stolen_time_of_threads(records["round"])
    moments = machine_moments.find(records["round"]) if plan.get("schedule") == "interleaved" else {}
    runs = []
    for variant in plan["variants"]:
        rounds = [
            (record, process)
            for record in records["round"]
            for process in record["processes"]
            if process["variant"] == variant
        ]
        processes = [process for _, process in rounds]
        own = [_measured_run(result, plan, record, process, moments) for record, process in rounds]
        native_memory.fill(variant, own, processes)
        if damaged := [run for run in own if not run.values[0].value >= 0]:
            raise document.error(None, f"round {damaged[0].round} of {variant!r} has a negative or missing value")
        if not own and any_failed:
            own = [Run(benchmark["name"], variant, [])]
        warnings = native_problems.warnings(records, variant)
        warnings += native_diagnosis.diagnose(variant, processes, plan, stateful=stateful)
        warnings += native_memory.leak_check(variant, own, records["leak_check"])
        warnings += native_problems.rounds_left_out(records)
        warnings += native_diagnosis.few_rounds(records["plan"][-1])
        warnings += native_test_doubts.of(variant, records["round"]) if benchmark["kind"] == "test" else []
        native_diagnosis.mark_unsteady(variant, own, processes)
        invalid = native_problems.failure(records, variant)
        for run in own:
            run.parameters, run.warnings, run.invalid = parameters, warnings, invalid
            run.planned_looks = max(each["planned_looks"] for each in records["plan"])
        checks = [check for check in records["check"] if check["variant"] == variant]
        native_facts.describe(own, definitions[variant], checks)
        # An explanation weighs its evidence by the time.
        if "metric" not in result["settings"] and benchmark["kind"] == "script" and not records["evidence"]:
            native_memory.keep_to_memory(own, benchmark["options"].get("metric"))
        runs += own
    _fill_unmeasured(runs)
    return runs


def _measured_run(result: Record, plan: Record, record: Record, process: Record, moments: Moments) -> Run:
    run = Run(record["benchmark"], process["variant"], [], record["round"], record["seed"], host=record["host"])
    run.pair = f"{result['id']}-{record['round']}"
    run.at = datetime.fromtimestamp(record["at"], UTC)
    witness_weight = plan["witness_weight"] if record["witness"] else None
    start = record["at"] - result["records"][0]["at"]
    native_processes.fill(run, process, Round(start, witness_weight, moments.get(record["round"], {})))
    return run


def _fill_unmeasured(runs: list[Run]) -> None:
    """A variant without rounds gets an empty value of every metric, so that no choice of metric can hide it."""
    empty = {
        value.metric: value._replace(value=math.nan, warning=None, factors={}) for run in runs for value in run.values
    }
    for run in runs:
        if not run.values:
            run.values = list(empty.values()) or [Value.of("time", math.nan)]
            run.invalid = run.invalid or says_of_measuring.not_timed(variant=run.variant)
