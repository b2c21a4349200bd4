"""Makes one study of several files: names what they left unnamed, numbers their rounds, and says where they differ."""

import math
from collections import defaultdict

from rubylab.errors import InputError
from rubylab.readers import sides
from rubylab.readers.reading import Reading, Run

MACHINE_FACTS = ("host", "cpu", "cores", "kernel", "mitigation ", "compiler", "code of ", "data of ")


def merge(named: list[tuple[str | None, Reading]], warnings: list[str]) -> list[Reading]:
    named = _without_repeats(named, warnings)
    readings = [reading for _, reading in named]
    _drop_reprints(readings)
    _share_titles(readings)
    named = sides.name_by_path([(name, reading) for name, reading in named if reading.runs], warnings)
    readings = [reading for _, reading in named]
    _name_cohorts([reading for name, reading in named if name is None and reading.cohort])
    _apply_names([(name, reading) for name, reading in named if name is not None])
    _name_benchmarks(readings)
    _number_rounds(readings)
    _check_units(readings)
    warnings += [warning for reading in readings for warning in reading.warnings]
    warnings += _missing_shards(readings) + _differences(readings)
    return readings


def _without_repeats(named: list[tuple[str | None, Reading]], warnings: list[str]) -> list[tuple[str | None, Reading]]:
    """One run kept as console text and as JSON would pass for two replicates that agree wonderfully."""
    kept: list[tuple[str | None, Reading]] = []
    for name, reading in named:
        twin = next((old for old_name, old in kept if old_name == name and _same_run(old, reading)), None)
        if twin:
            warnings.append(f"{reading.source} holds the same run as {twin.source}, which was read in its place.")
        else:
            kept.append((name, reading))
    return kept


def _same_run(one: Reading, other: Reading) -> bool:
    if (
        one.format == other.format
        or one.format.split()[0] != other.format.split()[0]
        or len(one.runs) != len(other.runs)
    ):
        return False
    return all(
        ours.variant == theirs.variant and math.isclose(ours.values[0].value, theirs.values[0].value, rel_tol=6e-4)
        for ours, theirs in zip(one.runs, other.runs, strict=True)
    )


def _drop_reprints(readings: list[Reading]) -> None:
    """With `save!`, each log's comparison prints the earlier items again, and they are no new runs."""
    known = defaultdict[str, list[float]](list)
    for run in (run for reading in readings for run in reading.runs if run.reprinted_within is None):
        known[run.variant].append(run.values[0].value)

    def is_new(run: Run) -> bool:
        if run.reprinted_within is None:
            return True
        value = run.values[0].value
        seen = any(math.isclose(value, other, rel_tol=run.reprinted_within + 6e-4) for other in known[run.variant])
        known[run.variant].append(value)
        return not seen

    for reading in readings:
        reading.runs = [run for run in reading.runs if is_new(run)]


def _share_titles(readings: list[Reading]) -> None:
    """A log that was saved without its prompt or heading measures the same thing as one that kept it."""
    titles = defaultdict[tuple[str, str], set[str]](set)
    for reading in readings:
        for run in reading.runs:
            titles[reading.format, run.variant].update([run.benchmark] if run.benchmark else [])
    for reading in readings:
        if not any(run.benchmark for run in reading.runs):
            found = {title for run in reading.runs for title in titles[reading.format, run.variant]}
            for run in reading.runs if len(found) == 1 else []:
                run.benchmark = min(found)


def _rename(reading: Reading, name: str) -> None:
    merged: dict[str, str] = {}
    for variant, facts in reading.environments.items():
        for key, text in facts.items():
            merged[key if merged.get(key, text) == text else f"{key} of {variant}"] = text
    reading.environments = {name: merged}
    for run in reading.runs:
        run.variant = name


def _name_cohorts(readings: list[Reading]) -> None:
    """By the first setting, and then only by those that tell more files apart."""
    cohorts = [reading.cohort or {} for reading in readings]
    keys: list[str] = []
    for key in cohorts[0] if cohorts else []:
        groups = [len({tuple(cohort[k] for k in chosen) for cohort in cohorts}) for chosen in (keys, [*keys, key])]
        if not keys or groups[1] > groups[0]:
            keys.append(key)
    for reading, cohort in zip(readings, cohorts, strict=True):
        _rename(reading, ", ".join([reading.runs[0].variant, *(f"{key}={cohort[key]}" for key in keys[1:])]))


