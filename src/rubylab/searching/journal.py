"""The file in which a search keeps its runs. docs/searches.md has the format."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import orjson

from rubylab import upgrade
from rubylab.errors import InputError
from rubylab.files import write_whole
from rubylab.readers.document import SEARCH_SIGNATURE, Document
from rubylab.readers.setting import Setting

VERSION = 2
_PAYLOADS = "$RUBYLAB_PAYLOADS/"
Row = dict[str, Any]


class Skip(TypedDict):
    content: str
    # None where the revision does not build, and so has no benchmark at all.
    benchmark: str | None
    reason: str
    # That of the note, or "unbuilt".
    code: str


class Run(TypedDict):
    """`rows` are those of `rubylab.load` for one metric, with each revision's content as its `variant`."""

    rows: list[Row]
    skipped: list[Skip]
    # A search of format 1 has none.
    setting: NotRequired[Setting]
    # The `study` and `settings` as a result has them. The journal keeps those of its first run, in its `scope`.
    definition: NotRequired[Row]


class ChangedInputError(InputError):
    def __init__(self, journal: Path | None, name: str) -> None:
        remedy = "undo that, or pass --overwrite to start afresh"
        super().__init__(f"{name} has changed since the runs in {journal} were measured; {remedy}")
        self.name = name


def _name(path: Path, folder: Path) -> str:
    """Relative within the project, which a CI job may check out anywhere. The payloads' folder is kept out of it."""
    if (payloads := _payloads()) and path.is_relative_to(payloads):
        return _PAYLOADS + str(path.relative_to(payloads))
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    if path.is_relative_to(top):
        return os.path.relpath(path, folder)
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def _place(name: str, folder: Path) -> Path:
    if name.startswith(_PAYLOADS):
        return (_payloads() or folder) / name.removeprefix(_PAYLOADS)
    return folder / os.path.expanduser(name)


def _payloads() -> Path | None:
    given = os.environ.get("RUBYLAB_PAYLOADS")
    return Path(given).resolve() if given else None


def _digest(path: Path) -> str | None:
    """As the gem's `Run::Inputs` makes it."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@dataclass
class Journal:
    kind: str
    # All that the runs depend on: the study's text and the flags.
    identity: Row
    # What was searched, and how to say so in a command.
    scope: Row = field(default_factory=dict)
    runs: dict[str, Run] = field(default_factory=dict)
    path: Path | None = None
    # A digest of each file of the user's that the runs used and no revision holds, by its path from the study's folder.
    inputs: dict[str, str] = field(default_factory=dict)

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
            saved = upgrade.search(saved)
            return cls(saved["kind"], saved["identity"], saved["scope"], saved["runs"], inputs=saved["inputs"])
        except (KeyError, TypeError) as error:
            cause = f"the field {error} is missing" if isinstance(error, KeyError) else "its version is no number"
            raise document.error(None, f"is damaged or was edited: {cause}") from None

    def go_on_at(self, path: Path, folder: Path, *, overwrite: bool) -> None:
        """Takes over the runs that the file has, and keeps itself there from now on. `folder` is the study's."""
        self.path = path
        if overwrite or not path.exists():
            return
        earlier = Journal.read(path)
        if not earlier or earlier.kind != self.kind:
            raise InputError(f"{path} exists, and is no {self.kind} of ours; give another name, or pass --overwrite")
        if changed := self.differences(earlier):
            raise InputError(f"{path} was measured with another {changed}; give another name, or pass --overwrite")
        # A history grows with its range, but another range would replace a bisection's answer.
        earlier_ids, ids = ([revision[0] for revision in each.scope["revisions"]] for each in (earlier, self))
        if self.kind == "bisect" and earlier_ids != ids:
            raise InputError(f"{path} is the bisection of another range; give another name, or pass --overwrite")
        if name := earlier.changed_input(folder):
            raise ChangedInputError(path, name)
        self.scope, self.runs = earlier.scope | self.scope, earlier.runs | self.runs
        self.inputs = earlier.inputs

    def changed_input(self, folder: Path) -> str | None:
        return next((name for name, digest in self.inputs.items() if _digest(_place(name, folder)) != digest), None)

    def note_inputs(self, digests: dict[str, str], folder: Path) -> None:
        """`digests` come from a run, by absolute paths. A file that is edited in the middle of a search ends it."""
        for path, digest in digests.items():
            name = _name(Path(path), folder)
            if self.inputs.setdefault(name, digest) != digest:
                raise ChangedInputError(self.path, name)

    def differences(self, other: "Journal") -> str:
        names = [name for name in self.identity | other.identity if self.identity.get(name) != other.identity.get(name)]
        return " and ".join(names)

    def save(self, answer: Row | None = None) -> None:
        """The `answer` is for people and their scripts. We work it out from the runs again."""
        if self.path:
            opening = {"format": SEARCH_SIGNATURE, "version": VERSION, "kind": self.kind} | (answer or {})
            whole = opening | {"identity": self.identity, "scope": self.scope, "inputs": self.inputs, "runs": self.runs}
            options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
            write_whole({self.path: orjson.dumps(whole, option=options)})
