"""benchmark-ips console text, from version 2.0 on, also as pasted. A label in one report is one run."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import ruby_description
from rubylab.readers.console import NUMBER, Headings, Printed, place_runs
from rubylab.readers.document import Document
from rubylab.readers.reading import PRINTED_PRECISION, Fact, Format, Reading, Run, Value

# Labels hold spaces, colons and digits, so each pattern is anchored by what follows the label.
_MEASUREMENT = re.compile(
    rf"(?:^|\s)(?P<rate>{NUMBER}|NaN|Inf\w*) *\([^\d()]{{1,4}}[\w.,]+ ?%\) +i/s(?: +\([^()]*\))?"
    rf"(?: +- +(?P<calls>{NUMBER})(?: +in +(?P<seconds>[\d.]+)s)?)?(?P<rest>.*)"
)
_COMPARISON = re.compile(rf"(?P<label>.*): +(?P<rate>{NUMBER}) i/s(?: +- .*| +\(.*)?")
_WARMUP = re.compile(rf"(?:^|\s){NUMBER} +i/100ms$")
_START = re.compile(r"\s*(Warming up|Calculating) -{3,}")
_BANNER = re.compile(rf"\s*{ruby_description.PATTERN}")


@dataclass
class _Report:
    headings: Headings
    rates: dict[str, Printed] = field(default_factory=dict)
    warmed: dict[str, int] = field(default_factory=dict)  # label -> line
    reprinted: dict[str, float] = field(default_factory=dict)  # label -> the share that rounding may have moved
    ruby: str | None = None  # the last banner above it or in it
    rubies: dict[str, str | None] = field(default_factory=dict)  # label -> the banner above its measurement


@dataclass
class _Reprint(Run):
    """An item that stands only in a comparison: `save!` brought it from an earlier run, perhaps of another Ruby."""

    rounding: float = 0.0


def _drop_reprints(readings: list[Reading]) -> None:
    """A reprint is a run only where the log that measured it is not among the inputs."""
    known = defaultdict[str, list[float]](list)
    for reading in readings:
        for run in reading.runs:
            if not isinstance(run, _Reprint):
                known[run.variant].append(run.values[0].value)

    def is_new(run: Run) -> bool:
        if not isinstance(run, _Reprint):
            return True
        value, tolerance = run.values[0].value, run.rounding + PRINTED_PRECISION
        seen = any(math.isclose(value, other, rel_tol=tolerance) for other in known[run.variant])
        known[run.variant].append(value)
        return not seen

    for reading in readings:
        reading.runs = [run for run in reading.runs if is_new(run)]


FORMAT = Format("benchmark-ips text", "benchmark-ips", reconcile=_drop_reprints)


def read(document: Document) -> Reading | None:
    lines = document.lines
    measured = any("i/100ms" in line or ("i/s" in line and _MEASUREMENT.search(line)) for _, line in lines)
    if not measured and not any("i/s" in line and _COMPARISON.fullmatch(line) for _, line in lines):
        return None
    warnings: list[Note] = []
    reports = _reports(document, warnings)
    found = [(report.headings, _run(report, label)) for report in reports for label in report.rates]
    lost = [(line, label) for report in reports for label, line in report.warmed.items() if label not in report.rates]
    if lost:
        raise document.error(lost[0][0], f"{lost[0][1]!r} warms up here but has no result; the text is truncated")
    runs = place_runs(found)
    repeats = Counter((run.benchmark, run.variant) for run in runs if not isinstance(run, _Reprint))
    if max(repeats.values(), default=0) > 1 and not any(report.headings.side for report in reports):
        warnings.append(says.labels_repeat(file=document.name))
    rubies = list(dict.fromkeys(line.strip() for _, line in lines if _BANNER.fullmatch(line)))
    environments = {run.variant: {Fact("ruby"): "; ".join(rubies)} for run in runs} if rubies else {}
    return Reading(FORMAT, runs, {"ruby": rubies}, environments, warnings)


def _run(report: _Report, label: str) -> Run:
    values = [Value.of("time", 1 / report.rates[label].value)]
    if label in report.reprinted:
        return _Reprint(None, label, values, rounding=report.reprinted[label])
    run = Run(None, label, values)
    ruby_description.apply(report.rubies[label], run)
    return run


def _reports(document: Document, warnings: list[Note]) -> list[_Report]:
    headings = Headings()
    reports = [_Report(Headings())]
    above = ""  # a long label stands on a line of its own
    banner = None  # not yet claimed by a report

    def begin() -> None:
        if reports[-1].rates or (reports[-1].warmed and reports[-1].headings != headings):
            reports.append(_Report(replace(headings)))
        reports[-1].headings = replace(headings)

    for number, line in document.lines:
        if match := _WARMUP.search(line):
            begin()
            reports[-1].warmed[line[: match.start()].strip() or above] = number
        elif "i/s" in line and (match := _MEASUREMENT.search(line)):
            label = line[: match.start()].strip() or above
            if label in reports[-1].rates or reports[-1].headings != headings:
                begin()
            reports[-1].rates[label] = _measured_rate(document, number, label, match)
            if banner:
                # The gem prints its banner above every report, so a later report without one may be of any Ruby.
                reports[-1].ruby, banner = banner, None
            reports[-1].rubies[label] = reports[-1].ruby
        elif "i/s" in line and (match := _COMPARISON.fullmatch(line)):
            if reports[-1].headings != headings:
                begin()
            _take_comparison(document, number, match, reports[-1], warnings)
        elif _BANNER.fullmatch(line):
            banner = line.strip()
        elif _START.match(line):
            begin()
        elif re.search(r"\d[kMB]? *\(\N{PLUS-MINUS SIGN}", line):
            raise document.error(number, "this measurement is truncated")
        elif not _is_long_label(document, number):
            headings.notice(line)
        above = line.strip() or above
    return reports


def _is_long_label(document: Document, number: int) -> bool:
    """A label may look like a heading. It is a label if the next line is a measurement without one."""
    following = document.lines[number][1] if number < len(document.lines) else ""
    match = _WARMUP.search(following) or _MEASUREMENT.search(following)
    return bool(match and not following[: match.start()].strip())


def _measured_rate(document: Document, number: int, label: str, match: re.Match[str]) -> Printed:
    if not re.fullmatch(NUMBER, match["rate"]):
        raise document.error(number, f"the rate of {label!r} is {match['rate']}; it must be a number above zero")
    rate = Printed.parse(match["rate"])
    document.positive(rate.value, f"the rate of {label!r}", number)
    if match["seconds"] and float(match["seconds"]) and rate.value < 10:
        # Slow code is printed with few digits, and its count of calls is exact.
        rate = rate.sharpened(Printed(Printed.parse(match["calls"]).value / float(match["seconds"]), 1e-6))
    return rate


def _take_comparison(
    document: Document, number: int, match: re.Match[str], report: _Report, warnings: list[Note]
) -> None:
    """These lines have more digits, and may name an item that came from a saved file."""
    label, rate = match["label"].strip(), Printed.parse(match["rate"])
    if label not in report.rates:
        document.positive(rate.value, f"the rate of {label!r}", number)
        report.rates[label], report.reprinted[label] = rate, 2 * rate.slack / rate.value
    elif report.rates[label].agrees_with(rate):
        report.rates[label] = report.rates[label].sharpened(rate)
    else:
        warnings.append(says.rate_disagrees(file=document.name, line=number, label=label))
