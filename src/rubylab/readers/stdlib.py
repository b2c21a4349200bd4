"""Text from the standard library's Benchmark. A row is one run; without a label, the file's name is the variant."""

import re
from dataclasses import replace

from rubylab.readers.console import Headings, place_runs
from rubylab.readers.document import Document
from rubylab.readers.reading import Format, Reading, Run, Value

FORMAT = Format("Benchmark", "Benchmark")

_TIME = r"-?\d+[.,]\d+"
_ROW = re.compile(rf"(?P<user>{_TIME}) +{_TIME} +(?P<total>{_TIME}) +\( *(?P<real>{_TIME})\)$")
_CUT_ROW = re.compile(r"\d[.,]\d{6} +-?\d[\d., (-]*$|^ +\d+[.,]\d*$")


def read(document: Document) -> Reading | None:
    if not any(line.endswith(")") and _ROW.search(line) for _, line in document.lines):
        return None
    headings = Headings()
    found = []
    rehearsal_from = None
    for number, line in document.lines:
        if line.lstrip().startswith("Rehearsal -"):
            rehearsal_from = number
        elif rehearsal_from:
            rehearsal_from = None if re.match(r"\s*-+ total:", line) else rehearsal_from
        elif row := _ROW.search(line):
            label = line[: row.start()].strip()
            if not label.startswith(">"):  # >total: and >avg: are derived from the other rows
                found.append((replace(headings), _run(document, number, label, row)))
        elif _CUT_ROW.search(line):
            raise document.error(number, "this row is truncated; it should end with the real time in brackets")
        else:
            headings.notice(line)
    if rehearsal_from or not found:
        raise document.error(rehearsal_from, "there is a rehearsal but no measurement; the text is truncated")
    return Reading(FORMAT, place_runs(found))


def _run(document: Document, number: int, label: str, row: re.Match[str]) -> Run:
    real, total = (float(row[name].replace(",", ".")) for name in ("real", "total"))
    document.positive(real, "the real time", number)
    values = [Value.of("time", real), Value.of("cpu_time", total)]
    return Run(None, label.removesuffix(":") or document.stem, values, labelled=bool(label))
