"""benchmark-driver's record, compare text and Markdown. A repeat is one run.

Executables are the variants and jobs the benchmarks. With one executable, the jobs are the variants.
"""

import re
from typing import Any, NamedTuple

import yaml

from rubylab import metrics, units
from rubylab.notes import reading as says
from rubylab.readers import ruby_description
from rubylab.readers.console import NUMBER, Printed
from rubylab.readers.document import Document
from rubylab.readers.reading import Fact, Format, Reading, Run, Value

MAX_DEPTH = 64
FORMATS = {kind: Format(f"benchmark-driver {kind}", "benchmark-driver") for kind in ("record", "text", "Markdown")}

_CELL = rf"(?:{NUMBER}|ERROR|N/A)"
_ROW = re.compile(rf"(?P<cells>(?: +{_CELL})+) (?P<unit>[^\s\d]\S*)(?: +\W +\S+ times.*)?$")
_UNIT_HEADING = re.compile(r"#+ .*\((i/s|bytes|s|ms|\w+/\w+)\)")
_RANKED = re.compile(rf"\s*(?P<name>.*): +(?P<value>{NUMBER}) \S+( +- .*)?")
# With -v, the tool first prints each executable's `ruby -v`.
_VERSION_LINE = re.compile(rf"(?P<executable>.+?): (?P<description>{ruby_description.PATTERN})")


class _Cell(NamedTuple):
    job: str
    executable: str
    value: float  # 0 marks an error, as in the tool itself
    unit: str
    line: int


def read(document: Document) -> Reading | None:
    text = document.text
    if "job_warmup_context_result" in text:
        kind, cells = "record", _record(document)
    elif "Calculating ---" in text and "i/100ms" not in text and "%)" not in text:
        kind, cells = "text", _compare_text(document)
    elif "|" in text and any(_UNIT_HEADING.fullmatch(line) for _, line in document.lines):
        kind, cells = "Markdown", _markdown(document)
    else:
        return None
    if not cells:
        return None
    alone = len({cell.executable for cell in cells}) == 1
    versions = (_VERSION_LINE.fullmatch(line) for _, line in document.lines if "ruby " in line)
    descriptions = {version["executable"]: version["description"] for version in versions if version}
    runs = []
    for cell in cells:
        run = _run(document, cell)
        ruby_description.apply(descriptions.get(cell.executable), run)
        if alone:
            run.benchmark, run.variant = None, cell.job
        runs.append(run)
    executables = list(dict.fromkeys(cell.executable for cell in cells))
    environments = {run.variant: {Fact("ruby"): executables[0]} for run in runs if alone and executables[0]}
    return Reading(FORMATS[kind], runs, {"executables": executables}, environments)


def _run(document: Document, cell: _Cell) -> Run:
    if cell.value < 0:
        document.positive(cell.value, f"the value of {cell.job!r}", cell.line)
    value, unit = units.standard(cell.value or float("nan"), cell.unit)
    metric = metrics.NAME_BY_UNIT.get(unit, unit)
    run = Run(cell.job, cell.executable, [Value(metric, unit, value, metrics.better(metric, unit))])
    if not cell.value:
        run.invalid = says.job_failed(file=document.name, line=cell.line, job=cell.job, executable=cell.executable)
    return run


def _record(document: Document) -> list[_Cell]:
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
            cells += [_Cell(*names, float(number.value), unit, number.start_mark.line + 1) for number in numbers]
    return cells


def _optional(node: Any, name: str) -> Any:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return next((value for key, value in pairs if key.value == name), None)


def _compare_text(document: Document) -> list[_Cell]:
    rows: list[tuple[_Cell, Printed]] = []
    section, header, job = "", "", ""
    finer: dict[tuple[str, str], Printed] = {}
    for number, line in document.lines:
        if start := re.match(r"\s*(Warming up|Calculating|Comparison)\b", line):
            section, header = start[1], ""
        elif section == "Calculating" and (row := _ROW.search(f" {line}")):
            rows += _text_row(document, number, f" {line}", row, header)
        elif section == "Calculating" and line.strip() and not line.startswith("```"):
            if " times in " in line or (header and re.search(rf" {NUMBER}$", line)):
                raise document.error(number, "this row is truncated or damaged")
            header = header or line
        elif section == "Comparison" and (ranked := _RANKED.fullmatch(line)):
            finer[job or ranked["name"], ranked["name"] if job else ""] = Printed.parse(ranked["value"])
        elif section == "Comparison" and line.strip():
            job = line.strip()
    return [
        cell._replace(value=printed.sharpened(finer.get((cell.job, cell.executable), printed)).value)
        for cell, printed in rows
    ]


def _text_row(
    document: Document, number: int, line: str, row: re.Match[str], header: str
) -> list[tuple[_Cell, Printed]]:
    executables = re.split(r" {2,}", header.strip())
    words = [*line[: row.start()].split(), *row["cells"].split()]
    if len(executables) == 1 and header:
        executables = header.split()
    # A job's name may itself end in a number, so the header says how many cells there are.
    if len(row["cells"].split()) < len(executables) or len(words) <= len(executables):
        raise document.error(number, f"expected a name and {len(executables)} values in this row")
    job = " ".join(words[: -len(executables)])
    printed = [_parse_cell(word) for word in words[-len(executables) :]]
    return [(_Cell(job, name, 0, row["unit"], number), value) for name, value in zip(executables, printed, strict=True)]


def _parse_cell(text: str) -> Printed:
    return Printed.parse(text) if re.fullmatch(NUMBER, text) else Printed(0, 0)


def _markdown(document: Document) -> list[_Cell]:
    cells = []
    unit, executables = "", list[str]()
    for number, line in document.lines:
        if heading := _UNIT_HEADING.fullmatch(line):
            unit, executables = heading[1], []
        elif unit and line.lstrip().startswith("|") and not re.match(r"\s*\|:?-", line):
            job, *values = (part.strip() for part in line.strip().removeprefix("|").removesuffix("|").split("|"))
            if not executables:
                executables = values
            elif job:  # --output-compare adds rows of ratios without a name
                if (
                    len(values) != len(executables)
                    or not line.endswith("|")
                    or not all(re.fullmatch(_CELL, v) for v in values)
                ):
                    raise document.error(number, f"expected {len(executables)} numbers in this row; is it truncated?")
                pairs = zip(executables, values, strict=True)
                cells += [_Cell(job, name, _parse_cell(text).value, unit, number) for name, text in pairs]
    return cells
