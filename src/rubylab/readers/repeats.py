"""Whether runs with one label are evidently repeats of one thing, going by their figures and by their numbering."""

from collections.abc import Collection, Sequence

# Processes of one program seldom differ by more than the first factor, and hardly ever by the second.
USUAL_SPREAD, MAX_SPREAD = 1.1, 1.5


def disagreement(values: Sequence[float]) -> float | None:
    """The factor between values, in the order in which they came, if they lie too far apart or fall into two lots."""
    if len(values) < 2 or min(values) <= 0:
        return None
    spread = max(values) / min(values)
    if spread > MAX_SPREAD:
        return spread
    # Among four or more, a single odd one is a bad run.
    cuts = range(1, len(values)) if len(values) < 4 else range(2, len(values) - 1)
    return spread if any(_lie_apart(values[:cut], values[cut:]) for cut in cuts) else None


def _lie_apart(*lots: Sequence[float]) -> bool:
    lower, upper = sorted(lots, key=min)
    within = max(max(lot) / min(lot) for lot in lots)
    return min(upper) / max(lower) > max(USUAL_SPREAD, within**2)


def count_runs(numbers: Collection[int]) -> bool:
    """Whether they count up from the start, as a run's number does and a size or a version does not. A few may be
    missing."""
    return min(numbers) <= 1 and max(numbers) <= len(set(numbers)) + len(set(numbers)) // 4
