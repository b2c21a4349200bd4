"""Reads result files, ours and other tools', into one tidy frame. Reading never runs anything from a file."""

from collections.abc import Callable, Mapping

import pandas as pd

from rubylab.readers import frames, tidy_csv
from rubylab.readers.inputs import Input, read_all
from rubylab.readers.merge import merge
from rubylab.readers.reading import Reading


def load(
    *inputs: Input, columns: Mapping[str, str] | None = None, unit: str | None = None, paired: bool = False
) -> pd.DataFrame:
    """One row per run and metric, where a run is one independent replicate.

    An input is a file, a folder, a glob, or "NAME=GLOB", which makes those files the runs of the variant NAME.
    For CSV files, `columns` maps our column names to the file's, `unit` gives the unit of its values, and `paired`
    says that rows with one `round` were measured together.

    `attrs` holds the `warnings` of reading, each file's `metadata`, and each variant's `environments`.
    """
    return _load(inputs, tidy_csv.Options(columns or {}, unit, paired), frames.runs_frame)


def load_samples(*inputs: Input) -> pd.DataFrame:
    """One row per slice, request or iteration, warm-up included. These are for plots and diagnosis, not replicates."""
    return _load(inputs, tidy_csv.Options(), frames.samples_frame)


def _load(
    inputs: tuple[Input, ...], options: tidy_csv.Options, build: Callable[[list[Reading]], pd.DataFrame]
) -> pd.DataFrame:
    warnings: list[str] = []
    readings = merge(read_all(inputs, options, warnings), warnings)
    frame = build(readings)
    frame.attrs = {
        "warnings": list(dict.fromkeys(warnings)),
        "variants": list(dict.fromkeys(run.variant for reading in readings for run in reading.runs)),
        "metadata": _Shared({reading.source: reading.metadata | {"format": reading.format} for reading in readings}),
        "environments": _Shared({reading.source: reading.environments for reading in readings}),
    }
    return frame


class _Shared(dict[str, object]):
    """pandas copies `attrs` deeply at every step, which would make a large study slow to explore."""

    def __deepcopy__(self, memo: object) -> "_Shared":
        return self
