"""benchmark-ips console text, from version 2.0 on. A label in one report is one run."""

import bisect
import re
from collections import defaultdict
from dataclasses import dataclass, field

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import captions, ruby_description
from rubylab.readers.console import NUMBER, Line, Printed
from rubylab.readers.document import Document
from rubylab.readers.page import Report
from rubylab.readers.reading import PRINTED_PRECISION, Format, Reading, Run, Value

# Labels hold spaces, colons and digits, so each pattern is anchored by what follows the label.
_MEASUREMENT = re.compile(
    rf"(?:^|\s)(?P<rate>{NUMBER}|NaN|Inf\w*) *\([^\d()]{{1,4}}[\w.,]{{1,20}} ?%\) +i/s(?: +\([^()]*\))?"
    rf"(?: +- +(?P<calls>{NUMBER})(?: +in +(?P<seconds>\d+\.?\d*)s)?)?"
)
_COMPARISON = re.compile(rf"(?P<label>.*): +(?P<rate>{NUMBER}) i/s(?: +\W .*| +\(.*)?")
_WARMUP = re.compile(rf"(?:^|\s){NUMBER} +i/100ms$")
_START = re.compile(r"\s*(Warming up|Calculating) [-\N{EM DASH}\N{EN DASH}]{2,}")
_RULE = re.compile(r"\s*-{10,}")
_GARBLED = re.compile(r"\d[kMB]? *\(\N{PLUS-MINUS SIGN}|%\) +i/|\d[kMB]? +in +\d+\.\d{6}s")
# Slow code is printed with few digits.
_SLOW_RATE = 10


@dataclass
class _Reprint(Run):
    """An item that stands only in a comparison: `save!` brought it from an earlier run, perhaps of another Ruby."""

    rounding: float = 0.0


def _drop_reprints(readings: list[Reading]) -> None:
    """A reprint is a run only where no other log among the inputs has it."""
    known = defaultdict[str, list[tuple[float, int]]](list)
    for number, reading in enumerate(readings):
        for run in reading.runs:
            # Of two reprints, the earlier log's is kept.
            known[run.variant].append((run.values[0].value, number if isinstance(run, _Reprint) else -1 - number))
    for values in known.values():
        values.sort()

    def is_new(run: Run, number: int) -> bool:
        if not isinstance(run, _Reprint) or len(readings) == 1:
            return True
        values, value = known[run.variant], run.values[0].value
        slack = value * (run.rounding + PRINTED_PRECISION)
        near = values[bisect.bisect_left(values, (value - slack,)) : bisect.bisect_left(values, (value + slack,))]
        return not any(owner < number and owner != -1 - number for _, owner in near)

    for number, reading in enumerate(readings):
        reading.runs = [run for run in reading.runs if is_new(run, number)]


EXAMPLE = "generate  12.345k (± 1.2%) i/s -  62.000k in 5.022s"
FORMAT = Format("benchmark-ips text", "benchmark-ips", "reports", reconcile=_drop_reprints)


@dataclass
class _Block:
    """What one call of Benchmark.ips printed."""

    first: int
    last: int
    under_header: bool = False
    warmed: dict[str, int] = field(default_factory=dict)  # label -> line
    rates: dict[str, Printed] = field(default_factory=dict)
    compared: dict[str, Printed] = field(default_factory=dict)
    ruby: str | None = None
    garbled: bool = False


def reports(document: Document, lines: list[Line], warnings: list[Note]) -> list[Report]:
    if not any("i/s" in line or "i/100ms" in line for _, line in lines):
        return []
    parser = _Parser(document, lines, warnings)
    for number, line in lines:
        parser.read(number, line)
    blocks = parser.blocks
    for block in blocks:
        lost = [(line, label) for label, line in block.warmed.items() if label not in block.rates | block.compared]
        if lost and block is blocks[-1] and not block.garbled:
            raise document.error(lost[0][0], f"{lost[0][1]!r} warms up here but has no result; the text is truncated")
        if not block.garbled:
            warnings += [says.result_missing(file=document.name, line=line, label=label) for line, label in lost]
    return _joined(blocks)


