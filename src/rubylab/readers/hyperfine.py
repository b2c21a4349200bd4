"""hyperfine's --export-json. Each entry of `times` is a process, and so a run."""

from typing import Any

from rubylab.readers.document import Document, is_positive
from rubylab.readers.reading import Reading, Run, Value

IN_SEQUENCE = (
    "hyperfine runs one command after the other, so drift of the machine looks like a difference; "
    "`s.command` in a study interleaves them."
)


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
    return Reading("hyperfine", runs, {"results": summaries}, warnings=[IN_SEQUENCE] if len(results) > 1 else [])


def _runs(document: Document, result: dict[str, Any]) -> list[Run]:
    command, times = result["command"], result.get("times")
    if not times:
        raise document.error(document.line_of(command), f"{command!r} has no `times`")
    invalid = _fault(document, result)
    parameters = {f"parameter_{name}": value for name, value in (result.get("parameters") or {}).items()}
    memory = result.get("memory_usage_byte") or []
    runs = []
    for index, seconds in enumerate(times):
        values = [Value("time", "s", float(seconds if seconds is not None else "nan"))]
        if len(memory) == len(times) and memory[index]:
            values.append(Value("peak_memory", "B", memory[index]))
        runs.append(Run(None, command, values, columns=parameters, invalid=invalid))
    return runs


def _fault(document: Document, result: dict[str, Any]) -> str | None:
    command = result["command"]
    for number, code in enumerate(result.get("exit_codes") or [], 1):
        if code != 0:
            ending = "was killed by a signal" if code is None else f"failed with exit code {code}"
            return f"{document.place(document.line_of(command, 'exit_codes'))}: run {number} of {command!r} {ending}"
    for number, seconds in enumerate(result["times"], 1):
        if not is_positive(seconds):
            return (
                f"{document.place(document.line_of(command, 'times'))}: run {number} of {command!r} has the time "
                f"{'null' if seconds is None else seconds}. hyperfine subtracts the shell's start-up and stops at "
                "zero; run it with -N"
            )
    return None
