"""Units: how they are spelled in files, and how values are shown to people. Imports nothing else of ours."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

SECONDS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec", "millisecond", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s", "usec", "microseconds"], 1e-6),
    **dict.fromkeys(["ns", "nsec", "nanoseconds"], 1e-9),
    **dict.fromkeys(["min", "minutes"], 60.0),
}
BYTES = {"b": 1, "byte": 1, "bytes": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
CALL_RATES = {"i/s", "ips", "it/s", "iter/s", "iterations/s", "ops/s", "op/s", "calls/s"}
_SINGULAR = {"objects": "1 object", "queries": "1 query"}
COUNTS = {"objects", "count", "allocations", "allocs", "queries"}

_SCALES = {
    "s": [(1.0, "s"), (1e-3, "ms"), (1e-6, "\N{MICRO SIGN}s"), (1e-9, "ns")],
    "B": [(1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1.0, "B")],
}


def follows_speed(unit: str) -> bool:
    """Whether a slower machine could give another value."""
    return unit not in (*COUNTS, "B", "instructions", "runs")


def standard(value: float, unit: str) -> tuple[float, str]:
    """Times become seconds and sizes bytes. A rate of calls becomes the time of one call."""
    key = unit.strip().lower()
    if key in CALL_RATES:
        return (1 / value if value else 0.0), "s"
    if (per_call := re.sub(r"/(i|op|call)$", "", key)) in SECONDS:
        return value * SECONDS[per_call], "s"
    if key in BYTES:
        return value * BYTES[key], "B"
    return value, unit.strip()


def standardized(values: NDArray[np.float64], written: list[str], unit_of_value: NDArray[Any]) -> NDArray[np.float64]:
    """As `standard`, for many values. `unit_of_value` has the place of each one's unit in `written`."""
    scaled = values * np.array([standard(1, unit)[0] for unit in written], dtype=float)[unit_of_value]
    is_call_rate = np.array([unit.strip().lower() in CALL_RATES for unit in written])[unit_of_value]
    with np.errstate(over="ignore"):
        np.divide(1, values, out=scaled, where=is_call_rate & (values != 0))
    return np.asarray(scaled)


def in_title(title: str) -> str:
    """From titles such as "time (ms)" and "elapsed_ms"."""
    title = title.strip()
    if title.endswith((")", "]")) and (opening := re.search(r"[(\[]", title)):
        return title[opening.end() : -1]
    last = re.split(r"[ _]", title)[-1]
    if last.lower() in CALL_RATES:
        return last
    # A column that is called "b" holds no bytes.
    known = (last.lower() in SECONDS or last.lower() in BYTES) and (len(last) > 1 or last != title)
    return "per second" if is_rate(title) else last if known else ""


def is_rate(text: str) -> bool:
    """Whether a unit or a column's name speaks of work per second."""
    per_time = r"/ ?([mnu\u00b5\u03bc]?s(ec)?|second|min|minute|h|hr|hour|day)\b|per[ _](m?s\b|sec|min|hour)|throughput"
    return bool(re.search(per_time + r"|(^|[\W_])([fiqrt]ps|rpm|req_s)($|[\W_])", text, re.IGNORECASE))


def scale_for(value: float, unit: str) -> tuple[float, str]:
    """The divisor and unit in which a value of this size reads well."""
    scales = _SCALES.get(unit, [(1.0, unit)])
    # From here on, the next smaller unit would round it to 1,000.
    return next((scale for scale in scales if abs(value or 1) >= 0.9995 * scale[0]), scales[-1])


def quantity(value: float, unit: str) -> str:
    if not math.isfinite(value):
        return "-"
    divisor, name = scale_for(value, unit)
    scaled = value / divisor
    digits = f"{scaled:,.0f}" if abs(scaled) >= 99.95 or scaled == round(scaled) else f"{scaled:#.3g}"
    return _SINGULAR[name] if digits == "1" and name in _SINGULAR else f"{digits} {name}".strip()