def _apply_names(named: list[tuple[str, Reading]]) -> None:
    """NAME=GLOB. Where one name's files have several labels, those become benchmarks."""
    labels = defaultdict[str, set[str]](set)
    for name, reading in named:
        labels[name].update(run.variant for run in reading.runs if run.labelled)
    fold = any(len(own) > 1 for own in labels.values())
    for name, reading in named:
        for run in reading.runs if fold else []:
            run.benchmark = f"{run.benchmark} / {run.variant}" if run.benchmark else run.variant
        _rename(reading, name)


def _name_benchmarks(readings: list[Reading]) -> None:
    """Files that name no benchmark measure the same one if they share a label, or each have only one."""
    groups: list[tuple[set[str], list[Run], str]] = []
    unnamed = [(reading, [run for run in reading.runs if run.benchmark is None]) for reading in readings]
    lone = ""  # stands for "any file with a single label"
    for reading, runs in sorted(
        (pair for pair in unnamed if pair[1]), key=lambda pair: -len({r.variant for r in pair[1]})
    ):
        labels = {run.variant for run in runs}
        group = next((group for group in groups if group[0] & labels), None)
        if group is None and len(labels) == 1:
            labels.add(lone)
            group = next((group for group in groups if lone in group[0]), None)
        if group is None:
            groups.append(group := (set(), [], reading.source))
        group[0].update(labels)
        group[1].extend(runs)
    stems = [source.rpartition("/")[2] for _, _, source in groups]
    for (_, runs, source), stem in zip(groups, stems, strict=True):
        for run in runs:
            run.benchmark = "benchmark" if len(groups) == 1 else stem if stems.count(stem) == 1 else source


def _number_rounds(readings: list[Reading]) -> None:
    """A file keeps its own numbers, as shards need, unless an earlier file has used them."""
    taken: defaultdict[tuple[str | None, str, str], set[int]] = defaultdict(set)
    for reading in readings:
        keyed = [((run.benchmark, run.variant, run.values[0].metric), run) for run in reading.runs]
        clash = any(run.round in taken[key] for key, run in keyed)
        following = {key: max(taken[key], default=-1) + 1 for key in {key for key, _ in keyed}}
        shift = max(following.values()) if clash else 0
        for key, run in keyed:
            if run.round is not None:
                run.round += shift
                following[key] = max(following[key], run.round + 1)
        for key, run in keyed:
            if run.round is None:
                run.round = following[key]
                following[key] += 1
            taken[key].add(run.round)


def _check_units(readings: list[Reading]) -> None:
    seen: dict[tuple[str | None, str], tuple[str, str]] = {}
    for reading in readings:
        for benchmark, metric, unit in {(run.benchmark, v.metric, v.unit) for run in reading.runs for v in run.values}:
            first, source = seen.setdefault((benchmark, metric), (unit, reading.source))
            if first != unit:
                raise InputError(
                    f"mixed units: {metric} is in {first!r} in {source}, but in {unit!r} in {reading.source}"
                )


def _missing_shards(readings: list[Reading]) -> list[str]:
    shards = {reading.metadata["settings"].get("shard") for reading in readings if reading.format == "rubylab"} - {None}
    wanted = {
        f"{index + 1}/{count}" for count in {int(shard.split("/")[1]) for shard in shards} for index in range(count)
    }
    missing = sorted(wanted - shards)
    return [f"Shard {', '.join(missing)} is not among the inputs, so its rounds are missing."] if missing else []


def _differences(readings: list[Reading]) -> list[str]:
    """What differs between files. A Ruby or a gem may differ between variants, but not within one."""
    values: defaultdict[tuple[str, str | None], dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for reading in readings:
        for variant, facts in reading.environments.items():
            for key, text in facts.items():
                values[key, None if key.startswith(MACHINE_FACTS) else variant][reading.source][text] = None
    warnings = []
    for (key, of_variant), by_source in values.items():
        distinct = {" and ".join(sorted(texts)): source for source, texts in reversed(by_source.items())}
        if len(distinct) > 1:
            listed = "; ".join(f"{text[:160]!r} in {source}" for text, source in reversed(distinct.items()))
            warnings.append(f"The inputs differ in {key}{f' of {of_variant!r}' if of_variant else ''}: {listed}.")
    return warnings
