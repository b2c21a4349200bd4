"""Makes one study of several files: names what they left unnamed, and numbers their rounds.

It knows no format. What is special to one is in that format's reader, and is reached through its `Format`.
"""

import math
from collections import defaultdict
from typing import NamedTuple

from rubylab.errors import InputError
from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import order, sides
from rubylab.readers.differences import differences, doubt_pooled_code
from rubylab.readers.options import Options
from rubylab.readers.reading import PRINTED_PRECISION, Reading, Run
from rubylab.readers.rounds import number_rounds


def merge(readings: list[Reading], options: Options, warnings: list[Note]) -> list[Reading]:
    readings = _without_repeats(readings, warnings)
    for each in dict.fromkeys(reading.format for reading in readings):
        if each.reconcile:
            each.reconcile([reading for reading in readings if reading.format == each])
    readings = [reading for reading in readings if reading.runs]
    _share_titles(readings)
    named_by_user = {reading.source for reading in readings if reading.given_name is not None}
    if not options.pool:
        sides.name_by_path(readings, warnings)
    if by_path := [each for each in readings if each.given_name is not None and each.source not in named_by_user]:
        order.settle_sides(by_path)
    _apply_given_names(readings)
    _name_benchmarks(readings)
    number_rounds(readings)
    _check_units(readings)
    warnings += [warning for reading in readings for warning in reading.warnings]
    warnings += differences(readings)
    if not options.pool:
        doubt_pooled_code([reading for reading in readings if reading.source not in named_by_user])
    return readings


def _without_repeats(readings: list[Reading], warnings: list[Note]) -> list[Reading]:
    """One run kept as console text and as JSON would pass for two replicates that agree wonderfully."""
    kept: list[Reading] = []
    for reading in readings:
        original = next((earlier for earlier in kept if _same_run(earlier, reading)), None)
        if original:
            warnings.append(says.same_run_twice(file=reading.source, original=original.source))
        else:
            kept.append(reading)
    return kept


def _same_run(one: Reading, other: Reading) -> bool:
    if one.format.tool != other.format.tool or one.format == other.format:
        return False
    if one.given_name != other.given_name or len(one.runs) != len(other.runs):
        return False
    return all(
        run.variant == twin.variant
        and any(
            math.isclose(value, own, rel_tol=PRINTED_PRECISION)
            for value in (run.values[0].value, run.value_elsewhere)
            for own in (twin.values[0].value, twin.value_elsewhere)
        )
        for run, twin in zip(one.runs, other.runs, strict=True)
    )


def _share_titles(readings: list[Reading]) -> None:
    """A file that names no benchmark measures the one that its variants have in the other files of its format."""
    titles = defaultdict[tuple[str, str], set[str]](set)
    for reading in readings:
        for run in reading.runs:
            if run.benchmark:
                titles[reading.format.name, run.variant].add(run.benchmark)
    for reading in readings:
        if any(run.benchmark for run in reading.runs):
            continue
        variants = {run.variant for run in reading.runs}
        found = {title for variant in variants for title in titles[reading.format.name, variant]}
        if len(found) == 1:
            for run in reading.runs:
                run.benchmark = min(found)


def _apply_given_names(readings: list[Reading]) -> None:
    """Where one name's files have several labels of their own, those labels become benchmarks."""
    named = [(reading.given_name, reading) for reading in readings if reading.given_name is not None]
    labels = defaultdict[str, set[str]](set)
    for name, reading in named:
        labels[name].update(run.variant for run in reading.runs if run.labelled)
    labels_are_benchmarks = any(len(own) > 1 for own in labels.values())
    for name, reading in named:
        if labels_are_benchmarks:
            for run in reading.runs:
                run.benchmark = f"{run.benchmark} / {run.variant}" if run.benchmark else run.variant
        for run in reading.runs:
            # The sides are now the files, and so not their sections.
            run.warnings = [note for note in run.warnings if note["code"] != "sections_not_compared"]
        reading.rename_variants(name)


class _Unnamed(NamedTuple):
    """Runs whose benchmark has no name yet."""

    labels: set[str]
    runs: list[Run]
    source: str


def _name_benchmarks(readings: list[Reading]) -> None:
    groups = _unnamed_benchmarks(readings)
    file_names = [group.source.rpartition("/")[2] for group in groups]
    for group, file_name in zip(groups, file_names, strict=True):
        name = file_name if file_names.count(file_name) == 1 else group.source
        for run in group.runs:
            run.benchmark = name if len(groups) > 1 else "benchmark"


def _unnamed_benchmarks(readings: list[Reading]) -> list[_Unnamed]:
    """Files that name no benchmark measure the same one if they share a label, or each have only one."""
    any_single_label = ""
    files = []
    for reading in readings:
        if runs := [run for run in reading.runs if run.benchmark is None]:
            files.append(_Unnamed({run.variant for run in runs}, runs, reading.source))
    groups: list[_Unnamed] = []
    for file in sorted(files, key=lambda file: -len(file.labels)):
        group = next((group for group in groups if group.labels & file.labels), None)
        if group is None and len(file.labels) == 1:
            file.labels.add(any_single_label)
            group = next((group for group in groups if any_single_label in group.labels), None)
        if group is None:
            groups.append(file)
        else:
            group.labels.update(file.labels)
            group.runs.extend(file.runs)
    return groups


def _check_units(readings: list[Reading]) -> None:
    seen: dict[tuple[str | None, str], tuple[str, str]] = {}
    for reading in readings:
        kinds = {(run.benchmark, value.metric, value.unit) for run in reading.runs for value in run.values}
        for benchmark, metric, unit in kinds:
            first, source = seen.setdefault((benchmark, metric), (unit, reading.source))
            if first != unit:
                raise InputError(
                    f"mixed units: {metric} is in {first!r} in {source}, but in {unit!r} in {reading.source}"
                )
