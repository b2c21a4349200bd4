"""One profiler's samples of one variant, kept apart by the process that they came from."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rubylab.explaining.amounts import Part
from rubylab.profiles import COLLECTOR, Profile
from rubylab.stats.groups import Floats

Row = dict[Any, Any]
Stack = tuple[str, ...]
# A file, and a line's text or else its number.
LineKey = tuple[str, str | int]
# In the first folder of a file of an installed gem.
_GEM_VERSION = re.compile(r"-\d[^/]*(?=/)")


@dataclass
class Sampled:
    """Those outside the collector. All of them together stand for `seconds` of each call."""

    # Each with its share in every process.
    stacks: list[tuple[Stack, Floats]]
    # Each has those as its `shares`, and their mean as its `share`.
    sites: list[Row]
    count: float
    seconds: float

    @classmethod
    def of(cls, profile: Profile, variant: str, frames: str, seconds: float) -> "Sampled | None":
        if not (recording := profile.recording(variant, frames)):
            return None
        rows = profile.stacks_of(variant, frames)
        processes = recording.get("processes") or [_as_one_process(recording, rows["seconds"].to_numpy())]
        counts = np.array([each["stacks"] for each in processes], dtype=float)
        is_outside = np.array([COLLECTOR not in stack for stack in rows["stack"]], dtype=bool)
        totals = counts[:, is_outside].sum(axis=1)
        if not totals.all():
            return None
        stacks = list(zip(rows["stack"][is_outside], counts[:, is_outside].T / totals, strict=True))
        by_site = np.array([each["sites"] for each in processes], dtype=float).T / totals
        sites = [
            site | {"shares": shares, "share": float(shares.mean())}
            for site, shares in zip(recording["sites"], by_site, strict=True)
            if site["under"] != COLLECTOR
        ]
        return cls(stacks, sites, float(totals.sum()), seconds)

    @cached_property
    def own(self) -> dict[str, Floats]:
        """The shares of each function itself."""
        return _summed((stack[-1], shares) for stack, shares in self.stacks)

    @cached_property
    def inclusive(self) -> dict[str, Floats]:
        """The shares of each function with all that it calls."""
        return _summed((name, shares) for stack, shares in self.stacks for name in dict.fromkeys(stack))

    @cached_property
    def lines(self) -> dict[LineKey, Floats]:
        return _summed((line_key(site), site["shares"]) for site in self.sites if site["line"])

    def part(self, *shares: Floats | None) -> Part:
        """Of some shares together. None stands for a place without samples."""
        total = sum((each for each in shares if each is not None), np.zeros_like(self.stacks[0][1]))
        return Part(total, self.seconds, self.count)

    def seconds_under(self, matches: Callable[[str], bool]) -> float:
        return self.part(*(shares for stack, shares in self.stacks if any(map(matches, stack)))).value

    def site_of(self, function: str) -> Row:
        """Where most of its own samples were. Empty if it has too few."""
        own = (site for site in self.sites if site["function"] == function)
        return max(own, key=lambda site: float(site["share"]), default={})


def line_key(row: Row) -> LineKey:
    """A patch moves the lines below it, so two variants' lines are matched by their text."""
    return _GEM_VERSION.sub("", row["file"]), row["text"] or row["line"]


def _as_one_process(recording: Row, seconds: Floats) -> Row:
    samples = recording["samples"]
    return {
        "stacks": seconds / seconds.sum() * samples,
        "sites": [site["share"] * samples for site in recording["sites"]],
    }


def _summed[Key: Hashable](pairs: Iterable[tuple[Key, Floats]]) -> dict[Key, Floats]:
    totals: dict[Key, Floats] = {}
    for key, shares in pairs:
        totals[key] = totals[key] + shares if key in totals else shares
    return totals
