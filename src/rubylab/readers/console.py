"""What the readers of console text share: its lines without what pasting added, and its rounded numbers."""

import itertools
import re
from typing import NamedTuple

from rubylab.readers.document import Document

NUMBER = r"-?\d[\d,]{0,40}(?:\.\d{1,40})?(?:e[+-]?\d{1,3})?[kMBGTQ]?"
# Only this much of a line is read, which keeps the time linear in the size of any file.
MAX_LINE = 1000
_SUFFIXES = {"k": 1e3, "M": 1e6, "B": 1e9, "G": 1e9, "T": 1e12, "Q": 1e15}
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")
_WIDE_GAP = re.compile(" {41,}")
_SPACES = str.maketrans("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\t", "   ", "\N{ZERO WIDTH NO-BREAK SPACE}")
_QUOTED_OR_STAMPED = re.compile(r"^ {0,8}(?:>+(?: |$))+|^\d{4}-\d\d-\d\dT[\d:.]+Z ")
_COMMENT_MARK = re.compile(r" {0,8}(#|//|\*|;+|--|%)(?: |$)")
_HEADER = re.compile(r"(Warming up|Calculating|Rehearsal) -|Comparison:$|user +system +total|\|[ :-]{2}")
_FIGURES = re.compile(r"\d[kMBG]? +i/|%\) +i/s|\d\)$|\|$")
_MAX_NESTED_COMMENTS = 3

Line = tuple[int, str]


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


def lines_of(document: Document, *, whole: bool = False) -> list[Line]:
    """Every line with its number, without colour codes, quote and comment marks, or a CI log's time stamps.

    A very long one loses its middle, unless it is wanted `whole`.
    """
    plain = _WIDE_GAP.sub(" " * 40, _COLOUR.sub("", document.text).translate(_SPACES))
    texts = [
        _QUOTED_OR_STAMPED.sub("", line.rstrip() if whole else _shortened(line.rstrip())) for line in plain.split("\n")
    ]
    for _ in range(_MAX_NESTED_COMMENTS):
        texts = _uncommented(texts)
    return list(enumerate(texts, 1))


def _shortened(line: str) -> str:
    """A measurement's figures stand at the end of its line, after a label of any length."""
    half = MAX_LINE // 2
    return line if len(line) <= MAX_LINE else f"{line[:half]}...{line[-half:]}"


def _mark(text: str) -> str | None:
    found = _COMMENT_MARK.match(text)
    return found[1] if found else None


def _uncommented(texts: list[str]) -> list[str]:
    """A heading or a label may begin with "#" too. So a mark is a comment's only in a run of lines with a report."""
    has_bare_header = any(_HEADER.match(text.lstrip()) for text in texts)
    plain: list[str] = []
    for mark, group in itertools.groupby(texts, _mark):
        block = list(group)
        inner = [_QUOTED_OR_STAMPED.sub("", text.lstrip()[len(mark) + 1 :]) for text in block] if mark else []
        has_header = any(_HEADER.match(text.lstrip(" #/*;")) for text in inner)
        has_figures = any(_FIGURES.search(text) for text in inner)
        plain += inner if has_header or (has_figures and not has_bare_header) else block
    return plain
