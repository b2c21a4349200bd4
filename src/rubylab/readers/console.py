"""What the readers of console text share: rounded numbers, and the headings that people paste between reports."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from rubylab.readers.reading import Run
from rubylab.readers.sides import SIDES

NUMBER = r"-?\d[\d,]*(?:\.\d+)?(?:e[+-]?\d+)?[kMBGTQ]?"
_SUFFIXES = {"k": 1e3, "M": 1e6, "B": 1e9, "G": 1e9, "T": 1e12, "Q": 1e15}
_HEADING = re.compile(r"\s*(?:={2,}|#{1,6}(?=\s))\s*(?P<title>[^=\s].*?)[\s=#]*")
# A long prompt counts only before a command that we know, or prose with a price or a percentage would pass for one.
_PROMPT = re.compile(r"(?:\$ |.*[$%\u276f] (?=\S*(?:ruby|bundle|rails|driver)\b)).*?(?P<title>\S+\.(?:rb|yml))\b.*")
_SIDE = re.compile(rf"\W*((?:this )?(?:{'|'.join(SIDES)}))\W*", re.IGNORECASE)


class Printed(NamedTuple):
    """A number as it was printed, with half a unit of its last digit."""

    value: float
    slack: float

    @classmethod
    def parse(cls, text: str) -> "Printed":
        scale = _SUFFIXES.get(text[-1], 1.0)
        digits = text.rstrip("kMBGTQ")
        # Some tools group thousands with commas. A lone comma that cannot be that is a decimal comma.
        grouped = "." in digits or digits.count(",") > 1 or (re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits) and scale == 1)
        digits = digits.replace(",", "" if grouped else ".")
        return cls(float(digits) * scale, 0.5 * scale * 10 ** -len(digits.partition(".")[2]))

    def agrees_with(self, other: "Printed") -> bool:
        return abs(self.value - other.value) <= (self.slack + other.slack) * 1.001

    def sharpened(self, other: "Printed") -> "Printed":
        return other if other.slack < self.slack and self.agrees_with(other) else self


@dataclass
class Headings:
    """Follows a log's headings. Under "Before" and "After", those are the variants and the labels are benchmarks."""

    title: str | None = None
    side: str | None = None

    def notice(self, line: str) -> bool:
        if side := _SIDE.fullmatch(line):
            self.side = side[1].lower()
        elif heading := _HEADING.fullmatch(line) or _PROMPT.fullmatch(line):
            self.title = heading["title"]
        else:
            return False
        return True


def place_runs(found: list[tuple[Headings, Run]]) -> list[Run]:
    by_side = len({headings.side for headings, _ in found}) > 1 and all(headings.side for headings, _ in found)
    for headings, run in found:
        run.benchmark = headings.title
        if by_side and headings.side:
            run.benchmark = f"{headings.title} / {run.variant}" if headings.title else run.variant
            run.variant = headings.side
    return [run for _, run in found]
