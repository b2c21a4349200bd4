"""The order of the variants, of which the first is the baseline. What the user typed outranks any word in a label."""

import itertools
import math
from operator import attrgetter

from rubylab.notes import reading as says
from rubylab.readers import side_words
from rubylab.readers.reading import Reading


def of_variants(readings: list[Reading]) -> list[str]:
    """Words such as "before" and "after" order only the variants that one input holds, if it states no order."""
    ordered: list[str] = []
    for _, group in itertools.groupby(readings, attrgetter("typed_as")):
        files = list(group)
        runs = (run for reading in files for run in sorted(reading.runs, key=attrgetter("variant_rank")))
        names = list(dict.fromkeys(run.variant for run in runs))
        ordered += names if any(map(_states_order, files)) else side_words.in_order(names)
    return list(dict.fromkeys(ordered))


def _states_order(reading: Reading) -> bool:
    is_stated = reading.format.states_baseline or reading.runs[0].variant_rank < math.inf
    return reading.given_name is None and is_stated


def settle_sides(sides: list[Reading]) -> None:
    """For files that their paths have named. A folder gives them no order, and a shell's `*` only the alphabet's."""
    names = list(dict.fromkeys(str(reading.given_name) for reading in sides))
    firsts = [next(reading for reading in sides if reading.given_name == name) for name in names]
    is_typed = len({reading.typed_as for reading in firsts}) == len(firsts)
    sources = [reading.source.casefold() for reading in sides]
    by_words = side_words.in_order(names)
    if is_typed and (sources != sorted(sources) or by_words[0] == names[0]):
        return
    if side_words.settle_order(names, both=is_typed):
        for reading in sides:
            reading.typed_as = sides[0].typed_as
        return
    doubt = says.baseline_unknown(variants=names)
    for run in (run for reading in sides for run in reading.runs):
        run.warnings = [*run.warnings, doubt]
