"""hyperfine's --export-json. Each entry of `times` is a process, and so a run."""

from collections import Counter
from typing import Any

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers.document import Document, is_positive
from rubylab.readers.reading import Format, Reading, Run, Value

FORMAT = Format("hyperfine", "hyperfine", "processes")


def read(document: Document) -> Reading | None:
    results = document.json.get("results") if isinstance(document.json, dict) else None
    if not (isinstance(results, list) and results and all(isinstance(r, dict) and "command" in r for r in results)):
        return None
    labels = _labels(document, results)
    doubt = says.memory_of_all_children(file=document.name) if _memory_only_grows(results) else None
    runs = [run for label, result in zip(labels, results, strict=True) for run in _runs(document, label, result, doubt)]
    summaries = [{key: value for key, value in r.items() if not isinstance(value, list)} for r in results]
    return Reading(FORMAT, runs, {"results": summaries})


def _labels(document: Document, results: list[dict[str, Any]]) -> list[str]:
    """In a scan of parameters, one command may stand for several."""
    commands = Counter(result["command"] for result in results)
    if not all(isinstance(command, str) and command for command in commands):
        raise document.error(document.line_of("command"), "a command has no name")
    labels = []
    for result in results:
        settings = ", ".join(f"{name}={value}" for name, value in (result.get("parameters") or {}).items())
        command = result["command"]
        labels.append(f"{command} ({settings})" if settings and commands[command] > 1 else command)
    for label, count in Counter(labels).items():
        if count > 1:
            raise document.error(document.line_of(label), f"{label!r} appears twice; name each with hyperfine -n")
    return labels


def _memory_only_grows(results: list[dict[str, Any]]) -> bool:
    """Where each process has its own figure, some figure is smaller than the one before it."""
    sizes = [size for result in results for size in result.get("memory_usage_byte") or [] if size]
    return len(results) > 1 and sizes == sorted(sizes)


def _runs(document: Document, label: str, result: dict[str, Any], doubt: Note | None) -> list[Run]:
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
            values.append(Value.of("peak_memory", memory[index])._replace(warning=doubt))
        warnings = [says.commands_in_sequence(tool="hyperfine")]
        runs.append(Run(None, label, values, parameters=parameters, warnings=warnings, invalid=invalid))
    return runs


def _fault(document: Document, result: dict[str, Any]) -> Note | None:
    file, command = document.name, result["command"]
    for run, status in enumerate(result.get("exit_codes") or [], 1):
        if status not in (0, "0"):
            line = document.line_of(command, "exit_codes")
            return says.run_failed(file=file, line=line, command=command, run=run, exit_status=status)
    for run, seconds in enumerate(result["times"], 1):
        if seconds is None or not is_positive(float(seconds)):
            line = document.line_of(command, "times")
            return says.time_not_positive(file=file, line=line, command=command, run=run, seconds=seconds)
    return None
