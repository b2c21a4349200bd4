"""A JSON document as a tree whose leaves keep their spelling, since a parser treats `1.0` and `1e0` differently."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Container(NamedTuple):
    # Their text, with its quotes. None for an array.
    keys: tuple[str, ...] | None
    items: "tuple[Tree, ...]"

    def part(self, places: slice) -> "Container":
        return Container(self.keys and self.keys[places], self.items[places])

    def without(self, place: int) -> "Container":
        return Container(
            self.keys and self.keys[:place] + self.keys[place + 1 :], self.items[:place] + self.items[place + 1 :]
        )

    def having(self, place: int, item: "Tree") -> "Container":
        return Container(self.keys, (*self.items[:place], item, *self.items[place + 1 :]))


Tree = str | Container

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{}]|[^\s,:\[\]{}"]+')
# What follows a comma and a colon, one level of indentation, and the end of a line.
_SPACES = {
    "none": ("", "", ""),
    "spaces": (" ", "", ""),
    "indented": (" ", "  ", "\n"),
    "wide": (" \t ", "\t   ", "\r\n"),
}
# Deeper levels are indented no further, or a deep document would be nothing but white space.
_MAX_INDENTS = 16
# A container with more entries than this loses them by halves and quarters alone.
_FEW = 12


def parse(text: str) -> Tree:
    """Of text that is known to be JSON."""
    open_items: list[list[Tree]] = [[]]
    for token in _TOKEN.findall(text):
        if token in "[{":
            open_items.append([])
        elif token in "]}":
            items = tuple(open_items.pop())
            is_object = token == "}"
            closed = Container(tuple(map(str, items[::2])), items[1::2]) if is_object else Container(None, items)
            open_items[-1].append(closed)
        else:
            open_items[-1].append(token)
    return open_items[0][0]


def text_of(tree: Tree, space: str = "none", level: int = 0) -> str:
    if isinstance(tree, str):
        return tree
    gap, indent, newline = _SPACES[space]
    items = [text_of(item, space, level + 1) for item in tree.items]
    if tree.keys is not None:
        items = [f"{key}:{gap}{item}" for key, item in zip(tree.keys, items, strict=True)]
    inner, outer = (newline + indent * min(depth, _MAX_INDENTS) for depth in (level + 1, level))
    body = f"{inner}{f',{inner or gap}'.join(items)}{outer}" if items else ""
    return f"[{body}]" if tree.keys is None else f"{{{body}}}"


def walk(tree: Tree) -> Iterator[tuple[Tree, int]]:
    """Every part, with the number of containers round it."""
    left = [(tree, 0)]
    while left:
        part, depth = left.pop()
        yield part, depth
        if isinstance(part, Container):
            left += [(item, depth + 1) for item in reversed(part.items)]


def smaller(tree: Tree) -> Iterator[Tree]:
    """Trees that lack something of this one, the smallest first."""
    if isinstance(tree, str):
        yield from _shorter(tree)
        return
    count = len(tree.items)
    if count > 1:
        yield from (tree.part(slice(count // 2)), tree.part(slice(count // 2, None)))
    if count > 2:
        yield from (tree.part(slice(count // 4, None)), tree.part(slice(count - max(count // 4, 1))))
    if 2 < count <= _FEW:
        yield from (tree.without(place) for place in range(count))
    if count <= _FEW:
        yield from (item for item in tree.items if isinstance(item, Container))
        for place, item in enumerate(tree.items):
            yield from (tree.having(place, each) for each in smaller(item))


def _shorter(leaf: str) -> Iterator[str]:
    letters = characters(leaf) if leaf.startswith('"') else []
    if len(letters) > 1:
        half = len(letters) // 2
        yield from (f'"{"".join(part)}"' for part in (letters[:half], letters[half:]))


def characters(string: str) -> list[str]:
    """Of a string's text. An escape is one, and so is a pair of surrogates."""
    return re.findall(r"\\u[dD][89abAB]\w\w\\u\w{4}|\\u\w{4}|\\.|.", string[1:-1], re.DOTALL)
