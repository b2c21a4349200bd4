"""Warnings and failures as data. Each is worded once, by a function in this package that also states its severity.

Code acts on a note's `code` and `fields`, and never on its `message`. What the gem finds while it measures is worded
in its own `notes/` folder, and arrives in the result file in this same form.
"""

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import Any, TypedDict

from rubylab import terms


class Severity(StrEnum):
    """What a note does to a verdict."""

    INVALID = "invalid"
    # It is not known what the numbers mean, so there is no interval and no verdict.
    UNCLEAR = "unclear"
    # The ratio and its interval hold, but not whether that is a gain or a loss.
    QUESTION = "question"
    NO_EVIDENCE = "no_evidence"
    CAUTION = "caution"
    REMARK = "remark"


class Note(TypedDict):
    code: str
    severity: str
    fields: dict[str, Any]
    # Empty only in a note that adds a code to what another note already says.
    message: str
    # A clause for the lines before the verdicts. Empty if a reader need not see the note first.
    headline: str


def note[**Fields](
    severity: Severity, headline: str = "", *, code: str | None = None
) -> Callable[[Callable[Fields, str]], Callable[Fields, Note]]:
    """Turns a function from keyword fields to a sentence into one that returns the whole note.

    The function's name is the note's code. Cases that have one remedy share a `code`, and the name is their `case`.
    """

    def decorate(wording: Callable[Fields, str]) -> Callable[Fields, Note]:
        case = {"case": wording.__name__} if code else {}

        def make(*arguments: Fields.args, **fields: Fields.kwargs) -> Note:
            message = wording(*arguments, **fields)
            name = code or wording.__name__
            return Note(code=name, severity=severity.value, fields=case | fields, message=message, headline=headline)

        return make

    return decorate


def text(message: str, severity: Severity = Severity.REMARK) -> Note:
    """A sentence that came without a code, such as one from the user's own table."""
    return Note(code="text", severity=severity.value, fields={}, message=message, headline="")


def stored(record: Mapping[str, Any], **more_fields: Any) -> Note:
    """A note as a file has it."""
    code, severity, message, headline = (str(record[name]) for name in ("code", "severity", "message", "headline"))
    return Note(code=code, severity=severity, fields=more_fields | record["fields"], message=message, headline=headline)


def distinct(notes: Iterable[Note]) -> list[Note]:
    return list({(each["code"], each["message"]): each for each in notes}.values())


def messages(notes: Iterable[Note]) -> list[str]:
    return list(dict.fromkeys(each["message"] for each in notes if each["message"]))


def advice(notes: Iterable[Note]) -> list[str]:
    """The messages, with their remedies in the caller's own terms."""
    return list(dict.fromkeys(_said(each) for each in notes if each["message"]))


def _said(note: Note) -> str:
    return terms.said(note["message"], [value for value in note["fields"].values() if isinstance(value, str)])


def has(notes: Iterable[Note], code: str) -> bool:
    return any(each["code"] == code for each in notes)


def behind(sentences: list[str], known: list[Note], severity: Severity = Severity.REMARK) -> list[Note]:
    """The notes for sentences that a user may have edited. What the user wrote or removed wins over `known`."""
    if sentences == messages(known):
        return known
    by_message: dict[str, Note] = {}
    for caller in terms.Caller:
        with terms.of(caller):
            if sentences == advice(known):
                return known
            by_message |= {_said(each): each for each in known}
    return [by_message.get(sentence) or text(sentence, severity) for sentence in sentences]
