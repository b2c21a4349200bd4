"""Our own table of verdicts, as `--format comment` and `--format markdown` print it.

It has no runs, only each side's value and the interval between them. That interval travels in a note, from which
`stats.stated` takes it again.
"""

import html
import itertools
import math
import re
from collections.abc import Iterator

from rubylab import metrics, units, wording
from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import console
from rubylab.readers.console import Line
from rubylab.readers.document import Document
from rubylab.readers.options import Options
from rubylab.readers.reading import Format, Reading, Run, Value
from rubylab.schema import SIDES
from rubylab.thresholds import VERDICTS

FORMAT = Format("rubylab table", "rubylab", "printed values", names_variants=True, states_baseline=True)

# JSON has no infinity.
_HUGE = 1e30
_ENDING = ["change", "n", "verdict"]
_CAUTIONS = ("Take care: ", "None of the changed code")
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")
_CODE_SPAN = re.compile(r"(`+) ?(.*?) ?\1")
_NUMBER = r"\d[\d,]*(?:\.\d+)?(?:e[+-]\d+)?"
_QUANTITY = re.compile(rf"({_NUMBER})(?: (.+))?")
_CHANGE = re.compile(
    rf"(?P<factor>{_NUMBER})x(?: (?P<word>\w+))? "
    rf"\((?:95% CI (?P<low>{_NUMBER})-(?P<high>{_NUMBER}|unbounded)|(?P<exact>exact)|no interval)\)"
)
_METRIC = re.compile(r"^Metric: (.+?)\. (?:Baseline|n counts|Equivalent)")
_COUNTED = re.compile(r"n counts (\w+)\.")
_MARGIN = re.compile(rf"Equivalent means within ({_NUMBER})%\.")


def read(document: Document, options: Options) -> Reading | None:
    # In a folder it is a report of the results beside it.
    if not options.is_named or "Equivalent means within" not in document.text:
        return None
    lines = [(number, text.strip()) for number, text in console.lines_of(document, whole=True)]
    runs: dict[tuple[str | None, str], Run] = {}
    caption = ""
    tables = list(_tables(lines))
    for (table, after), (following, _) in itertools.pairwise([*tables, ([], "")]):
        # A comment may show some rows with their caption, and then all of them without it.
        caption = _text(after) if "Equivalent means within" in after else caption
        if _rows(table) <= _rows(following):
            continue
        for run in _runs(document, table, caption):
            _add(document, runs, run)
    return Reading(FORMAT, list(runs.values()), warnings=_doubts(document, lines)) if runs else None


def _doubts(document: Document, lines: list[Line]) -> list[Note]:
    """What stood beside the table still holds. A warning may be of a benchmark that is missing, which a gate heeds."""
    texts = [_text(text.removeprefix("- ")) for _, text in lines]
    warnings = [text.removeprefix("Warning: ") for text in texts if text.startswith("Warning: ")]
    # A caution may be why a row has no verdict, whatever its interval says.
    of_caution = says.stated_warning if any("| inconclusive" in text for text in texts) else says.stated_caution
    cautions = [of_caution(file=document.name, text=text) for text in texts if text.startswith(_CAUTIONS)]
    return cautions + [says.stated_warning(file=document.name, text=text) for text in warnings]


def _tables(lines: list[Line]) -> Iterator[tuple[list[Line], str]]:
    """Each of ours, with the line that follows it."""
    blocks = [list(block) for _, block in itertools.groupby(lines, lambda line: line[1].startswith("|"))]
    for block, following in itertools.pairwise([*blocks, []]):
        header = _cells(block[0][1])
        if block[0][1].startswith("|") and header[:1] == ["benchmark"] and header[-3:] == _ENDING:
            yield block, next((text for _, text in following if text), "")


def _rows(table: list[Line]) -> set[tuple[str, ...]]:
    return {tuple(_cells(line)) for _, line in table[2:]}


def _cells(line: str) -> list[str]:
    return [_text(cell.strip()) for cell in _BETWEEN_CELLS.split(line)[1:-1]]


def _text(markdown: str) -> str:
    if code := _CODE_SPAN.fullmatch(markdown):
        return code[2].replace("\\|", "|")
    return html.unescape(re.sub(r"\\(\W|_)|</?span>", r"\1", markdown.replace("<br>", "\n")))


