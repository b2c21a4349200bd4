"""Several results of one study as a series of steps, each with its gain over the last and over the first.

Two results are never compared by their times, if that can be helped, since the machine may have changed between them.
Each has a paired ratio to its own baseline, and those ratios are chained through the code that results share.
"""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import orjson
import pandas as pd

from rubylab import stats, units
from rubylab.errors import InputError
from rubylab.explaining.evidence import Row
from rubylab.notes import judging as says
from rubylab.readers.native_facts import work_of
from rubylab.stats import intervals, verdict_table
from rubylab.stats.estimate import Estimate, Test
from rubylab.thresholds import MACHINE_FACTOR

# A ratio of times moves from run to run by more than its interval, as a busy host slows unlike code unequally. Where
# ratios are chained, each gets this share of its logarithm as a further standard deviation. docs/why.md has the reason.
DRIFT_OF_A_RATIO = 0.05
# Of one result's time, so that the 95% interval of two results' ratio covers the machine's factor.
_MACHINE_VARIANCE = (math.log(MACHINE_FACTOR) / intervals.Z) ** 2 / 2
# These say where a variant's code came from, and its checkouts' digests say what it was.
_ORIGINS = ("name", "path", "git", "ref", "app")


@dataclass
class Step:
    """One result, and the variant in it that changes from step to step."""

    name: str
    frame: pd.DataFrame
    variant: str = ""

    @property
    def metadata(self) -> Row:
        (metadata,) = self.frame.attrs["metadata"].values()
        return dict(metadata)

    @property
    def variants(self) -> list[str]:
        return [variant["name"] for variant in self.metadata["study"]["variants"]]

    @property
    def benchmarks(self) -> list[str]:
        return list(self.frame["benchmark"].unique())

    @property
    def baseline(self) -> str | None:
        return next((name for name in self.variants if name != self.variant), None)

    def comparisons(self, judging: dict[str, Any]) -> pd.DataFrame:
        """Of its changing variant with its own baseline."""
        options: dict[str, Any] = judging | {"baseline": self.baseline}
        table = stats.compare(self.frame, **options)
        return table[table["candidate"] == self.variant]

    def checkouts(self, variant: str | None) -> list[Row]:
        return [each for each in self.metadata.get("checkouts", []) if each["variant"] == variant]

    def definition(self, variant: str, benchmark: str) -> Row:
        """The variant's options and its part of the benchmark."""
        study = self.metadata["study"]
        options = next(each for each in study["variants"] if each["name"] == variant)
        work = work_of(next(each for each in study["benchmarks"] if each["name"] == benchmark))
        own_work = {
            key: value[variant] if isinstance(value, dict) and variant in value else value
            for key, value in work.items()
        }
        return {f"variant {key}": value for key, value in options.items() if key not in _ORIGINS} | own_work

    def state(self, variant: str, benchmark: str) -> bytes:
        """Equal for two variants that ran the same code in the same way."""
        contents = [each["content"] for each in self.checkouts(variant)]
        return orjson.dumps([self.definition(variant, benchmark), contents], option=orjson.OPT_SORT_KEYS)


def arrange(steps: list[Step], *, forced: bool) -> list[Step]:
    """The steps in the order of their runs, or none if these are repeats or shards, or of different studies."""
    steps = sorted(steps, key=lambda step: step.metadata["starts"][0]["at"])
    shared = [name for name in steps[0].benchmarks if all(name in step.benchmarks for step in steps)]
    if forced and not shared:
        raise InputError("these results have no benchmark in common, so they are no steps of one study")
    names = [name for name in steps[0].variants if all(name in step.variants for step in steps)]
    changing = [name for name in names if any(len({step.state(name, each) for step in steps}) > 1 for each in shared)]
    is_one_study = len({step.metadata["study"]["name"] for step in steps}) == 1
    is_sharded = any("shard" in step.metadata["settings"] for step in steps)
    if not forced and (not changing or not is_one_study or is_sharded):
        return []
    return [Step(step.name, step.frame, changing[-1] if changing else step.variants[-1]) for step in steps]


def is_start(step: Step) -> bool:
    """Whether the first result measured the code before any change, and so is no step itself."""
    baseline = step.baseline
    return not baseline or (
        bool(step.checkouts(baseline))
        and all(step.state(baseline, name) == step.state(step.variant, name) for name in step.benchmarks)
    )


class _Term(NamedTuple):
    """A logarithm that one result measured. Terms of different results are independent."""

    step: int
    is_paired: bool
    mean: float
    variance: float
    df: float
    n: int


# A sum of terms, by their coefficients.
_Level = Counter[_Term]


