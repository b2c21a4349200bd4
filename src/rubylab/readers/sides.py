"""Files with the same labels are repeats only where their names and their figures both say so. Otherwise they are the
sides of a comparison, or we ask."""

import statistics
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import file_names, repeats, side_words
from rubylab.readers.reading import Reading

Label = tuple[str | None, str]


def name_by_path(readings: list[Reading], warnings: list[Note]) -> None:
    """Gives each reading that is a side the name that its path suggests."""
    unnamed = [reading for reading in readings if reading.given_name is None and reading.format.named_by_path]
    for files in _sharing_labels(unnamed):
        stems = file_names.stems([reading.source for reading in files])
        names = dict.fromkeys(stems)
        if len(names) == 1 or any(map(_has_its_sides, files)):
            _doubt_figures(files)
        elif "" in names or file_names.form_a_grid(set(names)):
            _doubt(files, says.repeats_unclear(places=[reading.source for reading in files], spread=None))
        else:
            warnings.append(
                says.named_by_path(files_by_variant={name: stems.count(name) for name in side_words.in_order([*names])})
            )
            for reading, stem in zip(files, stems, strict=True):
                reading.given_name = stem
            for name in names:
                _doubt_figures([reading for reading in files if reading.given_name == name])


def _labels(reading: Reading) -> set[Label]:
    return {(run.benchmark, run.variant) for run in reading.runs}


def _sharing_labels(readings: list[Reading]) -> list[list[Reading]]:
    """Each set of two files or more that labels connect."""
    groups: list[tuple[set[Label], list[int]]] = []
    for at, reading in enumerate(readings):
        labels, members = _labels(reading), [at]
        for joined in [group for group in groups if not group[0].isdisjoint(labels)]:
            groups.remove(joined)
            labels, members = labels | joined[0], joined[1] + members
        groups.append((labels, members))
    return [[readings[at] for at in sorted(members)] for _, members in groups if len(members) > 1]


def _has_its_sides(reading: Reading) -> bool:
    variants = {run.variant for run in reading.runs}
    return len(variants) > 1 and (reading.format.names_variants or side_words.has_baseline(variants))


def _doubt_figures(files: list[Reading]) -> None:
    """Our own results record their code, and a round's processes are compared only with each other."""
    by_label = defaultdict[object, list[float]](list)
    for reading in (reading for reading in files if not reading.format.states_baseline):
        for label, value in _typical_values(reading):
            by_label[label].append(value)
    if spread := max(filter(None, map(repeats.disagreement, by_label.values())), default=None):
        _doubt(files, says.repeats_unclear(places=[reading.source for reading in files], spread=spread))


def _typical_values(reading: Reading) -> Iterator[tuple[object, float]]:
    values = defaultdict[object, list[float]](list)
    rows = reading.rows
    medians = pd.Series(rows.columns["value"]).groupby(rows.run_of_row).median() if rows else None
    for at, run in enumerate(reading.runs):
        summary = run.summarize() if run.summarize else run.values
        own = summary[0].value if medians is None else medians[at]
        values[run.benchmark, run.variant, run.values[0].metric].append(float(own))
    return ((label, statistics.median(own)) for label, own in values.items())


def _doubt(files: list[Reading], doubt: Note) -> None:
    for run in (run for reading in files for run in reading.runs):
        run.warnings = [*run.warnings, doubt]
