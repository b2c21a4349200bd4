"""Before and after, where only a file's name or its folder says which is which."""

import functools
import operator
import re
from collections import Counter, defaultdict
from pathlib import PurePath

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import side_words
from rubylab.readers.reading import Reading

BASELINES = ("before", "old", "master", "main", "trunk", "baseline")
SIDES = (*BASELINES, "after", "new", "patched", "patch", "branch", "pr")


def name_by_path(readings: list[Reading], pool: bool, warnings: list[Note]) -> list[Reading]:
    """Runs with one label count as repeats of one thing, which would blend a before with an after.

    Gives each reading the name that its path suggests, and returns them with the baseline's first.
    """
    if len(readings) < 2 or not all(_needs_a_name(reading) for reading in readings):
        return readings
    sides = _sides([reading.source for reading in readings])
    if sides and _shared_labels(sides, readings):
        order = sorted(dict.fromkeys(sides), key=lambda side: side not in BASELINES)
        warnings.append(says.named_by_path(files_by_variant={side: sides.count(side) for side in order}))
        for side, reading in zip(sides, readings, strict=True):
            reading.given_name = side
        return [reading for side in order for reading in readings if reading.given_name == side]
    folders = [str(PurePath(reading.source).parent) for reading in readings]
    if not pool and not any(reading.format.names_variants for reading in readings):
        doubt = says.folders_pooled(folders=list(dict.fromkeys(folders)))
        shared = _shared_labels(folders, readings)
        warnings += [doubt] if shared else []
        for run in (run for reading in readings for run in reading.runs if (run.benchmark, run.variant) in shared):
            run.warnings = [*run.warnings, doubt]
    return readings


def _needs_a_name(reading: Reading) -> bool:
    if reading.given_name is not None or not reading.format.named_by_path:
        return False
    variants = {run.variant for run in reading.runs}
    has_its_sides = len(variants) > 1 and (reading.format.names_variants or side_words.has_baseline(variants))
    return not has_its_sides


def _sides(sources: list[str]) -> list[str] | None:
    """Each path's one word for a side. A word that all paths hold, as in old-logs/before.txt, says nothing."""
    words = [Counter(word for word in re.findall("[a-z]+", source.lower()) if word in SIDES) for source in sources]
    common = functools.reduce(operator.and_, words)
    own = [each - common for each in words]
    return [min(each) for each in own] if all(len(each) == 1 for each in own) else None


def _shared_labels(groups: list[str], readings: list[Reading]) -> set[tuple[str | None, str]]:
    seen = defaultdict[tuple[str | None, str], set[str]](set)
    for group, reading in zip(groups, readings, strict=True):
        for run in reading.runs:
            seen[run.benchmark, run.variant].add(group)
    return {label for label, found in seen.items() if len(found) > 1}
