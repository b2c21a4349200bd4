"""What each function and line of one variant costs beyond the other's, net of work that only moved.

A function that both variants have heads a family, with those under it that only one has. Whatever the slower variant
saves in a function's family, or in that of its caller, may have moved into it, and so is taken off its gain.
"""

from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rubylab.explaining.amounts import Amount, Part
from rubylab.explaining.sampled import LineKey, Row, Sampled, line_key
from rubylab.stats.groups import Floats

# A function is new to a variant if the other spends less than this part of that in it.
_MAX_PART_IF_ABSENT = 0.05
# The family of functions that have no caller in common.
_ROOT = ""


class Gain(NamedTuple):
    function: str
    amount: Amount
    # The function from which most of the work moved, and the seconds that were taken off for all of those.
    moved_from: str | None
    moved: float


class Netting:
    def __init__(self, more: Sampled, less: Sampled, ratio_error: float) -> None:
        self._more, self._less, self._ratio_error = more, less, ratio_error

    def gains(self, least_seconds: float) -> list[Gain]:
        """Of those functions that cost at least so much more, and surely. The largest comes first."""
        names = [name for name, change in self._changes.items() if change >= least_seconds]
        kept = [gain for gain in map(self._net, names) if gain.amount.is_sure and gain.amount.value >= least_seconds]
        return sorted(kept, key=lambda gain: -gain.amount.value)

    def top_line(self, function: str | None = None) -> tuple[Row, Amount] | None:
        """The line that gained most, of all or in one function, if it is the same one in every process.

        A line that only the faster side has in that file may have become this one, so all of those are taken off.
        """
        own = [site for site in self._more.sites if site["line"] and function in (None, site["function"])]
        gains = {key: self._gains_of_line(key) for key in map(line_key, own)}
        by_process = zip(*gains.values(), strict=True)
        if len(tops := {list(gains)[int(np.argmax(each))] for each in by_process}) != 1:
            return None
        key = tops.pop()
        gone = [
            shares for other, shares in self._less.lines.items() if other[0] == key[0] and other not in self._more.lines
        ]
        more, less = self._more.part(self._more.lines[key]), self._less.part(self._less.lines.get(key), *gone)
        return next(site for site in own if line_key(site) == key), Amount.between(more, less, self._ratio_error)

    def branch(self, function: str) -> tuple[Part, Part]:
        """What each side spends in it and all that it calls."""
        return self._more.part(self._more.inclusive[function]), self._less.part(self._less.inclusive.get(function))

    @cached_property
    def largest_saving(self) -> tuple[str, float]:
        name = min(self._changes, key=self._changes.__getitem__)
        return name, -self._changes[name]

    def _gains_of_line(self, key: LineKey) -> Floats:
        return self._more.lines[key] * self._more.seconds - self._less.part(self._less.lines.get(key)).value

    def _net(self, function: str) -> Gain:
        near = {self._family(function), self._callers[function]}
        savers = [name for name, change in self._changes.items() if change < 0 and self._family(name) in near]
        more = self._more.part(*map(self._more.own.get, [function, *savers]))
        less = self._less.part(*map(self._earlier.get, [function, *savers]))
        moved_from = min(savers, key=self._changes.__getitem__, default=None)
        moved = -sum(self._changes[name] for name in savers)
        net = Amount.between(more, less, self._ratio_error)
        # Together they can be steady, although each process has the time in another of them.
        own = self._more.part(self._more.own[function]), self._less.part(self._earlier.get(function))
        is_sure = net.is_sure and Amount.between(*own, self._ratio_error).is_sure
        return Gain(function, net._replace(is_sure=is_sure), moved_from, moved)

    @cached_property
    def _earlier(self) -> dict[str, Floats]:
        """The faster side's shares, with lines that were only moved counted under their new function."""
        lines = [
            {(site["function"], line_key(site)) for site in side.sites if site["text"] and not site["under"]}
            for side in (self._more, self._less)
        ]
        new_owners = {line: function for function, line in sorted(lines[0] - lines[1], key=str)}
        left = lines[1] - lines[0]
        shares = dict(self._less.own)
        for site in self._less.sites:
            key = line_key(site)
            if (site["function"], key) in left and key in new_owners:
                shares[site["function"]] = shares[site["function"]] - site["shares"]
                shares[new_owners[key]] = self._less.part(shares.get(new_owners[key]), site["shares"]).shares
        return shares

    @cached_property
    def _changes(self) -> dict[str, float]:
        return {
            name: self._more.part(self._more.own.get(name)).value - self._less.part(self._earlier.get(name)).value
            for name in self._more.own | self._earlier
        }

    def _family(self, function: str) -> str:
        return function if function in self._common else self._callers[function]

    @cached_property
    def _callers(self) -> dict[str, str]:
        """For each function, the nearest caller that both sides have. Of several, that under which it spends most."""
        weights = defaultdict[str, Counter[str]](Counter)
        for side in (self._more, self._less):
            for stack, shares in side.stacks:
                caller = next((name for name in reversed(stack[:-1]) if name in self._common), _ROOT)
                weights[stack[-1]][caller] += round(float(shares.mean()) * side.count)
        return {name: callers.most_common(1)[0][0] for name, callers in weights.items()}

    @cached_property
    def _common(self) -> set[str]:
        return set(filter(self._is_common, self._more.inclusive))

    def _is_common(self, function: str) -> bool:
        seconds = [part.value for part in self.branch(function)]
        return min(seconds) > _MAX_PART_IF_ABSENT * max(seconds)
