"""Lines up each candidate's runs against its baseline's. This is where the baseline and the pairs are decided."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rubylab.errors import InputError
from rubylab.notes import Note
from rubylab.notes import judging as says
from rubylab.notes.reading import is_stated
from rubylab.stats.groups import Floats, Group, Side, groups
from rubylab.stats.ordering import MetricChoice, means_previous, no_such_baseline, variant_order


@dataclass
class Contrast:
    """When `paired`, the two sides have the same length and their rows match."""

    benchmark: str
    metric: str
    unit: str
    better: str
    baseline: Side
    candidate: Side
    paired: bool
    warnings: list[Note] = field(default_factory=list)

    @property
    def labels(self) -> dict[str, str]:
        names = {"baseline": self.baseline.name, "candidate": self.candidate.name}
        return {"benchmark": self.benchmark, "metric": self.metric, "unit": self.unit, "better": self.better, **names}

    @property
    def invalid(self) -> list[Note]:
        return self.baseline.invalid + self.candidate.invalid

    @property
    def positive(self) -> bool:
        return bool(not self.invalid and (self.baseline.values > 0).all() and (self.candidate.values > 0).all())

    @cached_property
    def log_ratios(self) -> Floats:
        """One for each pair; without pairs, each candidate run against the baseline's typical value."""
        return np.log(self.candidate.values / (self.baseline.values if self.paired else self.baseline.typical))

    @cached_property
    def crossed_seeds(self) -> list[str]:
        """The seeds, if there are several and both sides ran them all."""
        seeds = list(dict.fromkeys(self.baseline.seeds))
        are_crossed = len(seeds) > 1 and "" not in seeds and set(seeds) == set(self.candidate.seeds)
        return seeds if are_crossed else []

    def of_seed(self, seed: str) -> "Contrast":
        sides = [side.take(side.seeds == seed) for side in (self.baseline, self.candidate)]
        return replace(self, baseline=sides[0], candidate=sides[1])


def contrasts(
    frame: pd.DataFrame,
    baseline: str | None = None,
    metric: MetricChoice = None,
    paired: bool | None = None,
    warnings: list[Note] | None = None,
) -> list[Contrast]:
    """`warnings` receives what concerns no single contrast, such as what could not be compared."""
    warnings = [] if warnings is None else warnings
    is_printed = _is_printed_table(frame)
    all_groups = groups(frame, metric or "all" if is_printed else metric, paired, warnings, for_tests=True)
    if is_printed and baseline is None:
        return [contrast for group in all_groups for contrast in _as_printed(group)]
    names = list(dict.fromkeys(side.name for group in all_groups for side in group.sides))
    if baseline is not None and str(baseline) not in names:
        # It may have only other metrics.
        names = variant_order(frame)
    stepwise = means_previous(baseline, names)
    if baseline is not None and str(baseline) not in names and not stepwise:
        raise no_such_baseline(baseline, names)
    found = []
    for group in all_groups:
        base = _default_baseline(group, warnings) if baseline is None or stepwise else _named(group, str(baseline))
        if base is None:
            warnings.append(says.baseline_absent(benchmark=group.benchmark, baseline=str(baseline)))
        elif len(group.sides) == 1:
            alone = says.single_variant(benchmark=group.benchmark, variant=base.name, others_exist=len(names) > 1)
            warnings += [*base.invalid, *base.warnings, alone]
        elif stepwise:
            found += [_line_up(group, earlier, later, paired) for earlier, later in itertools.pairwise(group.sides)]
        else:
            found += [_line_up(group, base, side, paired) for side in group.sides if side is not base]
    if baseline is not None:
        for side in (side for contrast in found for side in (contrast.baseline, contrast.candidate)):
            side.warnings = [note for note in side.warnings if note["code"] != "baseline_unknown"]
    return found


def _is_printed_table(frame: pd.DataFrame) -> bool:
    """One of our own, whose rows have said already which metrics and pairs are meant."""
    if not {"source", "notes_json"} <= set(frame.columns) or frame["source"].nunique() > 1:
        return False
    return any('"as_stated"' in str(cell) for cell in frame["notes_json"].unique())


def _as_printed(group: Group) -> Iterator[Contrast]:
    for side in group.sides:
        for fields in (note["fields"] for note in side.warnings if is_stated(note)):
            if fields["metric"] == group.metric and (base := _named(group, fields["baseline"])):
                yield _line_up(group, base, side, paired=False)


def _default_baseline(group: Group, warnings: list[Note]) -> Side:
    first = group.sides[0]
    tied = [side.name for side in group.sides if side.place == first.place]
    if len(tied) > 1 and math.isfinite(first.place):
        warnings.append(says.baseline_undecided(variants=tied))
    return first


def _named(group: Group, name: str) -> Side | None:
    return next((side for side in group.sides if side.name == name), None)


def _line_up(group: Group, baseline: Side, candidate: Side, paired: bool | None) -> Contrast:
    contrast = Contrast(group.benchmark, group.metric, group.unit, group.better, baseline, candidate, paired=False)
    if paired is False or contrast.invalid:
        return contrast
    with_pair = np.flatnonzero(candidate.pairs != "")
    partners = pd.Index(candidate.pairs[with_pair], dtype=object).get_indexer(pd.Index(baseline.pairs, dtype=object))
    baseline_rows = np.flatnonzero(partners >= 0)
    matches = len(baseline_rows)
    if not matches and paired:
        raise InputError(
            f"{baseline.name!r} and {candidate.name!r} share no round in {group.benchmark!r}, so cannot be paired"
        )
    if matches:
        contrast.baseline = baseline.take(baseline_rows)
        contrast.candidate = candidate.take(with_pair[partners[baseline_rows]])
        contrast.paired = True
        if alone := len(baseline.values) + len(candidate.values) - 2 * matches:
            contrast.warnings.append(says.runs_without_partner(runs=alone))
    elif len(with_pair) and all(baseline.pairs):
        contrast.warnings.append(says.not_interleaved())
    return contrast
