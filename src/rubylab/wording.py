"""Ratios in words, the same in tables, figures and reports."""

import math
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from rubylab import units
from rubylab.harness import GEM

Row = Mapping[Any, Any]

# What `Rubylab.compare` and `rubylab time` call a study and its benchmark, where the user gives no name.
UNNAMED = ("blocks", "snippets")
# An interval that reaches this factor says no more than none.
UNBOUNDED = 1e6
_MAX_DECIMALS = 12
_POWERS = {-1: "1/n", 0.5: "√n", 1: "n", 2: "n²", 3: "n³"}
_SECRETS = dict(
    line.split(" ", 1)
    for line in (GEM / "lib/rubylab/secrets.txt").read_text().splitlines()
    if not line.startswith("#")
)
_URL_LOGIN = re.compile(_SECRETS["url_login"])
_SETTING = re.compile("({password_name}|(?:{secret_name})(?='?(?:{random_value}))){value}".format(**_SECRETS), re.I)

# What a result has in place of a folder of its machine. A template's own {{home}} has no slash after it.
_IN_WORDS = {"home": "~"} | {
    name: f"\N{HORIZONTAL ELLIPSIS}/{name}" for name in ("rubylab", "ruby", "cache", "side", "tmp")
}
_PLACEHOLDER = re.compile(rf"\{{\{{rubylab}}}}|\{{\{{({'|'.join(_IN_WORDS)})}}}}(?=/)")


def without_home_folder(text: str) -> str:
    """What we show gets published, and the home folder has the user's name."""
    home = os.path.expanduser("~").rstrip("/")
    return (
        re.sub(rf"(?:(?<![\w/.])|(?<=-[IrL])|(?<=://)){re.escape(home)}(?![\w.-])", "~", text)
        if home and home in text
        else text
    )


def printable(text: str) -> str:
    """Control characters as escapes, so that a label cannot steer a terminal or break an SVG.

    Another tool's file may have a password in a command. The gem has taken them out of our own.
    """
    text = _SETTING.sub(r"\1{{redacted}}", _URL_LOGIN.sub("{{redacted}}", text))
    text = without_home_folder(text) if "/" in text else text
    text = _PLACEHOLDER.sub(lambda found: _IN_WORDS[found[0][2:-2]], text) if "{{" in text else text
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: f"\\x{ord(found[0]):02X}", text)


def place(file: str, line: int | None) -> str:
    return f"{file}:{line}" if line else file


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}\N{HORIZONTAL ELLIPSIS}"


def some_of(names: list[str], most: int) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def listed(names: list[str], most: int) -> str:
    """Such as "a, b and c", or "a, b and 3 more"."""
    if len(names) > most:
        return some_of(names, most - 1)
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def spoken(metric: str) -> str:
    return metric.replace("_", " ")


def power(exponent: float) -> str:
    """Such as "n²", where the exponent is within a tenth of that, and otherwise such as "n^1.3"."""
    return next((name for near, name in _POWERS.items() if abs(exponent - near) <= 0.1), f"n^{exponent:.1f}")


def revision(name: str) -> str:
    """A commit's id is cut to the length that people quote."""
    return re.sub(r"^([0-9a-f]{8})[0-9a-f]{4,}(?=(-dirty)?$)", r"\1", name) if not name.isdigit() else name


def directions(unit: str, better: str) -> tuple[str, str]:
    """The words for a ratio below 1 and for one above it."""
    if unit == "s":
        return "faster", "slower"
    return ("slower", "faster") if better == "higher" and units.is_rate(unit) else ("less", "more")


def change(row: Row, *, interval: bool = True) -> str:
    """Such as "1.88x faster (95% CI 1.85-1.92)". The factor is never below 1; its interval may be."""
    if row.get("verdict") == "invalid":
        return "-"
    if row.get("test") == "hang":
        return "hangs" if row["verdict"] == "regressed" else "no longer hangs"
    if not row["ratio"] > 0:
        return " to ".join(units.quantity(row[side], row["unit"]) for side in ("baseline_value", "candidate_value"))
    if row["ratio"] == row["low"] == row["high"] == 1:
        return "the same"
    return f"{_factor(row)} ({_interval(row)})" if interval else _factor(row)


