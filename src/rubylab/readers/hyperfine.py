"""hyperfine's --export-json. Each entry of `times` is a process, and so a run."""

from typing import Any

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers.document import Document, is_positive
from rubylab.readers.reading import Format, Reading, Run, Value

FORMAT = Format("hyperfine", "hyperfine")


def read(document: Document) -> Reading | None:
    results = document.json.get("results") if isinstance(document.json, dict) else None
    if not (isinstance(results, list) and results and all(isinstance(r, dict) and "command" in r for r in results)):
        return None
    commands = [result["command"] for result in results]
    for command in commands:
        if not command:
            raise document.error(document.line_of("command"), "a command has no name")
        if commands.count(command) > 1:
            raise document.error(document.line_of(command), f"{command!r} appears twice; name each with hyperfine -n")
    runs = [run for result in results for run in _runs(document, result)]
    summaries = [{key: value for key, value in r.items() if not isinstance(value, list)} for r in results]
    warnings = [says.commands_in_sequence()] if len(results) > 1 else []
    return Reading(FORMAT, runs, {"results": summaries}, warnings=warnings)


def _runs(document: Document, result: dict[str, Any]) -> list[Run]:
    command, times = result["command"], result.get("times")
    if not times:
        raise document.error(document.line_of(command), f"{command!r} has no `times`")
    invalid = _fault(document, result)
    parameters = {f"parameter_{name}": value for name, value in (result.get("parameters") or {}).items()}
    memory = result.get("memory_usage_byte") or []
    runs = []
    for index, seconds in enumerate(times):
        values = [Value.of("time", float(seconds if seconds is not None else "nan"))]
        if len(memory) == len(times) and memory[index]:
            values.append(Value.of("peak_memory", memory[index]))
        runs.append(Run(None, command, values, parameters=parameters, invalid=invalid))
    return runs


def _fault(document: Document, result: dict[str, Any]) -> Note | None:
    file, command = document.name, result["command"]
    for run, status in enumerate(result.get("exit_codes") or [], 1):
        if status != 0:
            line = document.line_of(command, "exit_codes")
            return says.run_failed(file=file, line=line, command=command, run=run, exit_status=status)
    for run, seconds in enumerate(result["times"], 1):
        if not is_positive(seconds):
            line = document.line_of(command, "times")
            return says.time_not_positive(file=file, line=line, command=command, run=run, seconds=seconds)
    return None
