"""Picks the tests that are worth measuring in rounds, and says how large a change had to be for that."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from rubylab.readers import native_tests

# Below this, a single run is mostly the clock and the caches.
LEAST_SECONDS = 1e-6
# What a turn costs beyond its runs, on both sides together.
TURN_SECONDS = 0.0004
# On the sift, a quick test is repeated for about this long on each side, within these numbers of runs.
SIFT_SECONDS, SIFT_RUNS = 0.004, (3, 8)
# A test that takes longer than this is steady enough for one more run to tell.
LONG_SECONDS = 0.05
MAX_REPEATS = 20
# So many of the slowest-looking tests are measured, however little they stand out, and never more than the most.
ALWAYS, MOST = 8, 40
# Further tests of one file wait for those of the others, so that one cause does not crowd out the next.
FIRST_OF_A_FILE = 5
# A ratio stands out beyond so many deviations of all ratios, and at least beyond this factor.
DEVIATIONS, LEAST_FACTOR = 3, 1.07
# A test that looked slower by this factor, on the sift or in one run, leaves a doubt if it is not measured.
DOUBTFUL_FACTORS = {True: 1.25, False: 1.8}
# A change in a count points at a test from this share on. In one run, that of objects weighs so much more than time.
COUNT_SHARE, OBJECTS_WEIGHT = 0.04, 3
# A run that includes the loading of a file says nothing, so its test goes on as if it had looked this much slower.
LOADING_FACTOR = 1.5
# One that runs a changed line counts as this much slower than it looked. With so few others, it is always measured.
REACHING_FACTOR, FEW_FELLOWS = 1.5, 5
_DEVIATION_PER_MAD = 1.4826


@dataclass
class Test:
    """What is known of one test that both sides have. Each ratio is a logarithm."""

    place: int
    file: str
    seconds: float
    time: float
    objects: float
    queries: float
    loads: bool
    # How many tests run the least run of the changed lines that it runs. It is infinite if it runs none.
    fellows: float = math.inf
    is_sifted: bool = False
    # What was taken off its first ratio.
    shift: float = 0.0
    # How much slower it had to be for a place on the sift.
    short_of_sift: float = 0.0

    @classmethod
    def of(cls, place: int, row: dict[str, Any]) -> "Test":
        before, after = row["first_pass"]
        times = [max(side["ns"] / 1e9, LEAST_SECONDS) for side in (before, after)]
        objects = _log_ratio(before["allocations"], after["allocations"])
        queries, loads = _log_ratio(before["queries"], after["queries"]), before["loads"] or after["loads"]
        time, fellows = math.log(times[1] / times[0]), row["fellows"] or math.inf
        return cls(place, row["file"], max(times), time, objects, queries, loads, fellows)

    def cost(self, repeats: int) -> float:
        return 2 * (1 + repeats) * self.seconds + (1 + min(repeats, 5)) * TURN_SECONDS

    @property
    def least_repeats(self) -> int:
        return 1 if self.seconds > LONG_SECONDS else SIFT_RUNS[0]

    @property
    def sift_repeats(self) -> int:
        return min(max(round(SIFT_SECONDS / self.seconds), self.least_repeats), SIFT_RUNS[1])

    @property
    def is_doubtful(self) -> bool:
        return self.queries > COUNT_SHARE or self.time + self.shift > math.log(DOUBTFUL_FACTORS[self.is_sifted])

    def take_sift(self, processes: list[dict[str, Any]]) -> None:
        """A test that failed there keeps its first figures."""
        sides = [native_tests.values_of(process) for process in processes]
        if not (names := native_tests.telling([sides] if sides else [])):
            return
        before, after = sides
        self.is_sifted, self.shift = True, 0.0
        self.seconds = max(before[names[0]], after[names[0]], LEAST_SECONDS)
        ratios = [math.log(after[name] / before[name]) for name in ("time", "first_time") if name in names]
        # One first run is far noisier than the middle one of the later runs.
        self.time = max([ratios[0], *(ratio / 2 for ratio in ratios[1:])], key=abs)
        self.objects = _log_ratio(before.get("allocations"), after.get("allocations"))
        self.queries = _log_ratio(before["queries"], after["queries"])


def _log_ratio(before: float | None, after: float | None) -> float:
    return 0.0 if before is None or after is None else math.log((after + 1) / (before + 1))


def centre(tests: list[Test]) -> None:
    """The two passes ran at different moments, so what all their ratios share is taken for the machine's doing.

    If it was the code's, any test shows it on the sift or in the rounds.
    """
    middle = float(np.median([test.time for test in tests]))
    for test in tests if len(tests) > ALWAYS else []:
        test.time, test.shift = test.time - middle, middle


def for_sift(tests: list[Test], seconds: float) -> dict[int, int]:
    """The repeats for as many tests as there is time for, those first that the first pass points at."""
    if sum(test.cost(test.sift_repeats) for test in tests) <= seconds:
        return {test.place: test.sift_repeats for test in tests}
    chosen, bar = {}, -math.inf
    for test in sorted(tests, key=lambda each: -_priority(each)):
        if (cost := test.cost(test.least_repeats)) <= seconds:
            chosen[test.place] = test.least_repeats
            seconds -= cost
        elif test.seconds <= LONG_SECONDS:
            bar = max(bar, _priority(test))
    # With no sift at all, the suspects are chosen on the first pass.
    for test in tests if chosen and math.isfinite(bar) else []:
        test.short_of_sift = max(bar - test.time - _head_start(test), 0.0)
    return chosen


def _priority(test: Test) -> float:
    if abs(test.queries) > COUNT_SHARE:
        return math.inf
    loading = math.log(LOADING_FACTOR) * test.loads
    looks = max(test.time, -test.time / 2, OBJECTS_WEIGHT * abs(test.objects) * (not test.loads), loading)
    return looks + _head_start(test)


def _head_start(test: Test) -> float:
    return math.log(REACHING_FACTOR) + 1 / test.fellows if test.fellows < math.inf else 0.0


class Suspects:
    """The tests for the rounds, if one round is to spend so many `seconds` in them.

    It may spend twice that, in place of leaving a doubt.
    """

    def __init__(self, tests: list[Test], seconds: float) -> None:
        self._tests = tests
        self._bars = {sifted: _bar([each for each in tests if each.is_sifted == sifted]) for sifted in (True, False)}
        self._worst = sorted(tests, key=lambda test: -self._score(test))
        self.chosen: list[Test] = []
        left = seconds
        for test in self._ranked():
            cost = test.cost(test.least_repeats)
            if len(self.chosen) < MOST and (cost <= left + seconds * test.is_doubtful or not self.chosen):
                self.chosen.append(test)
                left -= cost
        share = max(left, 0) / len(self.chosen)
        self.repeats = {
            test.place: min(test.least_repeats + int(share / (2 * test.seconds)), MAX_REPEATS) for test in self.chosen
        }
        self.costs = {test.place: test.cost(self.repeats[test.place]) for test in self.chosen}

    def _score(self, test: Test) -> float:
        """At 1 it stands out."""
        return test.time / self._bars[test.is_sifted]

    def _ranked(self) -> list[Test]:
        slower = [test for test in self._worst if self._score(test) > 1]
        faster = [test for test in reversed(self._worst) if self._score(test) < -1]
        by_objects = sorted(self._tests, key=lambda test: -abs(test.objects))
        by_queries = [test for test in self._tests if abs(test.queries) > COUNT_SHARE]
        by_queries.sort(key=lambda test: (test.queries < 0, -abs(test.queries)))
        kinds = [
            by_queries[:FIRST_OF_A_FILE],
            [test for test in slower if test.fellows < math.inf][:ALWAYS],
            [test for test in self._worst if test.fellows <= FEW_FELLOWS][:ALWAYS],
            _by_turns(slower)[: MOST // 2],
            _by_turns(by_queries)[: MOST // 2],
            [test for test in self._worst if test.fellows < math.inf][:ALWAYS],
            self._worst[:ALWAYS],
            _by_turns(faster)[:ALWAYS],
            [test for test in by_objects if test.is_sifted and abs(test.objects) > COUNT_SHARE][:ALWAYS],
            slower + by_queries + [test for test in self._worst if test.is_doubtful],
        ]
        return list({test.place: test for kind in kinds for test in kind}.values())

    def screen(self) -> dict[str, list[Any]]:
        """For the result: what each test looked like, and how much slower it had to be to become a suspect."""
        passed_over = [self._score(test) for test in self._tests if test.place not in self.repeats]
        bar = max(passed_over, default=-math.inf)
        needed = [max(bar * self._bars[test.is_sifted] - test.time, test.short_of_sift, 0) for test in self._tests]
        return {
            "test": [test.place for test in self._tests],
            "ratio": [round(math.exp(test.time), 3) for test in self._tests],
            "sifted": [test.is_sifted for test in self._tests],
            "suspect": [test.place in self.repeats for test in self._tests],
            "doubtful": [test.is_doubtful for test in self._tests],
            "needed": [round(math.exp(each), 3) for each in needed],
        }


def _bar(tests: list[Test]) -> float:
    ratios = np.array([test.time for test in tests] or [0.0])
    deviation = _DEVIATION_PER_MAD * float(np.median(np.abs(ratios - np.median(ratios))))
    return max(DEVIATIONS * deviation, math.log(LEAST_FACTOR))


def _by_turns(tests: list[Test]) -> list[Test]:
    seen: Counter[str] = Counter()
    waits = {}
    for test in tests:
        waits[test.place] = seen[test.file] // FIRST_OF_A_FILE
        seen[test.file] += 1
    return sorted(tests, key=lambda test: waits[test.place])