class _Shown(NamedTuple):
    factor: str
    low: str
    high: str


def _shown(row: Row) -> _Shown:
    factor, low, high = row["ratio"], row["low"], row["high"]
    if factor < 1:
        factor, low, high = 1 / factor, 1 / high, 1 / low if low else math.inf
    digits = _decimals(factor, high - low)
    # A real change needs a digit to show it, however small it is.
    while row.get("verdict") in ("improved", "regressed") and round(factor, digits) == 1 and digits < _MAX_DECIMALS:
        digits += 1
    if round(factor, digits) == 1:
        # It gets no direction, so its interval is that of the plain ratio.
        low, high = row["low"], row["high"]
    upper = f"{high:.{digits}f}" if high < UNBOUNDED else "unbounded"
    return _Shown(f"{factor:.{digits}f}", f"{low:.{digits}f}", upper)


def magnitude(row: Row) -> str:
    """Such as "1.88x", whichever way it goes."""
    return f"{_shown(row).factor}x"


def _factor(row: Row) -> str:
    below, above = directions(row["unit"], row["better"])
    factor = _shown(row).factor
    return f"{factor}x" if float(factor) == 1 else f"{factor}x {below if row['ratio'] < 1 else above}"


def _interval(row: Row) -> str:
    if math.isnan(row["low"]):
        return "no interval"
    if row.get("test") == "exact":
        return "exact"
    shown = _shown(row)
    return f"95% CI {shown.low}-{shown.high}"


def _decimals(factor: float, interval_width: float) -> int:
    """A small change gets a third decimal, unless its interval is too wide to support one."""
    if factor < 1.1 and not interval_width > 0.2:
        return 3
    return 2 if factor < 10 else 1 if factor < 100 else 0


def sentence(row: Row) -> str:
    """A comparison as a sentence that claims no more than its verdict."""
    metric = "" if row["metric"] == "time" else f" ({spoken(row['metric'])})"
    opening = f"On {row['benchmark']}{metric}"
    if row.get("test") == "mean":
        opening = f"As a geometric mean of {row['n']} benchmarks{metric}"
    elif row["benchmark"] in UNNAMED:
        if not metric and row["verdict"] != "inconclusive" and row["ratio"] > 0:
            return f"{_claim(row)}."
        opening = f"In {spoken(row['metric'])}"
    return f"{opening}, {_claim(row)}."


def _claim(row: Row) -> str:
    candidate, baseline = row["candidate"], row["baseline"]
    if row["verdict"] == "invalid":
        return f"{candidate} cannot be compared with {baseline}: the measurement is invalid"
    if row.get("test") == "hang":
        hanging, working = (candidate, baseline) if row["verdict"] == "regressed" else (baseline, candidate)
        return f"{hanging} gives no answer within the timeout, where {working} does"
    if row["verdict"] == "equivalent":
        return f"{candidate} is equivalent to {baseline}: {change(row)}"
    if row["verdict"] == "inconclusive":
        return f"it is open whether {candidate} differs from {baseline}: it measured {change(row)}"
    if not row["ratio"] > 0:
        return f"going from {baseline} to {candidate} takes it from {change(row)}"
    verb = "has" if directions(row["unit"], row["better"])[0] == "less" else "is"
    return f"{candidate} {verb} {_factor(row)} than {baseline} ({_interval(row)})"


def step(row: Row) -> str:
    """Where in a history a change lies, and its size."""
    if row.get("kind") != "spread":
        return f"at {revision(row['revision'])}: {change(row)}"
    ending = ", and it still goes on" if row.get("goes_on") else ""
    return f"creep from {revision(row['parent'])} to {revision(row['revision'])}: {change(row)} in all{ending}"
