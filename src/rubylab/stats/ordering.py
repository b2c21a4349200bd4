"""Which variant is the baseline, and which metric is the main one.

Both come from the columns `variant_order` and `metric_order`, so that sorting or concatenating rows changes neither.
"""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rubylab import metrics
from rubylab.codes import Codes, combinations
from rubylab.errors import InputError
from rubylab.stats.tidy import require

MetricChoice = str | Sequence[str] | None
PREVIOUS = "previous"


def stated_order(frame: pd.DataFrame, name: str) -> dict[str, float]:
    """For each variant or metric, as they first appear, its lowest stated place. That is infinite where it has none."""
    if f"{name}_order" not in frame:
        return dict.fromkeys(map(str, frame[name].unique()), math.inf)
    codes, labels = pd.factorize(frame[name].array, use_na_sentinel=False)
    places = _lowest(pd.to_numeric(frame[f"{name}_order"], errors="coerce"), codes)
    return {str(label): place for label, place in zip(labels, places, strict=True) if not pd.isna(label)}


def _lowest(places: "pd.Series[float]", codes: Codes) -> list[float]:
    """For each code. It is infinite where no row has a place."""
    lowest = np.full(codes.max(initial=-1) + 1, math.inf)
    np.fmin.at(lowest, codes, places.to_numpy(float, na_value=np.nan))
    return list(lowest.tolist())


def variant_order(frame: pd.DataFrame) -> list[str]:
    """In a frame that was built by hand, nothing states an order but the rows themselves."""
    require(frame, "variant")
    places = stated_order(frame, "variant")
    return sorted(places, key=places.__getitem__)


def means_previous(baseline: str | None, variants: Sequence[str]) -> bool:
    """Whether each variant is to be compared with the one before it. A variant of that name comes first."""
    return baseline == PREVIOUS and PREVIOUS not in variants


def baselines(variants: Sequence[str], baseline: str | None) -> dict[str, str]:
    """For each candidate among the variants, the one that it is compared with."""
    if means_previous(baseline, variants):
        return {later: earlier for earlier, later in itertools.pairwise(variants)}
    base = baseline or variants[0]
    if base not in variants:
        raise no_such_baseline(base, variants)
    return {name: base for name in variants if name != base}


def no_such_baseline(baseline: object, variants: Sequence[str]) -> InputError:
    return InputError(
        f"there is no variant {baseline!r} to be the baseline; there are {', '.join(map(repr, variants))}"
    )


def first_metric(places: Mapping[str, float]) -> str:
    return min(places, key=lambda name: (places[name], metrics.priority(name), name))


def choose_metrics(frame: pd.DataFrame, metric: MetricChoice) -> pd.DataFrame:
    """Of a tidy frame. Without a name, each benchmark's main metric: time, unless it reports another one first."""
    if metric == "all" or frame.empty:
        return frame
    if metric is None and len(frame["metric"].cat.categories) == 1:
        return frame
    if metric is None:
        return frame[_has_main_metric(frame)]
    if frame["value"].isna().all():
        # Nothing was measured, and the reason for that matters more than the metric's name.
        return frame
    wanted = [metric] if isinstance(metric, str) else list(metric)
    available = list(frame["metric"].unique())
    for name in wanted:
        if name not in available:
            raise InputError(f"there is no metric {name!r}; these inputs have {', '.join(available)}")
    return frame[frame["metric"].isin(wanted)]


def _has_main_metric(frame: pd.DataFrame) -> NDArray[np.bool_]:
    benchmarks, names = pd.Categorical(frame["benchmark"]), pd.Categorical(frame["metric"])
    codes, first_rows = combinations(benchmarks.codes, names.codes)
    kinds = list(zip(benchmarks[first_rows], names[first_rows], strict=True))
    places: dict[str, dict[str, float]] = {}
    for (benchmark, name), place in zip(kinds, _lowest(frame["metric_order"], codes), strict=True):
        places.setdefault(benchmark, {})[name] = place
    main = {}
    for benchmark, own in places.items():
        primary = {name: place for name, place in own.items() if not metrics.is_secondary(name)}
        main[benchmark] = first_metric(primary or own)
    return np.array([main[benchmark] == name for benchmark, name in kinds])[codes]
