"""What every reader returns. A reader's one decision is what counts as a Run: one independent replicate."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import ArrayLike


class Value(NamedTuple):
    metric: str
    unit: str
    value: float
    better: str = "lower"
    warning: str | None = None


NO_TIME = Value("time", "s", math.nan)


@dataclass
class Series:
    """Observations inside one run, in the order they were made. They are never replicates."""

    metric: str
    values: ArrayLike
    unit: str = "s"
    phase: str = "measure"
    at: ArrayLike | None = None  # seconds since the round began
    calls: ArrayLike | None = None  # how many calls each value is the mean of
    client: ArrayLike | None = None


@dataclass
class Run:
    """`values` starts with the metric that is compared by default. Runs with one `pair` were measured together."""

    benchmark: str | None
    variant: str
    values: list[Value]
    round: int | None = None
    seed: str | None = None
    pair: str | None = None
    host: str | None = None
    floor: float = math.nan
    columns: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    invalid: str | None = None
    series: list[Series] = field(default_factory=list)
    # False where `variant` is only the file's name or a Ruby's version.
    labelled: bool = True
    # Set where the value was only reprinted from an earlier run: the share by which rounding may have moved it.
    reprinted_within: float | None = None


@dataclass
class Reading:
    """One file. `environments` holds, by variant, the facts that should match before runs are set side by side."""

    format: str
    runs: list[Run]
    metadata: dict[str, Any] = field(default_factory=dict)
    environments: dict[str, dict[str, str]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    # Settings that may tell this file's variant from the next file's, for formats that name none.
    cohort: dict[str, str] | None = None
    source: str = ""
