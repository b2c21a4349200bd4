"""`steps`: the lasting changes in results that were gathered over time."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rubylab import notes, schema
from rubylab.notes import Note
from rubylab.notes import history as says
from rubylab.stats import change_points, night_series
from rubylab.stats.levels import least_value
from rubylab.stats.night_series import Series
from rubylab.thresholds import DEFAULT_MARGIN, margin_for

Row = dict[str, Any]
# A step is new while it has lasted no longer than this.
NEW_NIGHTS = 7
# A ratio to an anchor cannot be put down to a bad night of the machine, and so is believed sooner.
LEAST_NIGHTS, LEAST_ANCHORED_NIGHTS = 3, 2
_Z = 1.96


class Course(NamedTuple):
    points: pd.DataFrame
    steps: pd.DataFrame
    notes: list[Note]


def steps(
    frame: pd.DataFrame, baseline: str | None = None, metric: str | None = None, margin: float | str = DEFAULT_MARGIN
) -> pd.DataFrame:
    """One row for each lasting change, named by the first `revision` after it, with its `ratio` and 95% interval.

    `frame` has runs from many nights. A night is one value of its `night` column, in the order of the rows; or else
    one `source`, `date`, `at` or `revision`, in the order of time. `baseline` names an anchor: a variant that every
    night measured unchanged. Changes within `margin` are left out. `attrs` has the `warnings` and `notes`.
    """
    found = course(frame, baseline, metric, margin)
    found.steps.attrs = {"warnings": notes.messages(found.notes), "notes": found.notes}
    return found.steps


def course(frame: pd.DataFrame, baseline: str | None, metric: str | None, margin: float | str) -> Course:
    warnings: list[Note] = []
    every = night_series.split(frame, baseline, metric, warnings)
    if short := [each.name for each in every if len(each.nights) < change_points.MIN_NIGHTS]:
        warnings.append(says.too_few_nights(benchmarks=short, needed=change_points.MIN_NIGHTS))
    points = []
    rows: list[Row] = []
    for series in every:
        analysis = _Analysis(series, margin_for(series.metric, margin), len(every))
        points.append(analysis.points())
        rows += analysis.steps()
        warnings += analysis.warnings()
    table = pd.DataFrame(rows, columns=list(schema.STEPS)).astype(schema.STEP_TYPES)
    return Course(pd.concat(points, ignore_index=True)[list(schema.POINTS)], table, warnings)


class _Analysis:
    def __init__(self, series: Series, margin: float, count: int) -> None:
        self._series, self._margin, self._count = series, margin, count
        self._logs = series.nights["log"].to_numpy()
        self._levels = self._find(len(self._logs))

    def _find(self, nights: int) -> change_points.Levels:
        logs = self._logs[:nights]
        if nights < change_points.MIN_NIGHTS:
            return change_points.Levels([], np.full(nights, logs.mean()), math.nan, 0)
        least = LEAST_ANCHORED_NIGHTS if self._series.anchor else LEAST_NIGHTS
        return change_points.find(logs, self._margin, least_nights=least, series=self._count)

    def points(self) -> pd.DataFrame:
        series, levels = self._series, self._levels
        origin = 0.0 if series.anchor else levels.level[0]
        logs = {"ratio": self._logs, "low": self._logs - _Z * levels.noise, "high": self._logs + _Z * levels.noise}
        ratios = {name: np.exp(values - origin) for name, values in (logs | {"level": levels.level}).items()}
        labels = {"benchmark": series.name, "metric": series.metric, "against": series.anchor or "the first level"}
        return series.nights.assign(**ratios, **labels)

    def steps(self) -> Iterator[Row]:
        series, nights = self._series, self._series.nights
        # A small step shows only once enough nights have passed, and is new on the night on which it does.
        known = [cut.place for cut in self._find(len(nights) - 1).cuts] if self._levels.cuts else []
        stretches = np.split(nights["value"].to_numpy(), [cut.place for cut in self._levels.cuts])
        values = [float(np.median(stretch)) for stretch in stretches]
        for cut, (before, after) in zip(self._levels.cuts, itertools.pairwise(values), strict=True):
            # A change from or to zero has no ratio.
            has_ratio = min(before, after) >= least_value(series.unit)
            ratio, low, high = (math.exp(end) if has_ratio else math.nan for end in cut.shift[:3])
            doubts = list(self._coincidences(cut.place))
            verdict = "regressed" if (cut.shift[0] > 0) == (series.better == "lower") else "improved"
            is_latest = cut is self._levels.cuts[-1]
            just_shown = is_latest and all(abs(cut.place - place) > NEW_NIGHTS for place in known)
            night = nights.iloc[cut.place]
            yield {
                "benchmark": series.name,
                "metric": series.metric,
                "unit": series.unit,
                "better": series.better,
                **{name: night[name] for name in ("revision", "subject", "place")},
                "ratio": ratio,
                "low": low,
                "high": high,
                "baseline_value": before,
                "candidate_value": after,
                "parent": nights["revision"].iloc[cut.place - 1],
                "verdict": "inconclusive" if any(doubt["fields"]["decisive"] for doubt in doubts) else verdict,
                "kind": "spread" if cut.gradual else "step",
                "candidates": [night["revision"]],
                "new": just_shown or len(nights) - cut.place <= NEW_NIGHTS,
                "warnings": notes.messages(doubts),
                "notes": doubts,
            }

    def _coincidences(self, place: int) -> Iterator[Note]:
        """What else changed on that night. Noise can misplace a step by one, so its neighbours count too."""
        nights = self._series.nights
        for fact in night_series.FACTS:
            texts = nights[fact].tolist()
            changes = [at for at in range(1, len(texts)) if texts[at - 1] and texts[at] and texts[at - 1] != texts[at]]
            # Hosted runners have a new name for every job, which says nothing about the machine.
            if fact == "host" and len(set(texts)) > max(len(texts) / 2, 2):
                continue
            if near := [at for at in changes if abs(at - place) <= 1]:
                at = min(near, key=lambda at: abs(at - place))
                decisive = not (self._series.anchor and fact in ("machine", "host"))
                yield says.step_coincides(fact=fact, before=texts[at - 1], after=texts[at], decisive=decisive)

    def warnings(self) -> list[Note]:
        if not self._levels.unsettled:
            return []
        ratio = math.exp((self._logs - self._levels.level)[-self._levels.unsettled :].mean())
        return [says.latest_unsettled(benchmark=self._series.name, nights=self._levels.unsettled, ratio=ratio)]
