"""What the result of a suite says: the verdicts of its suspects, their causes, and what it could not have seen."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rubylab import stats
from rubylab.errors import InputError
from rubylab.judging import Judging
from rubylab.stats.intervals import ALPHA
from rubylab.stats.suspects import MOVED, TIMES
from rubylab.suites import causes
from rubylab.suites.causes import Cause
from rubylab.thresholds import gate_limit

Row = dict[Any, Any]
# The smallest visible change holds for this share of the tests, and would be confirmed about as often.
SHARE_OF_TESTS = 0.9
_OF_THE_FIRST_PASS = ("time", "allocations", "queries", "outcome")
_OF_THE_SCREEN = ["sifted", "suspect", "doubtful"]
_SIDES = ("baseline", "candidate")


def record_of(frame: pd.DataFrame) -> Row | None:
    """The `suite` record, if the frame is that of one result of `rubylab tests`."""
    files = list(frame.attrs.get("metadata", {}).values())
    record: Row | None = files[0].get("suite") if len(files) == 1 else None
    return record if record and set(frame["variant"]) == set(record["variants"]) else None


@dataclass
class Group:
    """Tests that moved in one direction for one cause, the largest change first."""

    verdict: str
    cause: Cause | None
    # For each test, the rows in which it moved.
    by_test: list[list[Row]]


class Answer:
    """`rows` are comparisons. A test has one for its time, and one for its queries if their number changed."""

    def __init__(self, frame: pd.DataFrame, judging: Judging) -> None:
        if not (record := record_of(frame)):
            raise InputError("this is no result of `rubylab tests`")
        self.record = record
        self.baseline, self.candidate = record["variants"]
        if judging.baseline not in (None, self.baseline):
            raise InputError(f"the baseline of these tests is {self.baseline!r}; to turn it round, use --against A..B")
        self.every = stats.compare(frame, **judging._replace(metric=judging.metric or "all").of_compare)
        rows = self.every.to_dict("records")
        self.rows = sorted(rows if judging.metric else _telling(rows), key=_rank)
        self._places = {test["name"]: place for place, test in enumerate(record["tests"])}

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A row for each test of either side. `rough_ratio` is what its place among the suspects was decided on."""
        rows = []
        for test in self.record["tests"]:
            row = {"test": test["name"], **{name: test[name] for name in ("file", "line", "status", "needs_own_code")}}
            row["runs_the_change"] = test["fellows"] is not None
            for side, reading in zip(_SIDES, test["first_pass"], strict=True):
                row |= {f"{side}_{name}": value for name, value in _figures(reading).items()}
            rows.append(row)
        screen = pd.DataFrame(self.record["screen"]["tests"]).set_index("test").rename(columns={"ratio": "rough_ratio"})
        found = pd.DataFrame(rows).join(screen)
        found[_OF_THE_SCREEN] = found[_OF_THE_SCREEN].eq(True)
        return found.assign(measured=found["test"].isin([row["benchmark"] for row in self.rows]))

    def moved(self, verdict: str) -> list[Row]:
        return [row for row in self.rows if row["verdict"] == verdict]

    @property
    def open_rows(self) -> list[Row]:
        """Those that measured much slower, without that being confirmed."""
        slower = {row["benchmark"] for row in self.moved("regressed")}
        rows = [row for row in self.moved("inconclusive") if row["benchmark"] not in slower]
        return [row for row in rows if row["ratio"] > min(gate_limit(row["margin"]), 1 + 3 * row["margin"])]

    def promising(self) -> list[int]:
        """The places of the tests that more rounds might show to have changed."""
        rows = [row for row in self.moved("inconclusive") if row["ratio"] > 0]
        rows = [row for row in rows if abs(math.log(row["ratio"])) > math.log1p(row["margin"])]
        return list(dict.fromkeys(self._places[row["benchmark"]] for row in rows))

    def to_look_at(self) -> dict[int, bool]:
        """For each test that changed, by its place: whether that shows in its later runs."""
        moved = [row for row in self.rows if row["verdict"] in MOVED]
        at_first = {row["benchmark"] for row in self.rows if row["metric"] == "first_time"}
        return {self._places[row["benchmark"]]: row["benchmark"] not in at_first for row in moved}

    @cached_property
    def groups(self) -> list[Group]:
        by_test: dict[tuple[str, str], list[Row]] = {}
        for row in (row for row in self.rows if row["verdict"] in MOVED):
            by_test.setdefault((row["benchmark"], row["verdict"]), []).append(row)
        in_code = {verdict: causes.of_times(self._looks(verdict)) for verdict in MOVED}
        found = {
            (name, verdict): self._query(name, verdict, rows, is_alone=name not in in_code[verdict])
            or in_code[verdict].get(name)
            for (name, verdict), rows in by_test.items()
        }
        # A line that takes the time of some tests is also the cause of those in which its query stands out.
        lines = {(verdict, each.file, each.line): each for (_, verdict), each in found.items() if each and not each.sql}
        groups: dict[object, Group] = {}
        for (name, verdict), own in found.items():
            cause = lines.get((verdict, own.file, own.line), own) if own and own.sql else own
            groups.setdefault((verdict, cause and cause.key), Group(verdict, cause, [])).by_test.append(
                by_test[name, verdict]
            )
        return list(groups.values())

    def _sides(self, name: str, verdict: str) -> list[Row]:
        """What the look found on the better side and on the worse, if there was one."""
        sides: list[Row] = self.record["looks"].get(name, [])
        return sides if verdict == "regressed" else sides[::-1]

    def _looks(self, verdict: str) -> dict[str, causes.Look]:
        looks = {}
        for row in (row for row in self.moved(verdict) if row["metric"] in TIMES):
            less, more = sorted([row["baseline_value"], row["candidate_value"]])
            if (sides := self._sides(row["benchmark"], verdict)) and less < more:
                looks[row["benchmark"]] = causes.Look(sides[0], sides[1], (less, more))
        return looks

    def _query(self, name: str, verdict: str, rows: list[Row], *, is_alone: bool) -> Cause | None:
        """Unless it `is_alone` as a cause, one more query does not explain a test that takes ten times as long."""
        counted = [_size(row) for row in rows if row["metric"] == "queries"]
        timed = [_size(row) for row in rows if row["metric"] in TIMES]
        sides = self._sides(name, verdict)
        explains = counted and sides and (is_alone or counted[0] >= max(timed, default=0) / 2)
        return causes.of_queries(sides[0], sides[1]) if explains else None

    @cached_property
    def confirmable(self) -> float:
        """The factor by which a suspect had to be slower, for three in four of them to be confirmed."""
        timed = [row for row in self.rows if row["metric"] == "time" and row["se"] >= 0]
        timed = timed or [row for row in self.rows if row["metric"] == "first_time" and row["se"] >= 0]
        factors = [_confirmable(row, len(timed), self.record["screen"]["most_rounds"]) for row in timed]
        return float(np.quantile(factors, 0.75)) if timed else math.nan

    @property
    def visible(self) -> float:
        """The factor by which any test had to be slower, to become a suspect and then be confirmed."""
        return float(
            np.maximum(np.quantile(self.record["screen"]["tests"]["needed"], SHARE_OF_TESTS), self.confirmable)
        )


