"""The samples behind a report, and which of its benchmarks have something to show in a figure of them."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from rubylab import readers, schema
from rubylab.errors import InputError
from rubylab.stats.groups import Floats
from rubylab.stats.samples import main_samples, runs_of

# The first tenth of a typical process's calls must differ this much from its later half.
WARM_UP_FACTOR = 1.1
EARLY_SHARE = 0.1
# The slowest and the fastest process of one variant must differ this much.
SPREAD_FACTOR = 1.05
NO_WARM_UP = f"the first calls of a process were within {WARM_UP_FACTOR - 1:.0%} of its later ones"
NO_WANDERING = f"each variant's processes were within {SPREAD_FACTOR - 1:.0%} of one another"


def of_frame(frame: pd.DataFrame) -> pd.DataFrame | None:
    """From the files that it was loaded from. None if those hold no samples."""
    try:
        return behind(frame, readers.load_samples(*frame.attrs.get("inputs", [])))
    except InputError:
        return None


def behind(frame: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame | None:
    """The samples of just those runs that are in the frame."""
    key = list(schema.RUN_KEY)
    if not set(key) <= set(frame.columns):
        return None
    wanted = set(frame[key].itertuples(index=False, name=None))
    runs = runs_of(samples)
    kept = [rows for labels, rows in runs if tuple(labels[name] for name in key) in wanted]
    if len(kept) == len(runs):
        return samples
    return samples.iloc[np.sort(np.concatenate(kept))] if kept else None


def warming_up(samples: pd.DataFrame) -> list[str]:
    """Those in which a variant's processes begin at another speed than they end at."""
    factors = _per_process(samples, None, _ageing).groupby(["benchmark", "variant"], sort=False)["figure"].median()
    return _benchmarks(factors[np.maximum(factors, 1 / factors) > WARM_UP_FACTOR])


def wandering(samples: pd.DataFrame) -> list[str]:
    """Those in which a variant's speed changed from process to process."""
    means = _per_process(samples, "measure", _mean).groupby(["benchmark", "variant"], sort=False)["figure"]
    spreads = means.max() / means.min()
    return _benchmarks(spreads[spreads > SPREAD_FACTOR])


def _benchmarks(figures: "pd.Series[float]") -> list[str]:
    return [str(name) for name in figures.index.unique("benchmark")]


def _per_process(samples: pd.DataFrame, phase: str | None, figure: Callable[[Floats, Floats], float]) -> pd.DataFrame:
    found = []
    for _, own in samples.groupby("benchmark", sort=False, observed=True):
        if phase and not (own["phase"] == phase).any():
            continue
        rows = main_samples(own, None, phase)
        values, calls = rows["value"].to_numpy(), rows["calls"].to_numpy()
        for labels, at in runs_of(rows):
            found.append((labels["benchmark"], labels["variant"], figure(values[at], calls[at])))
    return pd.DataFrame(found, columns=["benchmark", "variant", "figure"]).astype({"figure": float})


def _mean(values: Floats, calls: Floats) -> float:
    return float(np.average(values, weights=calls))


def _ageing(values: Floats, calls: Floats) -> float:
    done = np.cumsum(calls)
    early = slice(int(np.searchsorted(done, EARLY_SHARE * done[-1])) + 1)
    late = slice(int(np.searchsorted(done, done[-1] / 2)), None)
    settled = _mean(values[late], calls[late])
    return _mean(values[early], calls[early]) / settled if settled else 1.0
