"""How results depend on a numeric parameter: exponents, crossovers and cliffs."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rubylab.notes import Severity
from rubylab.stats import crossings, exponents, jumps, sizes
from rubylab.stats.comparison import compare
from rubylab.stats.ordering import MetricChoice
from rubylab.stats.sizes import Curve
from rubylab.wording import Row

# Caches alone move an exponent by a tenth or two, and so does a factor of log n.
EXPONENT_MARGIN = 0.25
# A candidate that takes a smaller share of its baseline's cost than this leaves no mark on what it saves.
MIN_SHARE_TO_TELL = 0.25
_CLIFFS = ("benchmark", "metric", "variant", "parameter", *jumps.Cliff._fields)


def growth(frame: pd.DataFrame, parameter: str | None = None, metric: MetricChoice = None) -> pd.DataFrame:
    """The `exponent` k of value ~ fixed cost + parameter ** k at the large end, with its 95% interval.

    1 is linear and 2 quadratic. The interval also widens where the growth is no power law.
    """
    return pd.DataFrame(growth_rows(sizes.of_runs(frame, parameter, metric)))


def crossovers(
    frame: pd.DataFrame, parameter: str | None = None, metric: MetricChoice = None, baseline: str | None = None
) -> pd.DataFrame:
    """Each `size` at which the `overtaker` becomes the better of a candidate and its baseline, with a 95% interval."""
    runs, places = sizes.by_size(frame, parameter)
    rows = [row | {"on_curve": places[row["benchmark"]]} for row in compare(runs, baseline, metric).to_dict("records")]
    return pd.DataFrame(crossings.of(rows), columns=list(crossings.COLUMNS))


def cliffs(frame: pd.DataFrame, parameter: str | None = None, metric: MetricChoice = None) -> pd.DataFrame:
    """Each lasting jump by a `ratio` between the close sizes `before` and `after`, with a 95% interval."""
    return pd.DataFrame(cliff_rows(sizes.of_runs(frame, parameter, metric)), columns=list(_CLIFFS))


def growth_rows(curves: Iterable[Curve]) -> list[dict[str, Any]]:
    return [
        curve.labels | exponents.of(curve)._asdict() | {"sizes": len(curve.points), "largest": curve.points[-1].size}
        for curve in curves
    ]


def cliff_rows(curves: Iterable[Curve]) -> list[dict[str, Any]]:
    return [curve.labels | cliff._asdict() for curve in curves for cliff in jumps.of(curve)]


def worse_growth(comparisons: Iterable[Row]) -> list[dict[str, Any]]:
    """The candidates whose exponent is surely worse than their baseline's, by more than the margin."""
    by_pair: dict[tuple[str, ...], list[Row]] = {}
    for row in comparisons:
        if place := sizes.place_of(row):
            by_pair.setdefault((place.curve, row["metric"], row["baseline"], row["candidate"]), []).append(row)
    found = []
    for (benchmark, metric, baseline, candidate), rows in by_pair.items():
        fits = {curve.variant: exponents.of(curve) for curve in sizes.of_comparisons(rows)}
        if len(fits) < 2 or _is_in_doubt(rows):
            continue
        less, more = (fits[name] for name in (baseline, candidate)[:: 1 if rows[0]["better"] == "lower" else -1])
        doubt = math.hypot(more.exponent - more.low, less.high - less.exponent)
        gap = more.exponent - less.exponent
        if gap - doubt > EXPONENT_MARGIN and not _only_lacks_a_term(rows, gap):
            labels = {"benchmark": benchmark, "metric": metric, "baseline": baseline, "candidate": candidate}
            found.append(labels | {"baseline_exponent": fits[baseline].exponent, "exponent": fits[candidate].exponent})
    return found


def _only_lacks_a_term(rows: list[Row], gap: float) -> bool:
    """Taking a slowly growing cost out, such as the 50√n of 50√n + n, raises the exponent and can never lose.

    What is saved then grows as a power itself. Where the candidate really catches up, the saving falls away from that.
    """
    by_size = {row["on_curve"].size: row for row in rows}
    largest = max(by_size)
    share = by_size[largest]["ratio"]
    ends = [max((size for size in by_size if size * factor <= largest), default=0) for factor in (8, 1.9, 1)]
    if rows[0]["better"] != "lower" or not MIN_SHARE_TO_TELL <= share < 1 or not 0 < ends[0] < ends[1]:
        return False
    savings = [by_size[size]["baseline_value"] - by_size[size]["candidate_value"] for size in ends]
    if min(savings) <= 0:
        return False
    earlier, last = np.diff(np.log(savings)) / np.diff(np.log(ends))
    return bool(last >= 0 and earlier - last < gap * share / (1 - share) / 4)


def _is_in_doubt(rows: list[Row]) -> bool:
    """Whether it is open which side is which, or which way is better."""
    return any(note["severity"] in (Severity.UNCLEAR, Severity.QUESTION) for row in rows for note in row["notes"])
