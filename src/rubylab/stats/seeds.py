"""Does the answer depend on the seed? Seeds are crossed with variants, so each seed has a ratio of its own."""

import math

import numpy as np
import pandas as pd
from scipy import special

from rubylab.errors import InputError
from rubylab.notes import Note
from rubylab.notes import judging as says
from rubylab.stats import apart
from rubylab.stats.contrasts import Contrast, contrasts
from rubylab.stats.estimate import Estimate, estimate
from rubylab.stats.intervals import ALPHA
from rubylab.stats.ordering import MetricChoice


def seed_ratios(frame: pd.DataFrame, baseline: str | None = None, metric: MetricChoice = None) -> pd.DataFrame:
    """The ratio and its 95% interval under each seed alone."""
    rows = []
    for contrast in _seeded(frame, baseline, metric):
        for seed in contrast.crossed_seeds:
            found = _under_seed(contrast, seed)
            rows.append(
                contrast.labels
                | {"seed": seed, "ratio": found.ratio, "low": found.low, "high": found.high, "n": found.n}
            )
    return pd.DataFrame(rows)


def seed_effect(frame: pd.DataFrame, baseline: str | None = None, metric: MetricChoice = None) -> pd.DataFrame:
    """Whether the ratio differs between seeds by more than between rounds, and by how much.

    `depends` is None where there is one run per seed and so no test. `seed_sd` is the spread of the true ratio over
    seeds, as a share. `winner_changes` is true if one seed shows a real gain and another a real loss.
    """
    rows = []
    for contrast in _seeded(frame, baseline, metric):
        each = [_under_seed(contrast, seed) for seed in contrast.crossed_seeds]
        ratios, (p, spread) = [found.ratio for found in each], _test(contrast)
        rows.append(
            contrast.labels
            | {"seeds": len(each), "p": p, "depends": None if math.isnan(p) else p < ALPHA, "seed_sd": spread}
            | {
                "lowest": min(ratios),
                "highest": max(ratios),
                "winner_changes": {1, -1} <= {found.sign for found in each},
            }
        )
    return pd.DataFrame(rows)


def warnings(contrast: Contrast) -> list[Note]:
    if not contrast.positive or not contrast.crossed_seeds:
        return []
    p, _ = _test(contrast)
    if not p < ALPHA:
        return []
    ratios = [np.exp(contrast.of_seed(seed).log_ratios.mean()) for seed in contrast.crossed_seeds]
    return [says.depends_on_seed(lowest=float(min(ratios)), highest=float(max(ratios)), p=p)]


def _under_seed(contrast: Contrast, seed: str) -> Estimate:
    part = apart.as_replicates(contrast.of_seed(seed))
    found = estimate(part)
    apart.allow_for_machine(part, found)
    return found


def _seeded(frame: pd.DataFrame, baseline: str | None, metric: MetricChoice) -> list[Contrast]:
    found = [
        contrast for contrast in contrasts(frame, baseline, metric) if contrast.crossed_seeds and contrast.positive
    ]
    if not found:
        raise InputError("no two variants here ran the same two or more seeds; measure with `--seeds 1,2,3,4,5`")
    return found


def _test(contrast: Contrast) -> tuple[float, float]:
    """The p-value of the seeds' effect on the log ratio, and that effect's standard deviation.

    For pairs this is the one-way ANOVA of the log ratios. Without pairs it is the variant-by-seed interaction: the
    same weighted test, with the noise of both sides in each seed's ratio.
    """
    parts = [contrast.of_seed(seed) for seed in contrast.crossed_seeds]
    cells = [
        [part.log_ratios] if part.paired else [np.log(part.baseline.values), np.log(part.candidate.values)]
        for part in parts
    ]
    df = sum(len(sample) - 1 for cell in cells for sample in cell)
    if not df:
        return math.nan, math.nan
    noise = sum(float(sample.var()) * len(sample) for cell in cells for sample in cell) / df
    means = np.array([part.log_ratios.mean() for part in parts])
    weights = np.array([1 / sum(1 / len(sample) for sample in cell) for cell in cells])
    between = float(weights @ (means - np.average(means, weights=weights)) ** 2) / (len(parts) - 1)
    if noise < 1e-24:
        return float(between < 1e-24), math.sqrt(between / weights.mean())
    p = float(special.fdtrc(len(parts) - 1, df, between / noise))
    return p, math.sqrt(max(between - noise, 0) / weights.mean())
