"""One comparison of a suite from start to end: the first pass, the sift, the rounds, and a look for the causes."""

import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rubylab import readers
from rubylab.errors import InputError
from rubylab.judging import Judging
from rubylab.suites import answer, screen
from rubylab.suites.screen import Suspects, Test
from rubylab.wording import counted

# After the first pass, the rest may take as long as the suite takes once, and so many seconds more.
SPARE_SECONDS = 20.0
# The shares of that time for the sift and for the look, and of what the sift leaves for the first rounds.
SIFT_SHARE, LOOK_SHARE, ROUNDS_SHARE = 0.35, 0.1, 0.5
ROUNDS, MOST_ROUNDS = 6, 18
# Where starting takes most of a round, the tests still get this share of that time, and at least these seconds.
LEAST_SHARE_OF_START, LEAST_TEST_SECONDS = 0.4, 0.3
LOOK_SECONDS = (0.1, 0.5)


class Course:
    """`call` reaches the gem's Suites::Ground. The `options` are the command's flags, and `say` shows progress."""

    def __init__(
        self,
        call: Callable[..., Any],
        options: dict[str, Any],
        judging: Judging,
        say: Callable[[str], object],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._call, self._options, self._judging, self._clock = call, options, judging, clock
        self._say, self._started_at = say, clock()
        say("Running the whole suite on both sides")
        self._survey = call("suite_survey")
        rows = self._survey["tests"]
        self._tests = [Test.of(place, row) for place, row in enumerate(rows) if row["status"] == "compared"]
        if not self._tests:
            counts = ", ".join(f"{count} {status}" for status, count in Counter(row["status"] for row in rows).items())
            raise InputError(f"no test has the same text and passes on both sides, so none was compared: {counts}")
        self._start_seconds = max(self._survey["start_seconds"])
        self._seconds = self._survey["seconds"][0] + SPARE_SECONDS
        if "max_time" in options:
            self._seconds = max(options["max_time"] - (clock() - self._started_at), 0)
        self._deadline = clock() + self._seconds

    def run(self, path: Path) -> None:
        screen.centre(self._tests)
        self._sift()
        rounds = self._options.get("rounds", ROUNDS)
        in_tests = ROUNDS_SHARE * (self._deadline - self._clock()) / rounds - self._start_seconds
        suspects = Suspects(self._tests, max(in_tests, LEAST_SHARE_OF_START * self._start_seconds, LEAST_TEST_SECONDS))
        plan = {"rounds": rounds, "planned_looks": 1 if "rounds" in self._options else 2}
        a_round = self._start_seconds + sum(suspects.costs.values())
        # What one suspect would get, if it were the only one to be left open.
        most = self._most_rounds(max(suspects.costs.values()), self._clock() + rounds * a_round)
        seen = {"tests": suspects.screen(), "most_rounds": self._options.get("rounds", most)}
        opening = {"suspects": list(suspects.repeats), "screen": seen, "plan": plan}
        self._call("suite_open", path=str(path), overwrite=self._options.get("overwrite", False), **opening)
        for number in range(rounds):
            self._round(suspects.repeats, number, f"round {number + 1} of {rounds}")
        if "rounds" not in self._options:
            self._settle(path, suspects)
        self._look(path)
        self._call("suite_end")

    def _sift(self) -> None:
        """One unrecorded round of as many tests as there is time for."""
        if repeats := screen.for_sift(self._tests, SIFT_SHARE * self._seconds - self._start_seconds):
            found = dict(zip(repeats, self._round(repeats, None, "a closer look"), strict=True))
            for test in self._tests:
                test.take_sift(found.get(test.place, []))

    def _round(self, repeats: dict[int, int], number: int | None, text: str) -> list[list[dict[str, Any]]]:
        self._say(f"{counted(len(repeats), 'test')}: {text}")
        found: list[list[dict[str, Any]]] = self._call("suite_round", repeats=[*repeats.items()], number=number)
        return found

    def _judged(self, path: Path) -> answer.Answer:
        return answer.Answer(readers.load(path), self._judging._replace(metric=None))

    def _settle(self, path: Path, suspects: Suspects) -> None:
        """The second and last look at the verdicts. Its number of rounds is fixed before any of them is run."""
        places = self._judged(path).promising()
        total = self._most_rounds(sum(suspects.costs[place] for place in places), self._clock()) if places else ROUNDS
        for number in range(ROUNDS, total):
            self._round({place: suspects.repeats[place] for place in places}, number, f"round {number + 1} of {total}")

    def _most_rounds(self, test_seconds: float, start: float) -> int:
        """In all, if those after the first ones begin at that time."""
        seconds = max(self._deadline - start - LOOK_SHARE * self._seconds, 0)
        return min(ROUNDS + int(seconds / (self._start_seconds + test_seconds)), MOST_ROUNDS)

    def _look(self, path: Path) -> None:
        if changed := self._judged(path).to_look_at():
            least, most = LOOK_SECONDS
            seconds = min(max(LOOK_SHARE * self._seconds / len(changed) / 2, least), most)
            self._say("Looking for the causes")
            self._call("suite_look", tests=[*changed.items()], seconds=seconds)
