"""Two variants side by side, and the words that all findings share."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rubylab import units
from rubylab.explaining.amounts import Amount
from rubylab.explaining.evidence import Evidence, Row, sums
from rubylab.explaining.sampled import line_key

MAX_QUOTED = 60
MIN_PAGE_FAULTS = 0.1
# A line with less of an excess is not named.
MIN_SHARE_OF_EXCESS = 0.05
# Only for ranking findings by instructions with the costs that are known in seconds.
INSTRUCTIONS_PER_SECOND = 5e9


class Share(NamedTuple):
    """What a finding accounts for. `covers` names the parts of a `TimeSplit` that it was taken from."""

    # Such as "that is", before "about 40% of the difference".
    subject: str
    amount: Amount
    covers: frozenset[str]


class Finding(NamedTuple):
    """`weight` is about the share of the difference that it accounts for. It orders findings, and is never shown."""

    code: str
    sentence: str
    weight: float
    # A cause says what the code does. Other findings say only where the time goes.
    is_cause: bool = False
    # It is about an extension's own C. An allocation there is seen only at the Ruby call above it.
    is_deepest: bool = False
    share: Share | None = None
    # Such as "in Array#sort".
    place: str = ""
    # What follows the share.
    after: str = ""
    # The count that a cause rests on, for each side.
    counts: tuple[float, float] | None = None


@dataclass
class Contrast:
    """What `more` has beyond `less`. `gap` is how much slower it was shown to be, or else zero."""

    more: Evidence
    less: Evidence
    unit: str
    gap: float
    # The near end of the interval of the ratio.
    least_factor: float
    # The metrics in which the rounds showed `more` to be worse.
    worse_in: frozenset[str]

    @cached_property
    def again(self) -> "Contrast | None":
        """The same, with the counts of another process of each side."""
        more, less = self.more.again, self.less.again
        return replace(self, more=more, less=less) if more and less else None

    def both_have(self, key: str) -> bool:
        return key in self.more.record and key in self.less.record

    def weight(self, amount: float) -> float:
        """Of an amount in the verdict's unit."""
        return min(max(amount / self.gap, 0), 1) if self.gap else 0.0

    def weight_of_seconds(self, seconds: float) -> float:
        return self.weight(seconds if self.unit == "s" else seconds * INSTRUCTIONS_PER_SECOND)

    @property
    def ratio_error(self) -> float:
        return max(1 - self.least_factor * self.less.total / self.more.total, 0)

    def exceeds_gap(self, amount: Amount) -> bool:
        return amount.value - amount.error > 1.05 * self.gap

    def excess_in(self, place: str) -> Amount:
        """In the "collector", in the "kernel", or "waiting"."""
        return Amount.between(self.more.parts[place], self.less.parts[place], self.ratio_error)

    @property
    def collector_gap(self) -> float:
        return self.more.split.collector - self.less.split.collector

    @property
    def has_more_page_faults(self) -> bool:
        """By the rounds, which are what the verdict is about."""
        if len(self.more.round_faults) < 2 or len(self.less.round_faults) < 2:
            return False
        more, less = self.more.round_faults, self.less.round_faults
        # A heap's luck can give any one round many more, so most rounds must agree.
        return bool(np.quantile(more, 0.25) >= 2 * np.quantile(less, 0.75) + MIN_PAGE_FAULTS)

    @property
    def collector_share(self) -> Share | None:
        amount = self.excess_in("collector")
        is_notable = self.unit == "s" and amount.is_sure and self.weight(amount.value) >= 0.1
        return Share("the collector is", amount, frozenset({"collector"})) if is_notable else None

    def largest_excess(
        self, more: list[Row], less: list[Row], column: str, key: Callable[[Row], Hashable]
    ) -> tuple[Row, float]:
        """The row of `more` that grew most, and its part of all that grew."""
        before = sums((key(row), row[column]) for row in less)
        after = sums((key(row), row[column]) for row in more)
        growth = {name: max(value - before.get(name, 0), 0) for name, value in after.items()}
        top = max(growth, key=growth.__getitem__)
        row = max((row for row in more if key(row) == top), key=lambda row: float(row[column]))
        return row, growth[top] / (sum(growth.values()) or math.inf)

    def line_of_excess(self, more: list[Row], less: list[Row], column: str) -> tuple[Row, float]:
        """The line of `more` that grew most, and its part of the excess. Empty where that cannot be told.

        A new line may be an old one with another text, so it loses all that the lines had which left its file.
        """
        after, before = (sums((line_key(row), row[column]) for row in rows) for rows in (more, less))
        gone = sums((key[0], value) for key, value in before.items() if key not in after)
        growth = {key: value - before.get(key, gone.get(key[0], 0)) for key, value in after.items()}
        top = max(growth, key=growth.__getitem__, default=None)
        excess = sum(after.values()) - sum(before.values())
        if not top or excess <= 0 or growth[top] < MIN_SHARE_OF_EXCESS * excess:
            return {}, 1.0
        row = max((row for row in more if line_key(row) == top), key=lambda row: float(row[column]))
        return row, min(growth[top] / excess, 1.0)


def number(value: float) -> str:
    return units.quantity(value, "")


def counted(value: float, noun: str) -> str:
    return f"{number(value)} {noun if number(value) == '1' else plural(noun)}"


def plural(noun: str) -> str:
    if noun.endswith("query"):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "sh", "ch", "x")) else f"{noun}s"


def factor(more: float, less: float) -> str:
    ratio = more / less
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.1f}x" if ratio >= 2 else f"{ratio:.2f}x"


def portion(share: float, whole: str = "the excess") -> str:
    if share >= 0.5:
        return "nearly all" if share >= 0.9 else "mostly"
    return f"{share:.0%} of {whole}" if share >= 0.2 else "spread widely, with the most"


def at(row: Row) -> str:
    """Such as " at impl.rb:6 (`out += x`)", or nothing where the line is not known."""
    if not row.get("line"):
        return ""
    is_quotable = 0 < len(row["text"]) <= MAX_QUOTED and "`" not in row["text"]
    return f" at {row['file']}:{row['line']}" + (f" (`{row['text']}`)" if is_quotable else "")
