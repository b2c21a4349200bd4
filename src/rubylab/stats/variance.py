"""Where the noise of a ratio comes from, and how many rounds it takes to see through it."""

import bisect
import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rubylab.stats.contrasts import Contrast, contrasts
from rubylab.stats.groups import Floats
from rubylab.stats.intervals import ALPHA
from rubylab.stats.ordering import MetricChoice
from rubylab.stats.samples import main_samples, runs_of
from rubylab.thresholds import parse_margin

MAX_ROUNDS = 1_000_000


def variance_components(
    frame: pd.DataFrame, samples: pd.DataFrame | None = None, baseline: str | None = None, metric: MetricChoice = None
) -> pd.DataFrame:
    """Splits the variance of one round's log ratio by `level`: host, seed, round and, given `samples`, slice.

    `sd` is a share of the ratio, and `share` a part of the variance. Longer rounds shrink only the slice level, and
    more rounds also the round level. Estimated by the method of moments, with negative parts set to zero.
    """
    halves = _split_halves(samples) if samples is not None else {}
    rows = []
    for contrast in _with_replicates(frame, baseline, metric):
        if contrast.paired:
            parts = _decompose(contrast.log_ratios, contrast.candidate.hosts, contrast.candidate.seeds)
        else:
            each = [
                _decompose(np.log(side.values), side.hosts, side.seeds)
                for side in (contrast.baseline, contrast.candidate)
            ]
            parts = {level: sum(part.get(level, 0) for part in each) for level in each[0] | each[1]}
        if (within := _slice_variance(contrast, halves)) is not None:
            parts |= {"round": max(parts["round"] - within, 0), "slice": within}
        total = sum(parts.values()) or math.nan
        rows += [
            contrast.labels | {"level": level, "sd": math.sqrt(part), "share": part / total}
            for level, part in parts.items()
        ]
    return pd.DataFrame(rows)


def _with_replicates(frame: pd.DataFrame, baseline: str | None, metric: MetricChoice) -> list[Contrast]:
    found = contrasts(frame, baseline, metric)
    return [each for each in found if each.positive and min(len(each.baseline.values), len(each.candidate.values)) > 1]


def _decompose(logs: Floats, hosts: NDArray[np.object_], seeds: NDArray[np.object_]) -> dict[str, float]:
    """Each factor's mean square after the other factor, against the residual's (Henderson's third method)."""
    designs = {
        level: pd.get_dummies(pd.Series(labels)).to_numpy(dtype=float)
        for level, labels in [("host", hosts), ("seed", seeds)]
        if 1 < len(set(labels)) < len(labels)
    }

    def unexplained(target: Floats, levels: list[str]) -> tuple[float, int]:
        design = np.column_stack([np.ones(len(logs)), *(designs[level] for level in levels)])
        fit, _, rank, _ = np.linalg.lstsq(design, target)
        return float(((target - design @ fit) ** 2).sum()), len(logs) - int(rank)

    squares, df = unexplained(logs, list(designs))
    noise, parts = squares / max(df, 1), {}
    for level, design in designs.items():
        others = [other for other in designs if other != level]
        (without, df_without), weight = unexplained(logs, others), unexplained(design, others)[0]
        # With no weight left, this factor cannot be told from the other.
        parts[level] = max(without - squares - (df_without - df) * noise, 0) / weight if weight > 1e-9 else math.nan
    return parts | {"round": noise}


def _split_halves(samples: pd.DataFrame) -> dict[tuple[object, object], dict[object, float]]:
    """For each process, half the log ratio of its odd slices to its even ones: noise with the round's own variance."""
    samples = main_samples(samples)
    values, calls = samples["value"].to_numpy(), samples["calls"].to_numpy()
    halves: dict[tuple[object, object], dict[object, float]] = {}
    for labels, rows in runs_of(samples):
        if len(rows) > 1:
            odd, even = (np.average(values[part], weights=calls[part]) for part in (rows[1::2], rows[::2]))
            halves.setdefault((labels["benchmark"], labels["variant"]), {})[labels["round"]] = math.log(odd / even) / 2
    return halves


def _slice_variance(contrast: Contrast, halves: dict[tuple[object, object], dict[object, float]]) -> float | None:
    baseline = halves.get((contrast.benchmark, contrast.baseline.name))
    candidate = halves.get((contrast.benchmark, contrast.candidate.name))
    if not baseline or not candidate:
        return None
    if contrast.paired:
        shared_rounds = baseline.keys() & candidate.keys()
        return float(np.mean([(candidate[number] - baseline[number]) ** 2 for number in shared_rounds]))
    return float(sum(np.mean(np.square(list(side.values()))) for side in (baseline, candidate)))


def rounds_needed(
    frame: pd.DataFrame,
    change: float | str = 0.02,
    power: float = 0.8,
    baseline: str | None = None,
    metric: MetricChoice = None,
) -> pd.DataFrame:
    """How many `rounds` a new run needs to tell a true `change` from none, given the noise (`sd`) seen in this one."""
    from statsmodels.stats.power import TTestIndPower, TTestPower  # noqa: PLC0415 -- slow to import

    share, rows = parse_margin(change), []
    for contrast in _with_replicates(frame, baseline, metric):
        logs = (
            [contrast.log_ratios]
            if contrast.paired
            else [np.log(s.values) for s in (contrast.baseline, contrast.candidate)]
        )
        sd = math.sqrt(np.mean([sample.var(ddof=1) for sample in logs]))
        effect, test = math.log1p(share) / max(sd, 1e-12), TTestPower() if contrast.paired else TTestIndPower()
        # statsmodels gives NaN where the power is 1 to the last digit.
        rounds = 2 + bisect.bisect_left(
            range(2, MAX_ROUNDS),
            True,
            key=lambda n: not test.power(effect, n, ALPHA) < power,
        )
        rows.append(contrast.labels | {"change": share, "sd": sd, "rounds": rounds})
    return pd.DataFrame(rows)
