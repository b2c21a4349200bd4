"""Which variant is the baseline, and which metric is the main one.

Both come from the columns `variant_order` and `metric_order`, so that sorting or concatenating rows changes neither.
"""

import itertools
import math
from collections.abc import Mapping, Sequence

import pandas as pd

from rubylab import metrics
from rubylab.errors import InputError
from rubylab.stats.tidy import require

MetricChoice = str | Sequence[str] | None
PREVIOUS = "previous"


def stated_order(frame: pd.DataFrame, name: str) -> dict[str, float]:
    """For each variant or metric, as they first appear, its lowest stated place. That is infinite where it has none."""
    if f"{name}_order" not in frame:
        return dict.fromkeys(map(str, frame[name].unique()), math.inf)
    places = pd.to_numeric(frame[f"{name}_order"], errors="coerce")
    lowest = places.groupby(frame[name].array, sort=False, observed=True).min()
    return {str(label): math.inf if pd.isna(place) else float(place) for label, place in lowest.items()}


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
    if metric == "all":
        return frame
    if metric is None and len(frame["metric"].cat.categories) == 1:
        return frame
    if metric is None:
        return frame[frame["metric"].astype("str") == frame["benchmark"].map(_main_metrics(frame)).astype("str")]
    if frame["value"].isna().all():
        # Nothing was measured, and the reason for that matters more than the metric's name.
        return frame
    wanted = [metric] if isinstance(metric, str) else list(metric)
    available = list(frame["metric"].unique())
    for name in wanted:
        if name not in available:
            raise InputError(f"there is no metric {name!r}; these inputs have {', '.join(available)}")
    return frame[frame["metric"].isin(wanted)]


def _main_metrics(frame: pd.DataFrame) -> dict[str, str]:
    lowest = frame.groupby(["benchmark", "metric"], sort=False)["metric_order"].min().fillna(math.inf).reset_index()
    places: dict[str, dict[str, float]] = {}
    for benchmark, name, place in lowest.itertuples(index=False):
        places.setdefault(benchmark, {})[name] = place
    main = {}
    for benchmark, own in places.items():
        primary = {name: place for name, place in own.items() if not metrics.is_secondary(name)}
        main[benchmark] = first_metric(primary or own)
    return main
