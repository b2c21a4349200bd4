"""Ratios in words, the same in tables, figures and reports. Imports nothing else of ours but units."""

import math
import re
from collections.abc import Mapping
from typing import Any

from rubylab import units

Row = Mapping[Any, Any]


def printable(text: str) -> str:
    """Control characters as escapes, so that a label cannot steer a terminal or break an SVG."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: f"\\x{ord(found[0]):02X}", text)


def directions(unit: str, better: str) -> tuple[str, str]:
    """The words for a ratio below 1 and for one above it."""
    if unit == "s":
        return "faster", "slower"
    return ("slower", "faster") if better == "higher" and units.is_rate(unit) else ("less", "more")


def change(row: Row, *, interval: bool = True) -> str:
    """Such as "1.88x faster (95% CI 1.85-1.92)". The factor is never below 1; its interval may be."""
    ratio, low, high = row["ratio"], row["low"], row["high"]
    if row.get("verdict") == "invalid":
        return "-"
    if not ratio > 0:
        return " to ".join(units.quantity(row[side], row["unit"]) for side in ("baseline_value", "candidate_value"))
    if ratio == low == high == 1:
        return "the same"
    below, above = directions(row["unit"], row["better"])
    if ratio < 1:
        ratio, low, high = 1 / ratio, 1 / high, 1 / low if low else math.inf
    digits = 3 if ratio < 1.1 and not high - low > 0.2 else 2 if ratio < 100 else 0
    text = f"{ratio:.{digits}f}x {below if row['ratio'] < 1 else above}"
    if not interval:
        return "1.000x" if text.startswith("1.000x") else text
    if math.isnan(low):
        return f"{text} (no interval)"
    if row.get("method") == "exact":
        return f"{text} (exact)"
    return f"{text} (95% CI {low:.{digits}f}-{f'{high:.{digits}f}' if high < 1e6 else 'unbounded'})"


def sentence(row: Row) -> str:
    """A comparison as a sentence that claims no more than its verdict."""
    metric = "" if row["metric"] == "time" else f" ({row['metric'].replace('_', ' ')})"
    opening = (
        f"As a geometric mean of {row['n']} benchmarks{metric}"
        if row["benchmark"] == "geometric mean"
        else f"On {row['benchmark']}{metric}"
    )
    candidate, baseline = row["candidate"], row["baseline"]
    verb = "has" if directions(row["unit"], row["better"])[0] == "less" else "is"
    claim = {
        "invalid": f"{candidate} cannot be compared with {baseline}: the measurement is invalid",
        "equivalent": f"{candidate} is equivalent to {baseline}: {change(row)}",
        "inconclusive": f"it is open whether {candidate} differs from {baseline}: it measured {change(row)}",
    }.get(row["verdict"])
    if not claim:
        factor, _, interval = change(row).partition(" (")
        claim = f"{candidate} {verb} {factor} than {baseline} ({interval}"
        claim = claim if row["ratio"] > 0 else f"going from {baseline} to {candidate} takes it from {factor}"
    return f"{opening}, {claim}."
