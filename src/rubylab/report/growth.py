"""How a result depends on its numeric parameter, in words and as JSON."""

import math
from typing import Any

import pandas as pd

from rubylab import units, wording
from rubylab.stats import crossings, exponents, jumps, scaling, sizes
from rubylab.stats.ordering import MetricChoice
from rubylab.stats.sizes import Curve
from rubylab.wording import Row, listed, power

MAX_CURVES = 3
MAX_NAMED = 4
# An exponent with a wider interval than this is no law.
MAX_WIDTH = 0.5
# A curve that has risen, and now has a smaller exponent than this, has levelled off.
MAX_LEVEL_EXPONENT = 0.05
_UNNAMED = (*wording.UNNAMED, "benchmark")
_COUNTS = ("size", "n", "count", "length", "items")
# The largest size that CRuby 3.3 and later keep inside an object's slot.
_LIMITS_OF_CRUBY = {
    8: "a Hash outgrows its slot and becomes a table",
    78: "an Array outgrows the largest slot",
    615: "a String outgrows the largest slot",
}


def curves_of(frame: pd.DataFrame, rows: list[Row], metric: MetricChoice) -> list[Curve]:
    """Those of the comparisons, or of the runs where one variant is all that there is."""
    if rows or not any(place.size > 0 for place in sizes.places(frame).values()):
        return sizes.of_comparisons(rows)
    return sizes.of_runs(frame, None, metric)


def as_json(frame: pd.DataFrame, rows: list[Row], metric: MetricChoice) -> dict[str, Any]:
    """A variant's own figures are from all of its sizes, also those that the others lack."""
    if not (curves := curves_of(frame, [], metric)):
        return {}
    return {
        "growth": scaling.growth_rows(curves),
        "crossovers": crossings.of(rows),
        "cliffs": scaling.cliff_rows(curves),
        "worse_growth": scaling.worse_growth(rows),
    }


def sentences(curves: list[Curve], rows: list[Row]) -> list[str]:
    """`rows` are the comparisons behind the curves, if there are any."""
    by_benchmark: dict[tuple[str, str], list[Curve]] = {}
    for curve in curves:
        if sizes.spans_sizes(curve):
            by_benchmark.setdefault((curve.benchmark, curve.metric), []).append(curve)
    worse, crossed = scaling.worse_growth(rows), crossings.of(rows)
    notable = [(row["benchmark"], row["metric"]) for row in worse + crossed]
    told = [key for key in dict.fromkeys([*notable, *by_benchmark]) if key in by_benchmark][:MAX_CURVES]
    found = []
    for key in told:
        own = by_benchmark[key]
        clauses = [*_overtaking([row for row in crossed if (row["benchmark"], row["metric"]) == key]), _laws(own)]
        found.append(f"{_opening(own[0])}{'; '.join(clauses)}.")
        found += [worse_sentence(row) for row in worse if (row["benchmark"], row["metric"]) == key][:MAX_NAMED]
        found += _cliffs(own)
    return found


def worse_sentence(row: Row) -> str:
    place = "" if row["benchmark"] in _UNNAMED else f" on {row['benchmark']}"
    metric = "" if row["metric"] == "time" else f" in {wording.spoken(row['metric'])}"
    return (
        f"{row['candidate']} scales worse than {row['baseline']}{place}{metric}: "
        f"its exponent is {row['exponent']:.2f}, against {row['baseline_exponent']:.2f}."
    )


def _opening(curve: Curve) -> str:
    parts = [] if curve.benchmark in _UNNAMED else [f"on {curve.benchmark}"]
    # A rate is read as a time, which falls where the rate rises.
    parts += (
        []
        if curve.metric == "time" and curve.values[-1] >= curve.values[0] / 2
        else [f"in {wording.spoken(curve.metric)}"]
    )
    parts += [] if curve.parameter in _COUNTS else [f"with n for {curve.parameter}"]
    text = ", ".join(parts)
    return f"{text[0].upper()}{text[1:]}, " if text else ""


def _amount(size: float) -> str:
    """An estimate, to the digits that it can have."""
    return f"{float(f'{size:.3g}' if size >= 100 else f'{size:.2g}'):,.10g}"


def _at(size: str, parameter: str) -> str:
    return f"{size} items" if parameter in _COUNTS else f"n = {size}"