def _confirmable(row: Row, family: int, most_rounds: int) -> float:
    """It must clear the margin with its interval, and Holm's correction with its p-value, each for two looks. A test
    that was so much slower would have got the `most_rounds`."""
    rounds = max(row["n"], most_rounds)
    error = row["se"] * math.sqrt(row["n"] / rounds)
    half_width, corrected = (float(special.stdtrit(rounds - 1, 1 - ALPHA / (4 * each))) * error for each in (1, family))
    luck = float(special.ndtri(SHARE_OF_TESTS)) * error
    return math.exp(max(math.log1p(row["margin"]) + half_width, corrected) + luck)


def _figures(reading: Row | None) -> Row:
    """What a run cost is not known if that includes the loading of a file."""
    figures = dict.fromkeys(_OF_THE_FIRST_PASS)
    if reading:
        figures |= {"outcome": reading["outcome"], "queries": reading["queries"]}
    if reading and not reading["loads"]:
        figures |= {"time": reading["ns"] / 1e9, "allocations": reading["allocations"]}
    return figures


def _telling(rows: list[Row]) -> list[Row]:
    """Each test's main time, and any other time or count of queries that moved where that did not say so already."""
    by_test: dict[str, dict[str, Row]] = {}
    for row in rows:
        by_test.setdefault(row["benchmark"], {})[row["metric"]] = row
    kept = []
    for own in by_test.values():
        main = own.get("time") or own["first_time"]
        first, queries = own.get("first_time", main), own.get("queries", main)
        # A new cache makes the later runs faster, and may make the first slower, which is the one that a suite has.
        is_first_worse = first["verdict"] == "regressed" != main["verdict"]
        main = first if is_first_worse or (main["verdict"] not in MOVED and first["verdict"] in MOVED) else main
        kept.append(main)
        # Two quick queries in the place of a slow one are no loss.
        is_outweighed = {main["verdict"], queries["verdict"]} == set(MOVED)
        kept += (
            [queries] if queries["metric"] == "queries" and queries["verdict"] in MOVED and not is_outweighed else []
        )
    return kept


def _size(row: Row) -> float:
    return abs(math.log(row["ratio"])) if row["ratio"] > 0 else math.inf


def _rank(row: Row) -> tuple[int, bool, float]:
    verdicts = (*MOVED, "invalid", "inconclusive", "equivalent")
    return verdicts.index(row["verdict"]), row["metric"] not in TIMES, -_size(row)
