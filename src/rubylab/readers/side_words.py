"""The words by which people say which side of a change something is, in a label or in a caption."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_BEFORE = {"before", "old", "original", "orig", "master", "main", "trunk", "baseline", "base", "upstream", "previous"}
_BEFORE |= {"previously", "prior", "pre", "unpatched", "unoptimized", "stock", "vanilla", "legacy", "existing"}
_BRANCHES = {"master", "main", "trunk", "upstream"}
_RELEASE = re.compile(r"[\w -]*?(\bv\d+|\d+\.\d+)[\w.-]*")
_AFTER = {"after", "patched", "optimized", "optimised", "improved", "proposed", "refactored", "pr", "candidate"}
# These also have everyday meanings, as in "new hash".
_PERHAPS_AFTER = {"new", "patch", "branch", "fix", "fixed", "change", "changed", "modified", "updated", "now", "post"}
# It is the baseline beside "proposed", and the candidate beside "old".
_CURRENT = {"current", "currently"}
_A_CHANGE = {"patch", "change", "changes", "commit", "pr", "fix", "branch", "optimization", "optimisation"}
_FILLER = _A_CHANGE | {"this", "that", "these", "the", "my", "our", "on", "of", "for", "in", "is", "are", "we", "get"}
_FILLER |= {"result", "results", "benchmark", "benchmarks", "output", "code", "version", "implementation", "applied"}
_FILLER |= {"applying", "git", "checkout", "switch", "with", "without"}
# The names that ruby/ruby's `make benchmark` gives its two executables.
_EXECUTABLES = {"compare-ruby": "before", "built-ruby": "after"}
_MAX_CAPTION_WORDS = 6
# A word after one of these marks is a method's or a class's name, as in String.new.
_WORD = re.compile(r"(?<![A-Za-z\d])(?<![\w)\]][.#])(?<!::)[A-Za-z\d]+")


class Side(NamedTuple):
    name: str
    # Whether the caption can hardly mean anything else.
    certain: bool
    # What else it says, such as "small input".
    detail: str


def _words(text: str) -> list[str]:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _EXECUTABLES.get(text, text)).replace("w/o", "without")
    return [word.lower() for word in _WORD.findall(text)]


def _is_before(words: list[str]) -> bool:
    if "before" in words or "after" in words:
        return "after" not in words
    return "without" in words or (not _BEFORE.isdisjoint(words) and _AFTER.isdisjoint(words) and "new" not in words)


def has_baseline(labels: Iterable[str]) -> bool:
    """Whether one of these labels says that it is the old side, and another does not."""
    return {_is_before(_words(label)) for label in labels} == {True, False}


def in_order(labels: list[str]) -> list[str]:
    """The old side first and the new side last, and otherwise as they came."""
    if _has_branch_and_release(labels):
        return labels
    words = {label: _words(label) for label in labels}
    spellings = {tuple(own) for own in words.values()}

    def rank(label: str) -> int:
        own = words[label]
        # "new_parser" is the new side only beside "parser".
        rest = tuple(word for word in own if word not in _PERHAPS_AFTER | _FILLER | {"fast", "faster"})
        marked_as_new = rest != tuple(own) and (rest in spellings if rest else not _PERHAPS_AFTER.isdisjoint(own))
        if _is_before(own):
            return 0
        if not _CURRENT.isdisjoint(own):
            return 1
        return 3 if marked_as_new or not _AFTER.isdisjoint(own) else 2

    return sorted(labels, key=rank)


def _has_branch_and_release(labels: list[str]) -> bool:
    """The main branch is older than a patch, but newer than a release."""
    branches = [label for label in labels if not _BRANCHES.isdisjoint(_words(label))]
    return bool(branches) and any(_RELEASE.fullmatch(label) for label in labels if label not in branches)


def settle_order(labels: list[str], *, both: bool) -> bool:
    """Whether words leave no doubt of the baseline. With `both`, it takes one for the new side too."""
    first, *others = in_order(labels)
    is_old = [_is_before(_words(label)) for label in (first, *others)]
    is_new = [not (_AFTER | _PERHAPS_AFTER).isdisjoint(_words(label)) for label in others]
    if any(is_old[1:]) or _has_branch_and_release(labels):
        return False
    return (is_old[0] and all(is_new)) if both else (is_old[0] or all(is_new))


def of_caption(text: str) -> Side | None:
    """For a heading, a title or a sentence above a report, such as "With this patch:"."""
    words = _words(text)
    announces = len(words) <= _MAX_CAPTION_WORDS or text.rstrip("*_ ").endswith(":")
    name = _certain_name(words, announces)
    certain = name is not None
    if not name and announces and not {"before", "after"} <= set(words):
        name = _likely_name(words)
    if not name:
        return None
    rest = [word for word in words if word not in _FILLER and word not in name.split()]
    return Side(name, certain or not rest, " ".join(rest) if len(words) <= _MAX_CAPTION_WORDS else "")


def is_unmistakable(caption: str) -> bool:
    """As "After" and "With this patch" are, which say what an earlier report was too."""
    return _certain_name(_words(caption), announces=True) is not None


def _certain_name(words: list[str], announces: bool) -> str | None:
    telling = words if announces else words[:1]
    if ("before" in words) != ("after" in words) and not {"before", "after"}.isdisjoint(telling):
        return "before" if "before" in words else "after"
    for at, word in enumerate(words):
        change = next((later for later in words[at + 1 : at + 4] if later in _A_CHANGE), None)
        if word in ("with", "without") and change and (announces or at == 0):
            return f"{word} {change}"
    return None


def _likely_name(words: list[str]) -> str | None:
    for kind in (_BEFORE, _AFTER, _PERHAPS_AFTER, _CURRENT):
        if found := next((word for word in words if word in kind), None):
            return f"this {found}" if words[words.index(found) - 1 :][:1] == ["this"] else found
    return "this commit" if words[-2:] == ["this", "commit"] else None
