"""Reads result files, ours and other tools', into one tidy frame. Reading never runs anything from a file."""

from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from rubylab import notes
from rubylab.notes import Note
from rubylab.readers import frames
from rubylab.readers.inputs import Input, anchored, flatten, read_all
from rubylab.readers.merge import merge
from rubylab.readers.options import Options
from rubylab.readers.reading import Reading


def load(
    *inputs: Input | Iterable[Input],
    columns: Mapping[str, str] | None = None,
    unit: str | None = None,
    paired: bool = False,
    better: str | None = None,
    variants_from: str | None = None,
    pool: bool = False,
) -> pd.DataFrame:
    """One row per run and metric, where a run is one independent replicate.

    An input is a file, a folder, a glob, "NAME=GLOB", which makes those files the runs of the variant NAME, or a list
    of these. For CSV files, `columns` maps our column names to the file's, `unit` gives the unit of its values, and
    `paired` says that rows with one `round` were measured together. `better` is "lower" or "higher", for a unit whose
    direction is not known. `variants_from` is "labels" or "sections" for pasted text, and "columns" for a wide table.
    `pool` takes runs with one label as repeats, although they seem to be of different code.

    `attrs` holds the `warnings` of reading and the same as `notes`, each file's `metadata`, and each variant's
    `environments`. It also has the `inputs` and the number of `rows` that they gave. No verdict depends on them.
    """
    return load_with(flatten(inputs), Options(columns or {}, unit, paired, better, variants_from, pool))


def load_with(inputs: list[Input], options: Options) -> pd.DataFrame:
    return _load(inputs, options, frames.runs_frame)


def load_samples(*inputs: Input | Iterable[Input]) -> pd.DataFrame:
    """One row per slice, request or iteration, warm-up included. These are for plots and diagnosis, not replicates."""
    return _load(flatten(inputs), Options(), frames.samples_frame)


def _load(inputs: list[Input], options: Options, build: Callable[[list[Reading]], pd.DataFrame]) -> pd.DataFrame:
    warnings: list[Note] = []
    readings = merge(read_all(inputs, options, warnings), options, warnings)
    frame = build(readings)
    facts = [fact for reading in readings for own in reading.environments.values() for fact in own]
    frame.attrs = {
        "warnings": notes.messages(warnings),
        "notes": notes.distinct(warnings),
        "inputs": [anchored(given) for given in inputs],
        "rows": len(frame),
        "variants": list(frames.variant_orders(readings)),
        "replicates": " and ".join(dict.fromkeys(each.format.replicates for each in readings)),
        "metadata": _Shared({each.source: each.metadata | {"format": each.format.name} for each in readings}),
        "environments": _Shared({each.source: each.facts_by_title() for each in readings}),
        "fact_kinds": _Shared({fact.title: fact.kind for fact in facts}),
    }
    return frame


class _Shared(dict[str, object]):
    """pandas copies `attrs` deeply at every step, which would make a large study slow to explore."""

    def __deepcopy__(self, memo: object) -> "_Shared":
        return self
