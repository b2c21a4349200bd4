"""How a process's speed changes over its life. A diagnosis only: no verdict is ever trimmed to a good stretch."""

import itertools
import math

import numpy as np
import pandas as pd
import scipy

from rubylab.stats.groups import Floats
from rubylab.stats.ordering import baselines, variant_order
from rubylab.stats.samples import main_samples, runs_of

MAX_POINTS = 400
MIN_STRETCH = 3
# Stretches within this factor of the last one count as the same speed.
SAME_SPEED = 1.05
# A steady state must hold for this share of the samples.
STEADY_SHARE = 0.25


def warmup(samples: pd.DataFrame, metric: str | None = None) -> pd.DataFrame:
    """One row for each process, from change points in its log times (PELT, from ruptures).

    `shape` is "flat", "warm-up", "slowdown", "no steady state" or "too short". `steady_from` counts the samples before
    the steady state and `steady_after` their seconds. `drift` is the trend inside it, from its start to its end.
    """
    samples = main_samples(samples, metric, phase=None)
    values, calls = samples["value"].to_numpy(), samples["calls"].to_numpy()
    return pd.DataFrame(
        {name: labels[name] for name in ("benchmark", "variant", "round")} | _diagnose(values[rows], calls[rows])
        for labels, rows in runs_of(samples)
    )


def _diagnose(values: Floats, calls: Floats) -> dict[str, object]:
    row: dict[str, object] = {
        "samples": len(values),
        "shape": "too short",
        "change_points": [],
        "first_value": values[0],
    }
    row |= dict.fromkeys(["steady_from", "steady_after", "steady_value", "drift"], math.nan)
    if len(values) < 4 * MIN_STRETCH:
        return row
    width = math.ceil(len(values) / MAX_POINTS)
    logs = np.log(np.maximum([np.median(values[at : at + width]) for at in range(0, len(values), width)], 1e-12))
    noise = max(float(scipy.stats.median_abs_deviation(np.diff(logs), scale="normal")) / math.sqrt(2), 1e-3)
    edges = [0, *_change_points(logs, noise)]
    levels = [float(np.median(logs[start:stop])) for start, stop in itertools.pairwise(edges)]
    unlike = [at for at, level in enumerate(levels) if abs(level - levels[-1]) > max(math.log(SAME_SPEED), noise)]
    start = edges[unlike[-1] + 1] if unlike else 0
    # A few first samples, each slower than any late one, are a warm-up too brief for a change point.
    cold = int(np.argmin(logs > logs[len(logs) // 2 :].max() + math.log(SAME_SPEED)))
    start = max(start, cold if cold > 1 else 0)
    row |= {"change_points": [edge * width for edge in edges[1:-1]], "shape": "no steady state"}
    if len(logs) - start < STEADY_SHARE * len(logs):
        return row
    first = start * width
    return row | {
        "shape": "flat" if not start else "warm-up" if np.mean(logs[:start]) > levels[-1] else "slowdown",
        "steady_from": first,
        "steady_after": float(values[:first] @ calls[:first]),
        "steady_value": float(np.average(values[first:], weights=calls[first:])),
        "drift": math.expm1(scipy.stats.theilslopes(logs[start:]).slope * (len(logs) - start)),
    }


def _change_points(logs: Floats, noise: float) -> list[int]:
    import ruptures  # noqa: PLC0415 -- slow to import, and `compare` does not need it

    # A running median of five keeps a lone pause from passing for a stretch of its own.
    smooth = pd.Series(logs).rolling(5, center=True, min_periods=1).median().to_numpy()
    search = ruptures.KernelCPD(kernel="linear", min_size=MIN_STRETCH).fit((smooth / noise).reshape(-1, 1))
    return [int(edge) for edge in search.predict(pen=8 * math.log(len(logs)))]


def break_even(samples: pd.DataFrame, baseline: str | None = None) -> pd.DataFrame:
    """After how many calls or requests a variant has won back its slow start, in each round.

    That is the last point at which its summed time, warm-up included, was still behind the baseline's. It is NaN if
    the variant was behind to the end of the round, and 0 if it never was.
    """
    samples = main_samples(samples, phase=None)
    values, calls = samples["value"].to_numpy(), samples["calls"].to_numpy()
    curves = {
        (labels["benchmark"], labels["round"], labels["variant"]): (
            np.cumsum([0, *calls[rows]]),
            np.cumsum([0, *(values[rows] * calls[rows])]),
        )
        for labels, rows in runs_of(samples)
    }
    bases = baselines(variant_order(samples), baseline)
    found = []
    for (benchmark, number, variant), (done, spent) in curves.items():
        base = bases.get(str(variant))
        if (benchmark, number, base) not in curves:
            continue
        base_done, base_spent = curves[benchmark, number, base]
        grid = np.linspace(0, min(done[-1], base_done[-1]), 2001)
        behind = np.flatnonzero(np.interp(grid, done, spent) > np.interp(grid, base_done, base_spent))
        point = 0.0 if not len(behind) else math.nan if behind[-1] == len(grid) - 1 else grid[behind[-1] + 1]
        where = {"benchmark": benchmark, "round": number, "baseline": base, "candidate": variant}
        found.append(where | {"calls": point, "seconds": np.interp(point, done, spent), "calls_seen": grid[-1]})
    return pd.DataFrame(found)
