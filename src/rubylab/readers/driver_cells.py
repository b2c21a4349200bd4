"""What benchmark-driver's formats share. A repeat is one run.

Executables are the variants and jobs the benchmarks. With one executable, the jobs are the variants.
"""

from collections.abc import Mapping
from typing import NamedTuple

from rubylab import metrics, units
from rubylab.notes import reading as says
from rubylab.readers import ruby_description
from rubylab.readers.document import Document
from rubylab.readers.reading import Format, Run, Value

TOOL = "benchmark-driver"


class Cell(NamedTuple):
    job: str
    executable: str
    value: float  # 0 marks an error, as in the tool itself
    unit: str
    line: int
    # Where the file says so.
    better: str = ""


def format_of(kind: str) -> Format:
    return Format(f"{TOOL} {kind}", TOOL, "repeats")


def runs(document: Document, cells: list[Cell], descriptions: Mapping[str, str]) -> list[Run]:
    """`descriptions` has the `ruby -v` of those executables for which it is known."""
    alone = len({cell.executable for cell in cells}) == 1
    found = []
    for cell in cells:
        run = Run(None, cell.job, []) if alone else Run(cell.job, cell.executable, [])
        run.values.append(_value(document, cell))
        if not cell.value:
            run.invalid = says.job_failed(file=document.name, line=cell.line, job=cell.job, executable=cell.executable)
        ruby_description.apply(descriptions.get(cell.executable), run)
        found.append(run)
    return found


def _value(document: Document, cell: Cell) -> Value:
    if cell.value:
        document.positive(cell.value, f"the value of {cell.job!r}", cell.line)
    value, unit = units.standard(cell.value or float("nan"), cell.unit)
    metric = metrics.NAME_BY_UNIT.get(unit, unit or "value")
    # A rate of calls has become a time, so what the file says of the rate no longer holds.
    stated = "" if cell.unit.lower() in units.CALL_RATES else cell.better
    return Value(metric, unit, value, stated or metrics.direction(metric, unit))
