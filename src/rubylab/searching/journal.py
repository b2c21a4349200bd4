"""The file in which a search keeps its runs. docs/history.md has the format."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

import orjson

from rubylab.errors import InputError
from rubylab.files import write_whole
from rubylab.readers.document import SEARCH_SIGNATURE, Document

VERSION = 1
Row = dict[str, Any]


class Skip(TypedDict):
    content: str
    # None where the revision does not build, and so has no benchmark at all.
    benchmark: str | None
    reason: str


class Run(TypedDict):
    """`rows` are those of `rubylab.load` for one metric, with each revision's content as its `variant`."""

    rows: list[Row]
    skipped: list[Skip]


@dataclass
class Journal:
    kind: str
    # All that the runs depend on: the study's text and the flags.
    identity: Row
    # What was searched, and how to say so in a command.
    scope: Row = field(default_factory=dict)
    runs: dict[str, Run] = field(default_factory=dict)
    path: Path | None = None

    @classmethod
    def read(cls, path: Path) -> "Journal | None":
        """None if the file is something else."""
        document = Document(path)
        saved = document.json
        if not isinstance(saved, dict) or saved.get("format") != SEARCH_SIGNATURE:
            return None
        try:
            if saved["version"] > VERSION:
                raise document.error(None, "is from a newer rubylab; upgrade to read it")
            return cls(saved["kind"], saved["identity"], saved["scope"], saved["runs"])
        except (KeyError, TypeError) as error:
            cause = f"the field {error} is missing" if isinstance(error, KeyError) else "its version is no number"
            raise document.error(None, f"is damaged or was edited: {cause}") from None

    def go_on_at(self, path: Path, *, overwrite: bool) -> None:
        """Takes over the runs that the file has, and keeps itself there from now on."""
        self.path = path
        if overwrite or not path.exists():
            return
        earlier = Journal.read(path)
        if not earlier or earlier.kind != self.kind:
            raise InputError(f"{path} exists, and is no {self.kind} of ours; give another name, or pass --overwrite")
        if changed := self.differences(earlier):
            raise InputError(f"{path} was measured with another {changed}; give another name, or pass --overwrite")
        self.scope, self.runs = earlier.scope | self.scope, earlier.runs | self.runs

    def differences(self, other: "Journal") -> str:
        names = [name for name in self.identity | other.identity if self.identity.get(name) != other.identity.get(name)]
        return " and ".join(names)

    def save(self, answer: Row | None = None) -> None:
        """The `answer` is for people and their scripts. We work it out from the runs again."""
        if self.path:
            opening = {"format": SEARCH_SIGNATURE, "version": VERSION, "kind": self.kind} | (answer or {})
            whole = opening | {"identity": self.identity, "scope": self.scope, "runs": self.runs}
            options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
            write_whole({self.path: orjson.dumps(whole, option=options)})
