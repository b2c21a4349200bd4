"""Warnings and failures as data. Each is worded once, by a function in this package that is named for its code.

Code acts on a note's `code` and `fields`, and never on its `message`. What the gem finds while it measures is worded
in its own `notes/` folder, and arrives in the result file in this same form.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypedDict


class Note(TypedDict):
    code: str
    fields: dict[str, Any]
    # Empty only in a note that adds a code to what another note already says.
    message: str


def note[**Fields](wording: Callable[Fields, str]) -> Callable[Fields, Note]:
    """Turns a function from keyword fields to a sentence into one that returns the whole note."""

    def make(*arguments: Fields.args, **fields: Fields.kwargs) -> Note:
        return Note(code=wording.__name__, fields=dict(fields), message=wording(*arguments, **fields))

    return make


def text(message: str) -> Note:
    """A sentence that came without a code: from the user's own table, or from a result of rubylab 0.1."""
    return Note(code="text", fields={}, message=message)


def distinct(notes: Iterable[Note]) -> list[Note]:
    return list({(each["code"], each["message"]): each for each in notes}.values())


def messages(notes: Iterable[Note]) -> list[str]:
    return list(dict.fromkeys(each["message"] for each in notes if each["message"]))


def has(notes: Iterable[Note], code: str) -> bool:
    return any(each["code"] == code for each in notes)


def behind(sentences: list[str], known: list[Note]) -> list[Note]:
    """The notes for sentences that a user may have edited. What the user wrote or removed wins over `known`."""
    if sentences == messages(known):
        return known
    by_message = {each["message"]: each for each in known}
    return [by_message.get(sentence) or text(sentence) for sentence in sentences]
