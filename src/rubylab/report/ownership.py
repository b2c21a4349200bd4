"""A page replaces only an earlier page of the same subject, which nobody has edited. Its last line shows both."""

import hashlib
import itertools
import re
from collections.abc import Mapping
from pathlib import Path

import orjson

from rubylab.errors import InputError
from rubylab.files import write_whole

# What our figures say of the program that made them. The gem's `Notebook::Figure` looks for it too.
SOFTWARE = "rubylab"
_FIGURE_MARK = f"Software\0{SOFTWARE}".encode()
_STAMP = re.compile(r"\n<!-- rubylab (?P<subject>\w+) (?P<content>\w+) -->\s*\Z")


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]


def _objection(path: Path, subject: object) -> str | None:
    if not path.is_file() or not path.stat().st_size:
        return None
    text = path.read_text(encoding="utf-8", errors="replace")
    stamp = _STAMP.search(text)
    if not stamp:
        return "rubylab did not write it"
    if stamp["content"] != _digest(text[: stamp.start()].split()):
        return "has been edited"
    return None if stamp["subject"] == _digest(subject) else "is the report of another comparison"


def _is_ours(path: Path) -> bool:
    """A figure or a profile, which lies beside its page."""
    content = path.read_bytes()
    try:
        return "rubylab" in orjson.loads(content)
    except (orjson.JSONDecodeError, TypeError):
        return _FIGURE_MARK in content


def check(page: Path, subject: object) -> None:
    if objection := _objection(page, subject):
        raise InputError(f"{page} exists, and {objection}; give another name, delete it, or pass --overwrite")


def check_beside(path: Path) -> None:
    if path.is_file() and not _is_ours(path):
        raise InputError(f"{path} exists, and rubylab did not write it; give the output another name")


def free_name(page: Path, subject: object) -> Path:
    numbered = (page.with_stem(f"{page.stem}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([page], numbered) if not _objection(path, subject))


def write(files: Mapping[Path, str | bytes], page: Path, subject: object, *, overwrite: bool = False) -> None:
    """`subject` is any plain value that is the same when the same question is answered again."""
    if not overwrite:
        check(page, subject)
        for path in files.keys() - {page}:
            check_beside(path)
    text = str(files[page]).encode(errors="backslashreplace").decode()
    stamp = f"\n<!-- rubylab {_digest(subject)} {_digest(text.split())} -->\n"
    write_whole({**files, page: text + stamp})
