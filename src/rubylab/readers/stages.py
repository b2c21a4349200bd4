"""A page that tells one benchmark's story: a baseline, and then a report after each change, with its own caption."""

from collections import Counter
from collections.abc import Sequence

from rubylab.readers import side_words
from rubylab.readers.captions import Place

# A side's word may stand a few lines above its report.
_NEAR_LINES = 3


def names(places: Sequence[Place]) -> list[str] | None:
    """The side of each report, all of which have the same labels. None unless the captions show them to be stages."""
    starts = [at for at, place in enumerate(places) if place.own or not at]
    captions = [_caption(places[at].own) for at in starts]
    sides = [side_words.of_caption(caption) for caption in captions]
    words = [side.name for side in sides if side]
    baselines = [word for word in words if side_words.has_baseline([word, ""])]
    is_story = any(side and side.certain for side in sides) and len(baselines) <= 1
    # Two that both name their side, or of which the second does so beyond doubt, are a plain before and after.
    is_plain = len(starts) == 2 and (all(sides) or side_words.is_unmistakable(captions[1]))
    if not is_story or is_plain or len(starts) < 2 or len(set(captions)) < len(captions) or _has_sections(places):
        return None
    titles = [
        side.name if side and words.count(side.name) == 1 else caption or "before"
        for side, caption in zip(sides, captions, strict=True)
    ]
    return [titles[sum(start <= at for start in starts) - 1] for at in range(len(places))]


def _has_sections(places: Sequence[Place]) -> bool:
    """A title that comes again, but not above every report, names an input. One side may lack such a section."""
    counts = Counter(text for place in places for text in {title.text for title in place.titles} & set(place.own))
    return any(1 < count < len(places) for count in counts.values())


def _caption(lines: tuple[str, ...]) -> str:
    near = lines[-_NEAR_LINES:]
    return next((line for line in reversed(near) if side_words.of_caption(line)), near[-1] if near else "").rstrip(":")
