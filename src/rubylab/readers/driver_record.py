"""benchmark-driver's record, which is YAML with Ruby's tags."""

from typing import Any

import yaml

from rubylab.notes import reading as says
from rubylab.readers import driver_cells
from rubylab.readers.document import Document
from rubylab.readers.driver_cells import Cell
from rubylab.readers.reading import Fact, Reading

MAX_DEPTH = 64
# Aliases let a small file stand for more repeats than any run could have.
MAX_REPEATS = 1_000_000
FORMAT = driver_cells.format_of("record")
_DIRECTIONS = {"true": "higher", "false": "lower"}


def read(document: Document) -> Reading | None:
    cells = _record(document) if "job_warmup_context_result" in document.text else []
    if not cells:
        return None
    runs = driver_cells.runs(document, cells, {})
    if len({(run.benchmark, run.variant) for run in runs}) < len(runs):
        for run in runs:
            run.warnings = [*run.warnings, says.commands_in_sequence(tool="benchmark-driver")]
    executables = list(dict.fromkeys(cell.executable for cell in cells))
    environments = {run.variant: {Fact("ruby"): executables[0]} for run in runs if len(executables) == 1}
    return Reading(FORMAT, runs, {"executables": executables}, environments)


def _record(document: Document) -> list[Cell]:
    """Walks the node tree. No Ruby tag is acted on, and no alias is expanded."""
    try:
        depth = 0
        for event in yaml.parse(document.text, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise document.error(
                    event.start_mark.line + 1, f"is nested deeper than the limit of {MAX_DEPTH} levels"
                )
        root = yaml.compose(document.text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", -1) + 1
        raise document.error(line, "the YAML is truncated or damaged here") from None

    def field(node: Any, name: str) -> Any:
        found = _optional(node, name)
        if found is None or found.value == "":
            raise document.error(node.start_mark.line + 1, f"`{name}` is missing here; the record may be truncated")
        return found

    cells = []
    for job, phases in field(root, "job_warmup_context_result").value:
        for context, result in field(phases, "false").value:
            metric, best = field(result, "values").value[0]
            repeats = _optional(result, "all_values")
            numbers = repeats.value[0][1].value if repeats is not None and repeats.value else [best]
            names = field(job, "name").value, field(context, "name").value
            unit = field(metric, "unit").value
            larger_better = _optional(metric, "larger_better")
            better = _DIRECTIONS.get(larger_better.value, "") if larger_better is not None else ""
            cells += [Cell(*names, float(each.value), unit, each.start_mark.line + 1, better) for each in numbers]
            if len(cells) > MAX_REPEATS:
                raise document.error(None, f"holds more than the limit of {MAX_REPEATS:,} repeats")
    return cells


def _optional(node: Any, name: str) -> Any:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return next((value for key, value in pairs if key.value == name), None)