def _between(first: float, last: float, parameter: str) -> str:
    start = f"{first:,.10g}" if parameter in _COUNTS else _at(f"{first:,.10g}", parameter)
    return f"between {start} and {_at(f'{last:,.10g}', parameter)}"


def _from_to(curve: Curve, first: sizes.Point, last: sizes.Point) -> str:
    return f"from {units.quantity(first.value, curve.unit)} to {units.quantity(last.value, curve.unit)}"


def _overtaking(crossed: list[dict[str, Any]]) -> list[str]:
    clauses = []
    for row in crossed[:MAX_NAMED]:
        overtaken = row["baseline" if row["overtaker"] == row["candidate"] else "candidate"]
        clauses.append(f"{row['overtaker']} overtakes {overtaken} {_where(row)}")
    more = len(crossed) - len(clauses)
    return clauses + [f"the lead changes {wording.counted(more, 'more time')}"] * bool(more)


def _where(crossover: Row) -> str:
    low, high, parameter = crossover["low"], crossover["high"], crossover["parameter"]
    if low >= 1 and math.ceil(high) - math.floor(low) == 1:
        return _between(math.floor(low), math.ceil(high), parameter)
    ends = [_amount(low), _amount(high)]
    if ends[0] == ends[1] and low >= 1:
        ends = [f"{math.floor(low):,}", f"{math.ceil(high):,}"]
    return f"at about {_at(_amount(crossover['size']), parameter)} (95% CI {'-'.join(ends)})"


def _laws(curves: list[Curve]) -> str:
    """Such as "scan grows as n², hash as n"."""
    by_law: dict[str, list[str]] = {}
    for curve in curves:
        by_law.setdefault(_law(curve), []).append(curve.variant)
    # Names of several words, such as snippets, would run into each other without a verb between them.
    is_terse = all(law.startswith("grow as") for law in by_law) and all(" " not in curve.variant for curve in curves)
    clauses: list[str] = []
    for law, variants in by_law.items():
        verb, _, rest = law.partition(" ")
        said = rest if is_terse and clauses else f"{verb}{'s' * (len(variants) == 1)} {rest}"
        clauses.append(f"{listed(variants, MAX_NAMED)} {said}")
    largest = min(curve.points[-1].size for curve in curves)
    has_law = all(law.startswith(("grow as", "fall as", "stay")) for law in by_law)
    return (", " if is_terse else ", and ").join(
        clauses
    ) + f", up to {_at(f'{largest:,.10g}', curves[0].parameter)}" * has_law


def _law(curve: Curve) -> str:
    """A verb in the plural, and what follows it."""
    found = exponents.of(curve)
    rise = curve.values[-1] / curve.values[0]
    if max(rise, 1 / rise) < exponents.MAX_RISE_OF_A_CONSTANT and abs(found.exponent) < 2 * MAX_LEVEL_EXPONENT:
        return "stay about level"
    if not found.high - found.low < MAX_WIDTH or abs(found.exponent) < MAX_LEVEL_EXPONENT:
        is_steep = found.low > 3
        first, *_, last = curve.points
        change = f"{_from_to(curve, first, last)} {_between(first.size, last.size, curve.parameter)}"
        return f"{'grow' if rise > 1 else 'fall'} {change}{', faster than n³' * is_steep}"
    return f"{'grow' if found.exponent > 0 else 'fall'} as {power(found.exponent)}"


def _cliffs(curves: list[Curve]) -> list[str]:
    by_place: dict[tuple[float, float], list[str]] = {}
    for curve in curves:
        for cliff in jumps.of(curve):
            factor = math.exp(abs(math.log(cliff.ratio)))
            ends = [point for point in curve.points if point.size in (cliff.before, cliff.after)]
            amount = f"{factor:.2f}x" if all(point.value for point in ends) else _from_to(curve, *ends)
            change = f"{curve.variant} {'rises' if cliff.ratio > 1 else 'drops'} {amount}"
            by_place.setdefault((cliff.before, cliff.after), []).append(change)
    found = []
    for (before, after), changes in sorted(by_place.items())[:MAX_CURVES]:
        where = _between(before, after, curves[0].parameter)
        limit = _LIMITS_OF_CRUBY.get(int(before)) if after == before + 1 else None
        aside = f" That is the size at which, in CRuby, {limit}." if limit else ""
        found.append(f"There is a cliff {where}, where {listed(changes, MAX_NAMED)}.{aside}")
    return found
