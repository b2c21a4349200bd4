"""benchmark-driver's compare text and Markdown tables."""

import itertools
import re
from dataclasses import dataclass, field

from rubylab.readers import captions, driver_cells, ruby_description
from rubylab.readers.console import NUMBER, Line, Printed
from rubylab.readers.document import Document
from rubylab.readers.driver_cells import Cell
from rubylab.readers.page import Report

TEXT, MARKDOWN = driver_cells.format_of("text"), driver_cells.format_of("Markdown")

_CELL = re.compile(rf"{NUMBER}|ERROR|N/A")
_PART = re.compile(r"\s*(Warming up -|Calculating -|Comparison\b)")
_CALLS = re.compile(r" \W +\S+ times.*")
_RANKED = re.compile(rf"(?P<name>.*): +(?P<value>{NUMBER}) \S+( +\W .*)?")
_UNIT_HEADING = re.compile(r"(?:#+ .*|Iteration per second |Max resident set size |Execution time )\(([\w/]+)\)")
_RULE = re.compile(r"\|[ :|-]+")
# With -v, the tool first prints each executable's `ruby -v`.
_VERSION_LINE = re.compile(rf"(?P<executable>[^:]+): (?P<description>{ruby_description.PATTERN})")


def _descriptions(lines: list[Line]) -> dict[str, str]:
    versions = (_VERSION_LINE.fullmatch(line.strip()) for _, line in lines if "ruby " in line)
    return {version["executable"]: version["description"] for version in versions if version}


@dataclass
class _Text:
    """What one run of the tool printed."""

    first: int
    last: int
    header: str = ""
    rows: list[tuple[Cell, Printed]] = field(default_factory=list)
    # From its comparison, which has more digits.
    finer: dict[tuple[str, str], Printed] = field(default_factory=dict)

    def cells(self) -> list[Cell]:
        return [
            cell._replace(value=printed.sharpened(self.finer.get((cell.job, cell.executable), printed)).value)
            for cell, printed in self.rows
        ]


def compare_reports(document: Document, lines: list[Line]) -> list[Report]:
    if "Calculating ---" not in document.text or "i/100ms" in document.text or "%) " in document.text:
        return []
    texts: list[_Text] = []
    part, job = "", ""
    for number, line in lines:
        if start := _PART.match(line):
            if not texts or (texts[-1].rows and start[1] != "Comparison"):
                texts.append(_Text(number, number))
            part, job, texts[-1].last = start[1].split()[0], "", number
        elif part == "Calculating" and line.strip() and not line.lstrip().startswith("```"):
            part = part if _take_row(document, number, line, texts[-1]) else ""
        elif part == "Comparison" and (ranked := _RANKED.fullmatch(line)):
            name = ranked["name"].strip()
            texts[-1].finer[job or name, name if job else ""] = Printed.parse(ranked["value"])
            texts[-1].last = number
        elif part == "Comparison" and line.strip():
            job = line.strip()
    descriptions = _descriptions(lines)
    return [
        Report(TEXT.tool, text.first, text.last, driver_cells.runs(document, text.cells(), descriptions))
        for text in texts
        if text.rows
    ]


def _take_row(document: Document, number: int, line: str, text: _Text) -> bool:
    """Returns whether the line still belongs to the table."""
    *words, unit = _CALLS.sub("", line).split() or [""]
    cell_count = len(list(itertools.takewhile(_CELL.fullmatch, reversed(words))))
    if not cell_count or unit[:1].isdigit() or (text.rows and unit != text.rows[-1][0].unit and " times" not in line):
        if " times in " in line or (text.header and number == text.last + 1 and _CELL.fullmatch(unit)):
            raise document.error(number, "this row is truncated or damaged")
        if text.rows:
            return not captions.is_caption(line) or number == text.last + 1
        text.header, text.last = text.header or line, number
        return True
    executables = re.split(r" {2,}", text.header.strip())
    if len(executables) == 1 and text.header:
        executables = text.header.split()
    # A job's name may itself end in a number, so the header says how many cells there are.
    if cell_count < len(executables) or len(words) <= len(executables):
        raise document.error(number, f"expected a name and {len(executables)} values in this row")
    job = " ".join(words[: -len(executables)])
    for name, word in zip(executables, words[-len(executables) :], strict=True):
        text.rows.append((Cell(job, name, 0, unit, number), _parse_cell(word)))
    text.last = number
    return True


def _parse_cell(text: str) -> Printed:
    return Printed(0, 0) if text in ("ERROR", "N/A") else Printed.parse(text)


def table_reports(document: Document, lines: list[Line]) -> list[Report]:
    if "|" not in document.text:
        return []
    descriptions = _descriptions(lines)
    found = []
    heading: tuple[int, str] | None = None
    for is_table, group in itertools.groupby(lines, lambda line: line[1].lstrip().startswith("|")):
        block = [(number, line.strip()) for number, line in group]
        if not is_table:
            units = ((number, _UNIT_HEADING.fullmatch(line)) for number, line in reversed(block))
            heading = next(((number, unit[1]) for number, unit in units if unit and _is_unit(unit[1])), None)
        elif cells := _table(document, block, heading[1] if heading else None):
            first = heading[0] if heading else block[0][0]
            found.append(Report(MARKDOWN.tool, first, block[-1][0], driver_cells.runs(document, cells, descriptions)))
    return found


def _is_unit(text: str) -> bool:
    return text in ("bytes", "s", "ms") or "/" in text


def _table(document: Document, block: list[Line], unit: str | None) -> list[Cell]:
    rows = [(number, line, _split(line)) for number, line in block if not _RULE.fullmatch(line)]
    if len(rows) < 2:
        return []
    (_, _, (corner, *executables)), *body = rows
    better = _direction_shown([cells for _, _, cells in body])
    if unit is None:
        # Git takes the heading for a comment, and leaves it out of a commit message.
        is_ours = "compare-ruby" in executables or (not corner and better)
        if not is_ours:
            return []
        unit = "" if better == "lower" else "i/s"
    cells = []
    # --output-compare adds rows of ratios without a name.
    for number, line, (job, *values) in (row for row in body if row[2][0]):
        if len(values) != len(executables) or not line.endswith("|") or not all(map(_CELL.fullmatch, values)):
            raise document.error(number, f"expected {len(executables)} numbers in this row; is it truncated?")
        pairs = zip(executables, values, strict=True)
        cells += [Cell(job, name, _parse_cell(text).value, unit, number, better) for name, text in pairs]
    return cells


def _split(line: str) -> list[str]:
    return [part.strip() for part in line.removeprefix("|").removesuffix("|").split("|")]


def _direction_shown(rows: list[list[str]]) -> str:
    """A row of ratios has a dash under the worst value of the row above it."""
    for (_, *values), (name, *ratios) in itertools.pairwise(rows):
        is_ratios = not name and "-" in ratios and any(ratio.endswith("x") for ratio in ratios)
        if is_ratios and len(values) == len(ratios) and all(map(_CELL.fullmatch, values)):
            numbers = [_parse_cell(text).value for text in values]
            if min(numbers) != max(numbers):
                return "higher" if numbers[ratios.index("-")] == min(numbers) else "lower"
    return ""
