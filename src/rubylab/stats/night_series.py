"""From the runs of many nights to one series for each benchmark, as ratios to an anchor where there is one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from rubylab.errors import InputError
from rubylab.notes import Note
from rubylab.notes import history as says
from rubylab.stats.levels import least_value
from rubylab.stats.ordering import choose_metrics
from rubylab.stats.tidy import tidy

# Columns that tell of a change other than one of the code.
FACTS = ("machine", "host", "ruby", "workload", "anchor")
ANCHOR_NAMES = ("anchor", "baseline", "reference", "control")
_TEXTS = ("revision", "subject", "machine", "host", "ruby", "workload")
# What `tidy` calls the benchmark of a frame that names none.
_UNNAMED = "benchmark"


class Series(NamedTuple):
    name: str
    metric: str
    unit: str
    better: str
    anchor: str | None
    # A row for each night, with its `place` among all nights, its `log` value, its `revision` and the FACTS.
    nights: pd.DataFrame


def split(frame: pd.DataFrame, baseline: str | None, metric: str | None, warnings: list[Note]) -> list[Series]:
    means = _nightly_means(frame, metric)
    benchmarks, variants = set(means["benchmark"]), set(means["variant"])
    if baseline is not None and baseline not in benchmarks | variants:
        raise InputError(f"no night has a variant or a benchmark called {baseline!r} to be the anchor")
    wanted = [baseline] if baseline else [name for name in benchmarks | variants if name.lower() in ANCHOR_NAMES]
    if set(wanted) & (benchmarks - variants) and not means.duplicated(["place", "benchmark"]).any():
        # The anchor is a benchmark of its own, and so serves all of the others.
        means = means.assign(variant=means["benchmark"], benchmark=_UNNAMED)
    groups = means.groupby("benchmark", sort=False)
    found = [series for name, own in groups for series in _of_benchmark(str(name), own, wanted, warnings)]
    if not any(series.anchor for series in found):
        warnings.append(says.no_anchor())
    return found


def count(frame: pd.DataFrame) -> int:
    return len(_nights(frame)[1])


def _nightly_means(frame: pd.DataFrame, metric: str | None) -> pd.DataFrame:
    places, names = _nights(frame)
    runs = tidy(frame if "variant" in frame else frame.assign(variant="")).assign(place=places)
    runs = choose_metrics(runs[runs["invalid"] == ""], metric)
    if runs.empty:
        raise InputError("no night has a valid measurement")
    texts = {name: runs[name].astype("str").fillna("") if name in runs else "" for name in _TEXTS}
    labels = {name: runs[name].astype("str") for name in ("benchmark", "variant", "metric", "unit", "better")}
    by_night = runs.assign(**texts, **labels).groupby(["place", "benchmark", "variant"], sort=False)
    means = by_night.agg({"value": "mean"} | dict.fromkeys([*_TEXTS, "metric", "unit", "better"], "first"))
    means = means.reset_index().sort_values("place", kind="stable")
    logs = np.log(np.maximum(means["value"], means["unit"].map(least_value)))
    return means.assign(log=logs, night=names[means["place"]])


def _nights(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place among the nights, and the nights' names."""
    columns = (name for name in ("night", "source", "date", "at", "revision") if name in frame)
    telling = (name for name in columns if name == "night" or frame[name].nunique() > 1)
    key = next((name for name in telling if frame[name].notna().all()), None)
    if key is None:
        raise InputError("a history needs several nights, told apart by a column: night, source, date, at or revision")
    nights = frame[key].astype("str").reset_index(drop=True)
    time = next((name for name in ("date", "at") if name in frame and frame[name].notna().all()), None)
    ordered = nights
    if time and key != "night":
        times = pd.to_datetime(frame[time], format="ISO8601", utc=True, errors="coerce")
        if times.isna().any():
            raise InputError(f"the column `{time}` must hold dates such as 2026-01-31")
        ordered = nights.iloc[times.argsort(kind="stable")]
    names = pd.Index(ordered.unique())
    return names.get_indexer(pd.Index(nights)), names.to_numpy()


def _of_benchmark(name: str, means: pd.DataFrame, wanted: list[str], warnings: list[Note]) -> Iterator[Series]:
    if len(kinds := means[["metric", "unit"]].drop_duplicates()) > 1:
        raise InputError(f"{name!r} is not the same measure on every night: {kinds.to_numpy().tolist()}; give --metric")
    anchor = _anchor(means, wanted)
    means = means.assign(anchor="")
    if anchor is not None:
        own = means[means["variant"] == anchor].set_index("place")
        means = means[means["variant"] != anchor]
        if lacking := means.loc[~means["place"].isin(own.index), "night"].unique().tolist():
            warnings.append(says.nights_without_anchor(benchmark=name, anchor=anchor, nights=lacking))
        means = means[means["place"].isin(own.index)]
        means = means.assign(
            log=means["log"] - means["place"].map(own["log"]), anchor=means["place"].map(own["revision"])
        )
    # A variant that is alone may have another name on each night, such as its commit's.
    is_alone = not means["place"].duplicated().any() and (name != _UNNAMED or means["variant"].is_unique)
    for variant, nights in [("", means)] if is_alone and len(means) else means.groupby("variant", sort=False):
        title = " / ".join(str(part) for part in (name != _UNNAMED and name, variant) if part) or name
        has_revisions = nights["revision"].nunique() > 1 and nights["revision"].ne("").all()
        named = nights if has_revisions else nights.assign(revision=nights["night"])
        metric, unit, better = nights[["metric", "unit", "better"]].iloc[0]
        if not better:
            raise InputError(f"nothing says whether more {metric} is better on {title!r}; give --better")
        yield Series(title, metric, unit, better, anchor, named.reset_index(drop=True))


def _anchor(means: pd.DataFrame, wanted: list[str]) -> str | None:
    """The variant of that name, or else the only one whose code stands still while another's moves on."""
    by_variant = means.groupby("variant", sort=False)
    if len(by_variant) < 2:
        return None
    usual = by_variant.size().loc[lambda nights: nights >= means["place"].nunique() / 2].index
    if named := [name for name in usual if name in wanted]:
        return str(named[0])
    is_pinned = (means["revision"] != "") & ~means["revision"].str.endswith("-dirty")
    revisions = by_variant["revision"].nunique()
    pinned = is_pinned.groupby(means["variant"]).all()
    fixed = [name for name in usual if pinned[name] and 3 * revisions[name] <= means["revision"].nunique()]
    return str(fixed[0]) if fixed and len(fixed) < len(by_variant) else None
