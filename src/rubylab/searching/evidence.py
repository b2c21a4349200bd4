"""The runs of one benchmark in one search, and what they say about any two revisions."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from rubylab import stats
from rubylab.searching.journal import Row, Run
from rubylab.searching.prober import Prober
from rubylab.searching.revisions import Revision
from rubylab.stats import levels

# A question gets runs of these many budgets in turn, until it is answered.
EFFORTS = (2, 2, 4, 8)
CHANGED = ("improved", "regressed")


class Session(NamedTuple):
    """What all parts of a search share."""

    prober: Prober
    margin: float
    say: Callable[[str], None]


class Evidence:
    """`topic` sets its runs apart in the journal. A `benchmark` of None stands for all of them."""

    def __init__(self, session: Session, topic: str, benchmark: str | None) -> None:
        self.session, self.topic, self.benchmark = session, topic, benchmark
        self.batches: list[levels.Batch] = []
        # The contents that cannot be measured.
        self.unusable: set[str] = set()
        self.runs: list[Run] = []
        self._asked = Counter[str]()
        self._fit: levels.Fit | None = None

    def of(self, benchmark: str) -> "Evidence":
        """A start for one benchmark, from the runs of all."""
        own = Evidence(self.session, self.topic, benchmark)
        for run in self.runs:
            own.add(run)
        return own

    @property
    def benchmarks(self) -> list[str]:
        return list(dict.fromkeys(row["benchmark"] for run in self.runs for row in run["rows"]))

    def measure(self, revisions: Sequence[Revision], effort: int = 1) -> list[Row]:
        distinct = list({each.content: each for each in revisions}.values())
        if len(distinct) < 2:
            return []
        question = " ".join([self.topic, self.benchmark or "*", *(each.content[:12] for each in distinct)])
        self._asked[question] += 1
        key = f"{question} #{self._asked[question]}"
        if key not in self.session.prober.journal.runs:
            subject = f"{self.benchmark}: measuring" if self.benchmark else "Measuring"
            self.session.say(f"{subject} {', '.join(each.name for each in distinct)}")
        return self.add(self.session.prober.run(key, distinct, self.benchmark, effort))

    def add(self, run: Run) -> list[Row]:
        rows = [row for row in run["rows"] if self.benchmark in (None, row["benchmark"])]
        self.runs.append(run)
        for skip in run["skipped"]:
            if skip["benchmark"] in (None, self.benchmark):
                self.unusable.add(skip["content"])
        if rows and self.benchmark:
            self.batches.append(levels.Batch.of(rows))
            self._fit = None
        return rows

    def is_usable(self, revision: Revision) -> bool:
        return revision.content not in self.unusable

    def gap(self, before: Revision, after: Revision) -> levels.Gap:
        self._fit = self._fit or levels.Fit(self.batches)
        return self._fit.gap(before.content, after.content)

    def test(self, before: Revision, after: Revision, expected: float = 0, questions: int = 1) -> list[Row]:
        """Measures the two afresh until a verdict is reached, and returns a comparison for each benchmark.

        Runs that led to the question are left out, since they were picked for showing a difference. It gives up once
        the log ratio is surely under half of the `expected` one. `questions` is how many such tests share an error.
        """
        rows: list[Row] = []
        comparisons: list[Row] = []
        for effort in EFFORTS:
            new = self.measure([before, after], effort)
            if not new:
                break
            rows += new
            comparisons = self._compare(rows, before, after, len(EFFORTS) * questions)
            is_open = [row["verdict"] == "inconclusive" and not _rules_out(row, expected / 2) for row in comparisons]
            if not any(is_open) or any(row["verdict"] in CHANGED for row in comparisons):
                break
        return comparisons

    def _compare(self, rows: list[Row], before: Revision, after: Revision, looks: int) -> list[Row]:
        frame = pd.DataFrame(rows).assign(planned_looks=looks)
        frame["variant"] = frame["variant"].map({before.content: before.name, after.content: after.name})
        frame["round"] = pd.factorize(frame["pair"])[0]
        table = stats.compare(frame, before.name, margin=self.session.margin)
        return [{str(name): value for name, value in row.items()} for row in table.to_dict("records")]


def _rules_out(comparison: Row, log_ratio: float) -> bool:
    if not log_ratio:
        return False
    ratio = math.exp(log_ratio)
    return bool(comparison["high"] < ratio if log_ratio > 0 else comparison["low"] > ratio)


def direction(comparison: Row) -> int:
    """1 if the value was shown to rise, -1 if to fall, and otherwise 0."""
    if comparison["verdict"] not in CHANGED:
        return 0
    return 1 if (comparison["verdict"] == "regressed") == (comparison["better"] == "lower") else -1
