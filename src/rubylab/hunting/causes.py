"""What a document must have for a slowdown to show, and whether two leads have one cause."""

from dataclasses import dataclass, field
from typing import Any

from rubylab.hunting.shapes import FEATURES, INTENSITIES, OF_STRINGS, PLAIN, Shape

# A lead that is this many times as strong as a known one, in logarithms, has something more to it.
STRONGER = 1.6
# A weaker lead than this, which has only some of a known one's needs, is that one thinned out.
MAX_THINNED = 0.18


@dataclass
class Cause:
    # For each feature that matters, the values at which the effect shows.
    needs: dict[str, list[Any]]
    # The features that were varied without losing the effect.
    ignores: list[str] = field(default_factory=list)
    # The logarithm of the ratio, as the screen saw it, whichever way it goes.
    strength: float = 1.0
    # Where it was seen only on a part of the user's payload: the keys and values that it needs as they are.
    quotes: list[str] | None = None
    # False if the time ran out, so that `needs` has all that was left of its document.
    is_narrowed: bool = True

    @property
    def marks(self) -> dict[str, list[Any]]:
        """The needs by which it is known again. Escapes are one cause in keys and in values, dense or sparse."""
        is_of_strings = any(name in self.needs for name in OF_STRINGS)
        # Several kinds of value beside another need are just those that are cheap enough to let it show.
        is_loose = len(self.needs) > 1 and len(self.needs.get("values", [])) > 1
        implied = ("values",) * (is_of_strings or is_loose) + INTENSITIES
        return {name: values for name, values in self.needs.items() if name not in implied}

    def explains(self, features: Shape, strength: float) -> bool:
        has_marks = all(name in features and _agrees(name, [features[name]], own) for name, own in self.marks.items())
        return has_marks and strength <= STRONGER * self.strength

    def takes_in(self, other: "Cause") -> bool:
        """Whether a later lead is this one again."""
        if self.quotes is not None or other.quotes is not None:
            return self.quotes == other.quotes
        if self._has_all_of(other) and other._has_all_of(self):
            return True
        if other._has_all_of(self):
            return other.strength <= STRONGER * self.strength
        return self._has_all_of(other) and bool(other.marks) and other.strength < MAX_THINNED

    def _has_all_of(self, other: "Cause") -> bool:
        own = self.marks
        return all(name in own and _agrees(name, own[name], values) for name, values in other.marks.items())


def _agrees(name: str, values: list[Any], others: list[Any]) -> bool:
    """Amounts agree if they overlap, or lie on the same side of the plain one."""
    if not FEATURES[name].is_ordered:
        return bool({*values} & {*others}) or "mixed" in values
    both = [*values, *others]
    overlap = values[0] <= others[-1] and others[0] <= values[-1]
    return bool(overlap or min(both) > PLAIN[name] or max(both) < PLAIN[name])