class _Parser:
    def __init__(self, document: Document, lines: list[Line], warnings: list[Note]) -> None:
        self.document, self.warnings = document, warnings
        self.last_line = next((number for number, line in reversed(lines) if line.strip()), 0)
        self.blocks = [_Block(1, 0)]
        # The lines of text since the last line of a report. A long label stands on such a line of its own.
        self.text: list[Line] = []
        self.banner: str | None = None
        self.comparing = False

    def read(self, number: int, line: str) -> None:
        block = self.blocks[-1]
        if start := _START.match(line):
            goes_on = start[1] == "Calculating" and block.warmed and not block.rates
            self._enter(number, number, new=not goes_on).under_header = True
        elif match := _WARMUP.search(line):
            first, label = self._label(number, line[: match.start()])
            self._enter(first, number, new=bool(block.rates or block.compared)).warmed[label] = number
        elif "i/s" in line and (match := _MEASUREMENT.search(line)):
            self._measurement(number, line[: match.start()], match)
        elif "i/s" in line and (match := _COMPARISON.fullmatch(line)):
            self._comparison(number, match["label"].strip(), Printed.parse(match["rate"]))
        elif _GARBLED.search(line) or ("i/s" in line and number == block.last + 1 and number > 1):
            self._garbled(number)
        elif captions.is_banner(line):
            self.banner = line.strip()
        elif line.strip() == "Comparison:":
            self.comparing = True
        elif line.strip():
            self.text.append((number, line))

    def _interrupted(self) -> bool:
        return any(captions.is_caption(line) for _, line in self.text)

    def _label(self, number: int, text: str) -> tuple[int, str]:
        """The line on which the label stands, and the label."""
        if text.strip() or not self.text or _RULE.fullmatch(self.text[-1][1]):
            return number, text.strip()
        above, label = self.text.pop()
        return above, label.strip()

    def _enter(self, first: int, last: int, new: bool) -> _Block:
        block = self.blocks[-1]
        if new or not block.last:
            block = _Block(first, last)
            self.blocks.append(block)
        block.last = last
        self.text, self.comparing = [], False
        return block

    def _measurement(self, number: int, before: str, match: re.Match[str]) -> None:
        block = self.blocks[-1]
        first, label = self._label(number, before)
        # With `iterations`, one process prints each label several times, and the gem keeps the last.
        again = label in block.rates and not (block.under_header and first == block.last + 1)
        # The program may print between the lines of one report, which its warm-up then shows to be one.
        apart = self._interrupted() and (label not in block.warmed or label in block.rates)
        block = self._enter(first, number, new=again or apart or bool(block.compared or (self.banner and block.rates)))
        block.rates[label] = self._rate(number, label, match)
        # The gem prints its banner above every report, so a later report without one may be of any Ruby.
        block.ruby, self.banner = self.banner or block.ruby, None

    def _rate(self, number: int, label: str, match: re.Match[str]) -> Printed:
        if not re.fullmatch(NUMBER, match["rate"]):
            message = f"the rate of {label!r} is {match['rate']}; it must be a number above zero"
            raise self.document.error(number, message)
        rate = Printed.parse(match["rate"])
        self.document.positive(rate.value, f"the rate of {label!r}", number)
        if match["seconds"] and float(match["seconds"]) and rate.value < _SLOW_RATE:
            rate = rate.sharpened(Printed(Printed.parse(match["calls"]).value / float(match["seconds"]), 1e-6))
        return rate

    def _comparison(self, number: int, label: str, rate: Printed) -> None:
        """These lines have more digits, and may name an item that came from a saved file."""
        self.document.positive(rate.value, f"the rate of {label!r}", number)
        block = self.blocks[-1]
        repeats = label in block.rates and block.rates[label].agrees_with(rate)
        follows = not self._interrupted() and not (self.comparing and block.compared)
        block = self._enter(number, number, new=label in block.compared or not (repeats or follows))
        block.compared[label] = rate
        if label in block.rates and not repeats:
            self.warnings.append(says.rate_disagrees(file=self.document.name, line=number, label=label))

    def _garbled(self, number: int) -> None:
        # A log that breaks off may be of the slow run, so leaving that out is the user's decision.
        if number == self.last_line:
            raise self.document.error(number, f"this measurement is truncated. {says.readable(EXAMPLE)}")
        self.warnings.append(says.line_skipped(file=self.document.name, line=number, example=EXAMPLE))
        self._enter(number, number, new=self._interrupted()).garbled = True


def _joined(blocks: list[_Block]) -> list[Report]:
    """A comparison that reprints what an earlier block measured makes one report of the two, as `save!` does."""
    found = []
    measured: dict[str, tuple[Printed, int]] = {}
    # For each report, the earlier one that it was joined to, or itself.
    owners: list[int] = []
    for at, block in enumerate(block for block in blocks if block.last):
        report = Report(FORMAT.tool, block.first, block.last, [_run(block, label) for label in block.rates])
        found.append(report)
        owners.append(at)
        for label in (label for label in block.compared if label not in block.rates):
            rate = block.compared[label]
            if label in measured and measured[label][0].agrees_with(rate):
                first, second = sorted(_owner(owners, each) for each in (measured[label][1], at))
                owners[second] = first
            else:
                value = Value.of("time", 1 / rate.value)
                report.runs.append(_Reprint(None, label, [value], rounding=2 * rate.slack / rate.value))
        measured |= {label: (rate, at) for label, rate in block.rates.items()}
    for at, report in enumerate(found):
        if (owner := _owner(owners, at)) != at:
            found[owner].runs += report.runs
            report.runs = []
    return found


def _owner(owners: list[int], at: int) -> int:
    while owners[at] != at:
        owners[at] = owners[owners[at]]
        at = owners[at]
    return at


def _run(block: _Block, label: str) -> Run:
    rate = block.rates[label].sharpened(block.compared.get(label, block.rates[label]))
    run = Run(None, label, [Value.of("time", 1 / rate.value)])
    ruby_description.apply(block.ruby, run)
    return run
