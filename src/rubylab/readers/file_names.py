"""What tells some files apart in their paths, once the numbers and dates of repeats are left out."""

import os
import re
from collections import Counter, defaultdict
from pathlib import PurePath

from rubylab.readers import dates, repeats
from rubylab.readers.document import without_endings

# A version, a commit, a number or a word, with whatever mark follows it.
_PART = re.compile(
    r"((?<![a-z])v\d+(?:\.\d+)*|\d+(?:\.\d+)+|(?<![a-z\d])(?=[a-f]*\d)(?=\d*[a-f])[a-f\d]{7,40}(?![a-z\d])|\d+|[^\W\d_]+)"
    r"([\W_]*)",
    re.IGNORECASE,
)
_UNIX_TIME = re.compile(r"(?<!\d)1\d{9}(?!\d)")
Parts = tuple[tuple[str, str], ...]


def stems(paths: list[str]) -> list[str]:
    """One for each path. Paths of repeats get the same, such as "main" for logs/main-1.txt and logs/main-2.txt."""
    # A number in a folder that all share counts nothing.
    shared = len(os.path.commonprefix(paths).rpartition("/")[0])
    parts = _without_counter([_parts(path[shared:]) for path in paths])
    names: dict[tuple[str, ...], str] = {}
    shortened = _without_common(parts)
    for own, short in zip(parts, shortened, strict=True):
        names.setdefault(_words(own), "".join(word + mark for word, mark in short).strip("-_./ ()"))
    return [names[_words(own)] for own in parts]


def form_a_grid(names: set[str]) -> bool:
    """As main-small, main-large, patch-small and patch-large do. Which part is the side is then the user's to say."""
    words = [_words(_parts(name)) for name in names]
    counts = Counter(word for own in words for word in set(own))
    return len(names) >= 4 and all(sum(1 < counts[word] < len(names) for word in own) >= 2 for own in words)


def _words(parts: Parts) -> tuple[str, ...]:
    return tuple(word.lower() for word, _ in parts)


def _parts(path: str) -> Parts:
    plain = str(PurePath(path).with_name(without_endings(PurePath(path).name) or "_"))
    return tuple(_PART.findall(_UNIX_TIME.sub("", dates.IN_NAME.sub("", plain))))


def _without_counter(all_parts: list[Parts]) -> list[Parts]:
    """The counter is the last number that counts runs within each set of paths that are otherwise the same."""
    places = [[at for at, (word, _) in enumerate(own) if word.isdecimal()] for own in all_parts]
    for from_end in range(1, max(map(len, places)) + 1):
        rests, numbers = [], defaultdict[tuple[str, ...], list[int]](list)
        for own, own_places in zip(all_parts, places, strict=True):
            at = own_places[-from_end] if len(own_places) >= from_end else len(own)
            rests.append(own[:at] + own[at + 1 :])
            numbers[_words(rests[-1])].append(int(own[at][0]) if at < len(own) else 0)
        counted = [own for own in numbers.values() if len(set(own)) > 1]
        if counted and all(map(repeats.count_runs, counted)):
            return rests
    return all_parts


def _without_common(all_parts: list[Parts]) -> list[Parts]:
    """Without the words at which all begin and end. Each keeps one at least, and a number keeps the word before it."""

    def shared(lists: list[Parts]) -> int:
        columns = zip(*map(_words, lists), strict=False)
        same = next((at for at, words in enumerate(columns) if len(set(words)) > 1), None)
        return min(map(len, lists)) - 1 if same is None else same

    start = max(shared(all_parts), 0)
    if start and any(own[start][0][0].isdecimal() and "/" not in own[start - 1][1] for own in all_parts):
        start -= 1
    rests = [own[start:] for own in all_parts]
    end = max(shared([own[::-1] for own in rests]), 0)
    return [own[: len(own) - end] for own in rests]