def gains(steps: list[Step], judging: dict[str, Any]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two tables of comparisons, over the last step and over the start. Their candidates are the steps' names."""
    over_last: list[Row] = []
    over_first: list[Row] = []
    tables = [step.comparisons(judging) for step in steps]
    margin = min(table.attrs["margin"] for table in tables)
    for benchmark in (name for name in steps[0].benchmarks if all(name in step.benchmarks for step in steps)):
        levels = _levels(steps, tables, benchmark, judging)
        for number, step in enumerate(steps):
            if number == 0 and is_start(step):
                continue
            runs = _runs(step, benchmark, judging)
            previous = steps[number - 1].name if number > int(is_start(steps[0])) else "the start"
            for rows, baseline, level in (
                (over_last, previous, levels[number - 1] if number else Counter()),
                (over_first, "the start", Counter()),
            ):
                rows.append(_row(step, runs, baseline, _minus(levels[number], level), margin))
    return verdict_table.table(over_last, margin, []), verdict_table.table(over_first, margin, [])


def _minus(level: _Level, other: _Level) -> _Level:
    difference = level.copy()
    difference.subtract(other)
    return Counter({term: count for term, count in difference.items() if count})


def _levels(steps: list[Step], tables: list[pd.DataFrame], benchmark: str, judging: dict[str, Any]) -> list[_Level]:
    """Each step's logarithm of its ratio to the start."""
    levels: list[_Level] = []
    known: dict[bytes, _Level] = {}
    for number, (step, table) in enumerate(zip(steps, tables, strict=True)):
        rows = table[table["benchmark"] == benchmark].to_dict("records")
        anchor = step.state(step.baseline, benchmark) if step.baseline and rows else b""
        if number == 0:
            known[anchor] = Counter()
        if number == 0 and is_start(step):
            level: _Level = Counter()
        elif anchor and anchor in known:
            level = known[anchor].copy()
            level[_paired_term(number, rows[0])] += 1
        else:
            level = levels[-1].copy() if levels else Counter()
            level[_unpaired_term(number, _runs(step, benchmark, judging))] += 1
            level[_unpaired_term(number - 1, _runs(steps[number - 1], benchmark, judging))] -= 1
        levels.append(level)
        known.setdefault(step.state(step.variant, benchmark), level)
    return levels


def _runs(step: Step, benchmark: str, judging: dict[str, Any]) -> pd.DataFrame:
    own = step.frame[(step.frame["benchmark"] == benchmark) & (step.frame["variant"] == step.variant)]
    metric = judging.get("metric") or own.sort_values("metric_order")["metric"].iloc[0]
    if not isinstance(metric, str) or metric not in set(own["metric"]):
        raise InputError(f"steps are told by one metric that all of them have, and {step.name} has no {metric!r}")
    return own[own["metric"] == metric]


def _paired_term(number: int, row: Row) -> _Term:
    """The spread is taken from the interval, which a doubt about the run may have widened."""
    if row["verdict"] == "invalid" or not row["ratio"] > 0:
        return _Term(number, True, math.nan, math.nan, 1, row["n"])
    df = row["df"] if row["df"] > 0 else max(row["n"] - 1, 1)
    error = intervals.error_behind(row["low"], row["high"], df)
    return _Term(number, True, math.log(row["ratio"]), error**2, df, row["n"])


def _unpaired_term(number: int, runs: pd.DataFrame) -> _Term:
    values = runs.loc[runs["invalid"].isna() & (runs["value"] > 0), "value"]
    logs = np.log(values.to_numpy(dtype=float))
    mean = float(logs.mean()) if len(logs) else math.nan
    variance = float(logs.var(ddof=1)) / len(logs) if len(logs) > 1 else math.nan
    if units.follows_speed(runs["unit"].iloc[0]):
        variance += _MACHINE_VARIANCE
    return _Term(number, False, mean, variance, max(len(logs) - 1, 1), len(logs))


def _row(step: Step, runs: pd.DataFrame, baseline: str, level: _Level, margin: float) -> Row:
    terms = {term: count for term, count in level.items() if count}
    mean = sum(count * term.mean for term, count in terms.items())
    variances = [count**2 * term.variance for term, count in terms.items()]
    dfs = [term.df for term in terms]
    if len(terms) > 1 and runs["metric"].iloc[0] != "instructions":
        drifts = [(DRIFT_OF_A_RATIO * term.mean) ** 2 for term in terms if term.is_paired and term.variance]
        variances, dfs = variances + drifts, dfs + [math.inf] * len(drifts)
    shift = intervals.combine(mean, variances, dfs)
    test = Test("t", "Welch's t on chained ratios", "rounds")
    found = Estimate.from_logs(shift, min((term.n for term in terms), default=0), test)
    if not all(term.is_paired for term in terms):
        found.warnings.append(says.steps_not_paired())
    first = runs.iloc[0]
    labels = {name: first[name] for name in ("benchmark", "metric", "unit", "better")}
    value = float(runs["value"].mean())
    row = verdict_table.row(
        labels | {"baseline": baseline, "candidate": step.name}, (value / found.ratio, value), found, margin
    )
    return row | {"verdict": "invalid"} if math.isnan(mean) else row
