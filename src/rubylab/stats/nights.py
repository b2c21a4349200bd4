"""`steps`: the lasting changes in results that were gathered over time."""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rubylab import notes, schema
from rubylab.notes import Note
from rubylab.notes import history as says
from rubylab.stats import change_points, night_gate, night_series, retention
from rubylab.stats.intervals import Shift, Z
from rubylab.stats.levels import least_value
from rubylab.stats.night_series import Series
from rubylab.thresholds import DEFAULT_MARGIN, margin_for

Row = dict[str, Any]
# A step is new while it has lasted no longer than this.
NEW_NIGHTS = 7
# A ratio to an anchor cannot be put down to a bad night of the machine, and so is believed sooner.
LEAST_NIGHTS, LEAST_ANCHORED_NIGHTS = 3, 2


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
    analyses = [_Analysis(series, margin_for(series.metric, margin), len(every)) for series in every]
    noises = [each.noise for each in analyses if each.noise > 0]
    last_place = night_series.count(frame) - 1
    rows: list[Row] = []
    for analysis in analyses:
        rows += sorted([*analysis.steps(), *analysis.creeps()], key=lambda row: row["place"])
        warnings += analysis.warnings(last_place, float(np.median(noises)) if noises else math.nan)
    table = pd.DataFrame(rows, columns=list(schema.STEPS)).astype(schema.STEP_TYPES)
    points = pd.concat([each.points() for each in analyses], ignore_index=True)
    return Course(points[list(schema.POINTS)], table, warnings + retention.gaps(points))


class _Analysis:
    def __init__(self, series: Series, margin: float, count: int) -> None:
        self._series, self._margin, self._count = series, margin, count
        self._logs = series.nights["log"].to_numpy()
        self._levels = self._find(len(self._logs))
        self.noise = self._levels.noise

    def _find(self, nights: int) -> change_points.Levels:
        logs = self._logs[:nights]
        if nights < change_points.MIN_NIGHTS:
            return change_points.Levels([], np.full(nights, logs.mean()), math.nan, 0, [])
        least = LEAST_ANCHORED_NIGHTS if self._series.anchor else LEAST_NIGHTS
        return change_points.find(logs, self._margin, least_nights=least, series=self._count)

    def points(self) -> pd.DataFrame:
        series, levels = self._series, self._levels
        origin = 0.0 if series.anchor else levels.level[0]
        logs = {"ratio": self._logs, "low": self._logs - Z * levels.noise, "high": self._logs + Z * levels.noise}
        ratios = {name: np.exp(values - origin) for name, values in (logs | {"level": levels.level}).items()}
        labels = {"benchmark": series.name, "metric": series.metric, "against": series.anchor or "the first level"}
        return series.nights.assign(**ratios, **labels)

    @cached_property
    def _last_night(self) -> change_points.Levels:
        """A small change shows only once enough nights have passed, and is new on the night on which it does."""
        return self._find(len(self._logs) - 1)

    def steps(self) -> Iterator[Row]:
        cuts, nights = self._levels.cuts, self._series.nights
        stretches = np.split(nights["value"].to_numpy(), [cut.place for cut in cuts])
        values = [float(np.median(stretch)) for stretch in stretches]
        for cut, (before, after) in zip(cuts, itertools.pairwise(values), strict=True):
            known = [each.place for each in self._last_night.cuts]
            just_shown = cut is cuts[-1] and all(abs(cut.place - place) > NEW_NIGHTS for place in known)
            row = self._row(cut.place - 1, cut.place, cut.shift, (before, after), list(self._coincidences(cut.place)))
            is_new = just_shown or len(nights) - cut.place <= NEW_NIGHTS
            yield row | {"kind": "step", "new": is_new}

    def creeps(self) -> Iterator[Row]:
        values = self._series.nights["value"]
        for first, last, shift in self._levels.creeps:
            just_shown = not any(each.first < last and first < each.last for each in self._last_night.creeps)
            goes_on = last >= len(values) - 2
            row = self._row(first, last, shift, (values.iloc[first], values.iloc[last]), [])
            yield row | {"kind": "spread", "new": just_shown or len(values) - last <= NEW_NIGHTS, "goes_on": goes_on}

    def _row(self, first: int, last: int, shift: Shift, values: tuple[float, float], doubts: list[Note]) -> Row:
        """For a change after the night at `first`, which is whole on the night at `last`."""
        series, nights = self._series, self._series.nights
        # A change from or to zero has no ratio.
        has_ratio = min(values) >= least_value(series.unit)
        ratio, low, high = (math.exp(end) if has_ratio else math.nan for end in shift[:3])
        verdict = "regressed" if (shift[0] > 0) == (series.better == "lower") else "improved"
        verdict = retention.of_levels(verdict, series.metric, values)
        return {
            "benchmark": series.name,
            "metric": series.metric,
            "unit": series.unit,
            "better": series.better,
            **{name: nights[name].iloc[last] for name in ("revision", "place")},
            "subject": nights["subject"].iloc[last] if last == first + 1 else "",
            "ratio": ratio,
            "low": low,
            "high": high,
            "baseline_value": values[0],
            "candidate_value": values[1],
            "parent": nights["revision"].iloc[first],
            "verdict": "inconclusive" if any(doubt["fields"]["decisive"] for doubt in doubts) else verdict,
            "candidates": nights["revision"].iloc[first + 1 : last + 1].tolist(),
            "goes_on": False,
            "margin": self._margin,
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

    def warnings(self, last_place: int, usual_noise: float) -> list[Note]:
        found = list(night_gate.stopped(self._series, last_place))
        found = found or list(night_gate.too_noisy(self._series, self._levels, self._margin, NEW_NIGHTS, usual_noise))
        if unsettled := self._levels.unsettled:
            ratio = math.exp((self._logs - self._levels.level)[-unsettled:].mean())
            found.append(says.latest_unsettled(benchmark=self._series.name, nights=unsettled, ratio=ratio))
        return found
