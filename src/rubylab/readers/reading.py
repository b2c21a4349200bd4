"""What every reader returns. A reader's one decision is what counts as a Run: one independent replicate."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rubylab.codes import Codes
from rubylab.metrics import METRICS
from rubylab.notes import Note

# Console text has four digits or more, so rounding moves a value by no more than this share.
PRINTED_PRECISION = 6e-4


def with_plain_spaces(label: str) -> str:
    return re.sub("[\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}]", "", re.sub(r"[^\S\n]", " ", label))


class Value(NamedTuple):
    metric: str
    unit: str
    value: float
    better: str = "lower"
    # About this metric alone. What concerns the whole run is in the run's own warnings.
    warning: Note | None = None
    # By their names in `schema.FACTORS`.
    factors: Mapping[str, float] = MappingProxyType({})

    @classmethod
    def of(cls, metric: str, value: float) -> "Value":
        """A value of a registered metric, in that metric's unit."""
        return cls(metric, METRICS[metric].unit, value, METRICS[metric].better)


@dataclass
class Series:
    """Observations inside one run, in the order they were made. They are never replicates."""

    metric: str
    values: ArrayLike
    unit: str = "s"
    phase: str = "measure"
    # Seconds since the round began, or a function that writes them into an array when they are asked for.
    at: ArrayLike | Callable[[NDArray[np.float64]], None] | None = None
    calls: ArrayLike | None = None  # how many calls each value is the mean of
    client: ArrayLike | None = None
    gc_time: ArrayLike | None = None  # seconds per call
    allocations: ArrayLike | None = None  # objects per call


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
    # How often its verdict could have been looked at to decide on more rounds.
    planned_looks: int = 1
    # Each of these four is None where the source does not say. `jit` is "none" for CRuby's interpreter.
    at: datetime | None = None
    revision: str | None = None
    ruby: str | None = None
    jit: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    warnings: list[Note] = field(default_factory=list)
    invalid: Note | None = None
    series: list[Series] = field(default_factory=list)
    # Where `values` is only a placeholder, this works them out from the series. `load_samples` is spared that.
    summarize: Callable[[], list[Value]] | None = None
    # False where `variant` is only the file's name or a Ruby's version.
    labelled: bool = True
    # Its first value, as another format of the same tool would give it.
    value_elsewhere: float = math.nan
    # Where a file states the order of its variants and metrics, those with lower ranks come first.
    variant_rank: float = math.inf
    metric_rank: float = math.inf


class Fact(NamedTuple):
    """Something that was recorded about how a variant was measured."""

    title: str
    # The machine and the workload should be the same for all variants. The rest may differ between variants, but
    # not between the files of one variant.
    kind: Literal["machine", "workload", "variant", "compiler flags"] = "variant"
    # The benchmark whose source text it is.
    code_of: str | None = None


@dataclass(frozen=True)
class Format:
    """What sets a format apart when several files are made into one study."""

    name: str
    # One run may be kept in two formats of one tool.
    tool: str
    # What its runs are, in the plural. A table says that its `n` counts these.
    replicates: str
    # Its variants have names that the user chose, so a file with several needs no help from its path.
    names_variants: bool = False
    # The files' paths may name their variants.
    named_by_path: bool = True
    # Its own order of variants says which is the baseline, whatever they are called.
    states_baseline: bool = False
    # Gets all readings of this format, to settle what only they together can show.
    reconcile: Callable[[list["Reading"]], None] | None = None


@dataclass
class Rows:
    """The rows of a table. Each Run of its Reading then stands for all rows with its labels and kind of value."""

    run_of_row: Codes
    # -1 where a row has none yet.
    rounds: NDArray[np.int64]
    # Columns of the frame, by their names in the schema, and the file's own.
    columns: dict[str, Any]
    parameters: dict[str, Any]
    # Each row's place in `notes`, which are its warnings and why it is invalid.
    notes_of_row: Codes
    notes: list[tuple[list[Note], Note | None]]


@dataclass
class Reading:
    """One file. `environments` holds each variant's facts."""

    format: Format
    runs: list[Run]
    metadata: dict[str, Any] = field(default_factory=dict)
    environments: dict[str, dict[Fact, str]] = field(default_factory=dict)
    warnings: list[Note] = field(default_factory=list)
    source: str = ""
    # The variant that all of its runs are to be, from NAME=GLOB or from the file's path.
    given_name: str | None = None
    rows: Rows | None = None
    # The place, among what the user typed, of the file, folder or glob that it came from.
    typed_as: int = 0

    def facts_by_title(self) -> dict[str, dict[str, str]]:
        return {name: {fact.title: text for fact, text in facts.items()} for name, facts in self.environments.items()}

    def rename_variants(self, name: str) -> None:
        """Makes all of its runs those of one variant."""
        merged: dict[Fact, str] = {}
        for variant, facts in self.environments.items():
            for fact, text in facts.items():
                if merged.setdefault(fact, text) != text:
                    merged[fact._replace(title=f"{fact.title} of {variant}")] = text
        self.environments = {name: merged}
        for run in self.runs:
            run.variant = name
