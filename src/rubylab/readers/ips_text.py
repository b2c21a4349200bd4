"""benchmark-ips console text, from version 2.0 on, also as pasted. A label in one report is one run."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from rubylab.readers.console import NUMBER, Headings, Printed, place_runs
from rubylab.readers.document import Document
from rubylab.readers.reading import Reading, Run, Value

# Labels hold spaces, colons and digits, so each pattern is anchored by what follows the label.
_MEASUREMENT = re.compile(
    rf"(?:^|\s)(?P<rate>{NUMBER}|NaN|Inf\w*) *\([^\d()]{{1,4}}[\w.,]+ ?%\) +i/s(?: +\([^()]*\))?"
    rf"(?: +- +(?P<calls>{NUMBER})(?: +in +(?P<seconds>[\d.]+)s)?)?(?P<rest>.*)"
)
_COMPARISON = re.compile(rf"(?P<label>.*): +(?P<rate>{NUMBER}) i/s(?: +- .*| +\(.*)?")
_WARMUP = re.compile(rf"(?:^|\s){NUMBER} +i/100ms$")
_START = re.compile(r"\s*(Warming up|Calculating) -{3,}")
_BANNER = re.compile(r"\s*(j|truffle)?ruby \d+\.\d+.*\[.*\]")


@dataclass
class _Report:
    headings: Headings
    rates: dict[str, Printed] = field(default_factory=dict)
    warmed: dict[str, int] = field(default_factory=dict)  # label -> line
    reprinted: dict[str, float] = field(default_factory=dict)


def read(document: Document) -> Reading | None:
    lines = document.lines
    measured = any("i/100ms" in line or ("i/s" in line and _MEASUREMENT.search(line)) for _, line in lines)
    if not measured and not any("i/s" in line and _COMPARISON.fullmatch(line) for _, line in lines):
        return None
    warnings: list[str] = []
    reports = _reports(document, warnings)
    found = [
        (
            report.headings,
            Run(None, label, [Value("time", "s", 1 / rate.value)], reprinted_within=report.reprinted.get(label)),
        )
        for report in reports
        for label, rate in report.rates.items()
    ]
    lost = [(line, label) for report in reports for label, line in report.warmed.items() if label not in report.rates]
    if lost:
        raise document.error(lost[0][0], f"{lost[0][1]!r} warms up here but has no result; the text is truncated")
    runs = place_runs(found)
    repeats = Counter((run.benchmark, run.variant) for run in runs if run.reprinted_within is None)
    if max(repeats.values(), default=0) > 1 and not any(report.headings.side for report in reports):
        warnings.append(
            f"{document.name} repeats its labels, and each report was taken as another run of the same code. "
            'If they are different things, put a heading ("== name", or "Before" and "After") above each.'
        )
    rubies = list(dict.fromkeys(line.strip() for _, line in lines if _BANNER.fullmatch(line)))
    environments = {run.variant: {"ruby": "; ".join(rubies)} for run in runs} if rubies else {}
    return Reading("benchmark-ips text", runs, {"ruby": rubies}, environments, warnings)


def _reports(document: Document, warnings: list[str]) -> list[_Report]:
    headings = Headings()
    reports = [_Report(Headings())]
    above = ""  # a long label stands on a line of its own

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
        elif "i/s" in line and (match := _COMPARISON.fullmatch(line)):
            if reports[-1].headings != headings:
                begin()
            _take_comparison(document, number, match, reports[-1], warnings)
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
    document: Document, number: int, match: re.Match[str], report: _Report, warnings: list[str]
) -> None:
    """These lines have more digits, and may name an item that came from a saved file."""
    label, rate = match["label"].strip(), Printed.parse(match["rate"])
    if label not in report.rates:
        document.positive(rate.value, f"the rate of {label!r}", number)
        report.rates[label], report.reprinted[label] = rate, 2 * rate.slack / rate.value
    elif report.rates[label].agrees_with(rate):
        report.rates[label] = report.rates[label].sharpened(rate)
    else:
        warnings.append(
            f"{document.place(number)}: this rate of {label!r} differs from its measurement, which was used."
        )
