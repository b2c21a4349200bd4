"""The columns of the frames that rubylab builds. docs/verdicts.md says what each one means.

Whatever a verdict depends on is a column, so that it survives a filter, a sort, `concat` and a CSV file.
"""

from typing import NamedTuple


class Column(NamedTuple):
    name: str
    dtype: str = "str"
    # A user's CSV may hold it under another title, which `--column` maps to this one.
    mappable: bool = True
    # It only describes the run. No verdict reads it, so a parameter of the same name may take its place.
    descriptive: bool = False


# The time per call in each quarter of a run's slices, against the whole. They show the noise inside its process.
QUARTERS = ("quarter1_factor", "quarter2_factor", "quarter3_factor", "quarter4_factor")
# The same, without collections, in the turns in which the machine was quick and in those in which it was slow.
MOMENTS = ("quick_factor", "slow_factor")
# How the time per call differs within a run: its later half and its long slices against the whole, and a witness's
# later half against the age at which other processes end. `stats.self_check` compares them between variants.
# The last is for peak memory: that at the end of the run against that after the calls which all variants made.
FACTORS = ("late_factor", "long_factor", "old_factor", *MOMENTS, *QUARTERS, "last_peak_factor")

# What `load` gives: one row for each run and metric. A benchmark's parameters stand between the two parts.
BEFORE_PARAMETERS = (
    Column("benchmark"),
    Column("variant"),
    Column("round", "int64"),
    Column("seed"),
    Column("metric"),
    Column("unit"),
    Column("value", "float64"),
)
AFTER_PARAMETERS = (
    Column("better"),
    Column("pair"),
    Column("host"),
    Column("source", mappable=False),
    Column("floor", "float64", mappable=False),
    Column("warning", mappable=False),
    Column("invalid", mappable=False),
    Column("at", "datetime64[us, UTC]", descriptive=True),
    Column("revision", descriptive=True),
    Column("ruby", descriptive=True),
    Column("jit", descriptive=True),
    Column("notes_json", mappable=False),
    Column("variant_order", "int64", mappable=False),
    Column("metric_order", "int64", mappable=False),
    Column("planned_looks", "int64", mappable=False),
    *(Column(name, "float64", mappable=False) for name in FACTORS),
)
RUNS = BEFORE_PARAMETERS + AFTER_PARAMETERS
# A benchmark with parameters also has this column: its name without them.
FAMILY = "family"

# What `load_samples` gives: one row for each slice, request or iteration.
SAMPLES = (
    *("benchmark", "variant", "round", "seed", "metric", "unit", "phase", "value", "at", "calls", "client"),
    *("pair", "invalid", "gc_time", "allocations", "variant_order", "metric_order"),
)
# The columns that tell one run's samples from another's, and those that are the same throughout a run.
RUN_KEY = ("benchmark", "variant", "round")
RUN_LABELS = (*RUN_KEY, "seed", "pair", "invalid", "variant_order")

SIDES = ("baseline", "candidate")
# What `compare` gives: one row for each benchmark, metric and candidate. CSV output has the first part, and JSON
# output has that and `notes`. Both end with `replicates`, which says what `n` counts.
PRINTED_COMPARISONS = (
    *("benchmark", "metric", "unit", "better", "baseline", "candidate", "baseline_value", "candidate_value"),
    *("ratio", "low", "high", "p", "n", "verdict", "warnings", "p_holm", "method"),
)
COMPARISONS = (
    *(*PRINTED_COMPARISONS, "se", "df", "notes", "test", "margin", "replicates", "is_size"),
    *("on_curve", "baseline_error", "candidate_error"),
)

# What a history has: a row for each benchmark and measured revision, and one for each lasting change. `place` counts
# the revisions of the range, or the nights, from 0.
POINTS = ("benchmark", "revision", "ratio", "low", "high", "metric", "against", "level", "place", "subject", "value")
STEPS = (
    *("benchmark", "revision", "ratio", "low", "high", "verdict", "subject", "parent", "kind", "candidates", "new"),
    *("metric", "unit", "better", "baseline_value", "candidate_value", "place", "warnings", "notes"),
    *("goes_on", "margin"),
)
# A table without steps must have the same types, or code that works on one history fails on the next.
STEP_TYPES = {"ratio": float, "low": float, "high": float, "place": int}
