"""Before and after, where only a heading, a file's name or its folder says which is which."""

import functools
import operator
import re
from collections import Counter, defaultdict
from pathlib import PurePath

from rubylab.readers.reading import Reading

BASELINES = ("before", "old", "master", "main", "trunk", "baseline")
SIDES = (*BASELINES, "after", "new", "patched", "patch", "branch", "pr")
# These name their variants themselves, so a file with several needs no help.
_SELF_NAMING = ("rubylab", "CSV")

Named = list[tuple[str | None, Reading]]


def name_by_path(named: Named, warnings: list[str]) -> Named:
    """Runs with one label count as repeats of one thing, which would blend a before with an after."""
    readings = [reading for name, reading in named if name is None and _is_plain(reading)]
    if len(readings) < max(len(named), 2):
        return named
    sides = _sides([reading.source for reading in readings])
    if sides and _share_a_label(sides, readings):
        order = sorted(dict.fromkeys(sides), key=lambda side: side not in BASELINES)
        counts = " and ".join(f"{sides.count(side)} as {side!r}" for side in order)
        warnings.append(f"The files were told apart by their paths: {counts}. To choose, give each as NAME=GLOB.")
        return [(side, reading) for side in order for own, reading in zip(sides, readings, strict=True) if own == side]
    folders = [str(PurePath(reading.source).parent) for reading in readings]
    if _share_a_label(folders, readings) and not any(reading.format in _SELF_NAMING for reading in readings):
        example = " ".join(f"{PurePath(folder).name or 'here'}={folder}" for folder in [*dict.fromkeys(folders)][:2])
        warnings.append(
            "Runs with the same label in different folders were taken as repeats of one thing. If the folders are "
            f"what you want to compare, name them: {example}"
        )
    return named


def _is_plain(reading: Reading) -> bool:
    variants = {run.variant for run in reading.runs}
    if len(variants) > 1 and (reading.format in _SELF_NAMING or variants <= set(SIDES)):
        return False
    return not reading.cohort


def _sides(sources: list[str]) -> list[str] | None:
    """Each path's one word for a side. A word that all paths hold, as in old-logs/before.txt, says nothing."""
    words = [Counter(word for word in re.findall("[a-z]+", source.lower()) if word in SIDES) for source in sources]
    common = functools.reduce(operator.and_, words)
    own = [each - common for each in words]
    return [min(each) for each in own] if all(len(each) == 1 for each in own) else None


def _share_a_label(groups: list[str], readings: list[Reading]) -> bool:
    seen = defaultdict[tuple[str | None, str], set[str]](set)
    for group, reading in zip(groups, readings, strict=True):
        for run in reading.runs:
            seen[run.benchmark, run.variant].add(group)
    return any(len(found) > 1 for found in seen.values())