def _runs(document: Document, table: list[Line], caption: str) -> Iterator[Run]:
    header = _cells(table[0][1])
    metric = _METRIC.search(caption)
    if not caption or not (metric or "metric" in header):
        raise document.error(table[-1][0], "the line under this table, which names its metric and margin, is missing")
    for number, line in table[2:]:
        cells = _cells(line)
        if len(cells) != len(header) or cells[-1].partition(" ")[0] not in VERDICTS:
            raise document.error(number, "this row is truncated or damaged")
        *labels, before, after, change, count, verdict = cells
        # A geometric mean is worked out again.
        if count == "-":
            continue
        named = {"metric": metric[1] if metric else "", "baseline": header[-5], "candidate": header[-4]}
        named |= dict(zip(header, labels, strict=False))
        values = [_value(document, number, named["metric"], text) for text in (before, after)]
        sides = [Run(named["benchmark"], named[side], [value]) for side, value in zip(SIDES, values, strict=True)]
        if verdict.startswith("invalid"):
            sides[1].invalid = says.stated_invalid(file=document.name, line=number)
        _state(sides, change, verdict.partition(" ")[0], int(count), caption)
        yield from sides


def _value(document: Document, line: int, metric: str, text: str) -> Value:
    known = metrics.METRICS.get(metric)
    if text == "-":
        return Value(metric, known.unit if known else "", math.nan)
    if not (found := _QUANTITY.fullmatch(text)):
        raise document.error(line, f"{text!r} is no value with a unit")
    value, unit = units.standard(float(found[1].replace(",", "")), found[2] or "")
    unit = "objects" if unit == "object" else unit
    return Value(metric, unit, value, metrics.direction(metric, unit))


def _state(sides: list[Run], change: str, verdict: str, count: int, caption: str) -> None:
    """Gives the candidate the note that holds the row's interval."""
    baseline, candidate = (side.values[0] for side in sides)
    ratio, low, high = _ratios(change, baseline.value, candidate.value, candidate.unit)
    if verdict in ("improved", "regressed"):
        is_less = ratio < 1 if ratio is not None else candidate.value < baseline.value
        sides[1].values = [candidate._replace(better="lower" if is_less == (verdict == "improved") else "higher")]
    counted, margin = _COUNTED.search(caption), _MARGIN.search(caption)
    note = says.as_stated(
        baseline=sides[0].variant,
        metric=candidate.metric,
        ratios=[ratio, low, high],
        verdict=verdict,
        n=count,
        of=counted[1] if counted else "runs",
        margin=float(margin[1]) / 100 if margin else None,
    )
    sides[1].warnings.append(note)


def _ratios(change: str, before: float, after: float, unit: str) -> tuple[float | None, float | None, float | None]:
    """The candidate over the baseline, and the ends of its interval. None where the row has no such figure."""
    if change == "the same":
        return 1, 1, 1
    if not (found := _CHANGE.fullmatch(change)):
        return (after / before if before else None), None, None
    factor = float(found["factor"])
    low = high = factor if found["exact"] else None
    if found["low"]:
        low, high = max(float(found["low"]), 1 / _HUGE), _HUGE if found["high"] == "unbounded" else float(found["high"])
    if found["word"] != wording.directions(unit, "higher")[0]:
        return factor, low, high
    return 1 / factor, high and 1 / high, low and 1 / low


def _add(document: Document, runs: dict[tuple[str | None, str], Run], new: Run) -> None:
    """A variant stands in several rows: once for each metric, and as the baseline of each candidate."""
    run = runs.setdefault((new.benchmark, new.variant), new)
    if run is new:
        return
    stated = [(note["fields"]["baseline"], note["fields"]["metric"]) for note in run.warnings + new.warnings]
    if len(set(stated)) < len(stated):
        raise document.error(
            None, f"has {new.variant!r} twice for {new.benchmark!r}; save each table in a file of its own"
        )
    run.invalid = run.invalid or new.invalid
    run.warnings += new.warnings
    run.values += [value for value in new.values if value.metric not in {each.metric for each in run.values}]
