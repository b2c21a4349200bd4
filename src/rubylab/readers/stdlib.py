"""Text from the standard library's Benchmark. A row is one run; without a label, the file's name is the variant."""

import re

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import captions
from rubylab.readers.console import Line
from rubylab.readers.document import Document
from rubylab.readers.page import Report
from rubylab.readers.reading import Format, Run, Value

EXAMPLE = "generate  0.120000  0.010000  0.130000 (  0.131234)"
FORMAT = Format("Benchmark", "Benchmark", "rows")

_TIME = r"-?\d{1,12}[.,]\d{1,12}"
_ROW = re.compile(rf"(?P<user>{_TIME}) +{_TIME} +(?P<total>{_TIME}) +\( *(?P<real>{_TIME})\)$")
_CUT_ROW = re.compile(r"\d[.,]\d{6} +-?\d[\d., (-]{0,200}$|^ +\d+[.,]\d*$|\( *\d+\.\d{6}\)")
_HEADER = re.compile(r"\s*user +system +total +real")


def reports(document: Document, lines: list[Line], warnings: list[Note]) -> list[Report]:
    if not any(line.endswith(")") and _ROW.search(line) for _, line in lines):
        return []
    last_line = next(number for number, line in reversed(lines) if line.strip())
    found: list[Report] = []
    rehearsal_from, goes_on = None, False
    for number, line in lines:
        row = _ROW.search(line) if line.endswith(")") else None
        if line.lstrip().startswith("Rehearsal -"):
            rehearsal_from = number
        elif rehearsal_from:
            if re.match(r"\s*-+ total:", line):
                found.append(Report(FORMAT.tool, rehearsal_from, number, []))
                rehearsal_from, goes_on = None, True
        elif row or _CUT_ROW.search(line):
            if not goes_on:
                found.append(Report(FORMAT.tool, number, number, []))
            found[-1].last, goes_on = number, True
            if row:
                found[-1].runs += _runs(document, number, line[: row.start()].strip(), row)
            elif number == last_line:
                raise document.error(number, f"this row is truncated. {says.readable(EXAMPLE)}")
            else:
                warnings.append(says.line_skipped(file=document.name, line=number, example=EXAMPLE))
        elif (
            captions.is_caption(line) or captions.is_banner(line) or (_HEADER.match(line) and found and found[-1].runs)
        ):
            goes_on = False
    if rehearsal_from or not any(report.runs for report in found):
        raise document.error(rehearsal_from, "there is a rehearsal but no measurement; the text is truncated")
    return found


def _runs(document: Document, number: int, label: str, row: re.Match[str]) -> list[Run]:
    # >total: and >avg: are derived from the other rows.
    if label.startswith(">"):
        return []
    real, total = (float(row[name].replace(",", ".")) for name in ("real", "total"))
    document.positive(real, "the real time", number)
    values = [Value.of("time", real), Value.of("cpu_time", total)]
    return [Run(None, label.removesuffix(":") or document.stem, values, labelled=bool(label))]
