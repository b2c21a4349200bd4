"""A file's bytes as text or JSON, however it was saved. Every reader gets its input from here."""

import contextlib
import gzip
import json
import math
import re
import unicodedata
import zlib
from pathlib import Path
from typing import Any

import orjson
from bs4.dammit import UnicodeDammit

from rubylab import wording
from rubylab.errors import InputError
from rubylab.notes import Note
from rubylab.notes import reading as says

MAX_BYTES = 512 * 2**20
# What spreadsheets write where they do not write Unicode.
OLDER_ENCODINGS = ["windows-1252", "latin-1"]
# The formats of Excel, Numbers and LibreOffice.
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
# A log has a few of those, for colours and progress. A picture or a program soon has them all.
_MAX_KINDS_OF_CONTROL, _PROBED_CHARACTERS = 12, 65_536
_OUR_OWN_MARK = b'{"format":"rubylab-result"'
# The `format` of the file in which `history` and `bisect` keep their runs.
SEARCH_SIGNATURE = "rubylab-search"
HUNT_SIGNATURE = "rubylab-hunt"


def is_search(path: Path) -> bool:
    """Whether it may be one. Nothing is parsed, since the file may be one of a thousand nights."""
    with (
        contextlib.suppress(OSError, EOFError, zlib.error),
        (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file,
    ):
        return SEARCH_SIGNATURE.encode() in file.read(MAX_BYTES).replace(b"\0", b"")
    return False


def is_legible(text: str) -> bool:
    """Whether a message may quote it."""
    return not _CONTROL.search(text)


def without_endings(name: str) -> str:
    return re.sub(r"(\.(gz|txt|log|jsonl?|ndjson|csv|tsv|md|ya?ml|out|bench))+$", "", name, flags=re.IGNORECASE)


class Document:
    def __init__(self, path: Path, name: str | None = None) -> None:
        self.name = name or str(path)
        self.stem = without_endings(path.name)
        self.warnings: list[Note] = []
        self.json_error: InputError | None = None
        data = self._read(path)
        self.is_empty = not data or data.isspace()
        self.is_workbook = data.startswith(_WORKBOOK_MARKS)
        # Our own results are UTF-8 by definition, also when a full disk has cut one short inside a character.
        self.text = data.decode(errors="replace") if data.startswith(_OUR_OWN_MARK) else self._decode(data)
        self.json: Any = self._parse_json()

    def error(self, line: int | None, message: str) -> InputError:
        return InputError(f"{wording.place(self.name, line)}: {message}")

    def line_of(self, *keys: str) -> int | None:
        """Where JSON strings appear, each after the one before. Parsers keep no positions."""
        at = 0
        for key in keys:
            at = self.text.find(orjson.dumps(key).decode(), at)
            if at < 0:
                return None
        return self.text.count("\n", 0, at) + 1

    def positive(self, value: Any, what: str, line: int | None) -> float:
        if not is_positive(value):
            shown = "missing" if value is None else repr(value)
            raise self.error(line, f"{what} is {shown}; it must be a number above zero")
        return float(value)

    def positive_at(self, value: Any, what: str, *keys: str) -> float:
        """For JSON. The line is looked for only if it is needed."""
        return self.positive(value, what, None if is_positive(value) else self.line_of(*keys))

    def _read(self, path: Path) -> bytes:
        try:
            with path.open("rb") as file:
                too_big = path.stat().st_size > MAX_BYTES
                packed = file.peek(2)[:2] == b"\x1f\x8b"
                data = b"" if too_big else gzip.GzipFile(fileobj=file).read(MAX_BYTES + 1) if packed else file.read()
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise self.error(None, f"the gzip data is truncated or damaged ({error})") from None
        except OSError as error:
            raise self.error(None, error.strerror or str(error)) from None
        if too_big or len(data) > MAX_BYTES:
            raise self.error(None, f"holds more than the limit of {MAX_BYTES >> 20} MiB; split it into several files")
        return data

    def _decode(self, data: bytes) -> str:
        """Empty for a file that is not text."""
        if self.is_workbook or self.is_empty:
            return ""
        decoded = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), *OLDER_ENCODINGS])
        if decoded.original_encoding in OLDER_ENCODINGS:
            self.warnings.append(says.not_utf8(file=self.name))
        text = unicodedata.normalize("NFC", decoded.unicode_markup or "")
        if len(set(_CONTROL.findall(text[:_PROBED_CHARACTERS]))) > _MAX_KINDS_OF_CONTROL:
            return ""
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    @property
    def unfenced(self) -> str:
        """Its text, without the fence of Markdown in which it may have been copied."""
        is_fenced = self.text[:4096].lstrip().startswith("```") and self.text.rstrip().endswith("```")
        return self.text.strip().partition("\n")[2].removesuffix("```") if is_fenced else self.text

    def _parse_json(self) -> Any:
        data = self.unfenced
        if not data[:4096].lstrip().startswith(("{", "[")):
            return None
        try:
            return orjson.loads(data)
        except orjson.JSONDecodeError as error:
            if "recursion" in error.msg or "depth" in error.msg:
                raise self.error(None, "is nested deeper than the limit of 1024 levels") from None
            cause = "is truncated" if "end of data" in error.msg else "is not valid JSON"
            self.json_error = self.error(error.lineno, f"the file {cause} ({error.msg})")
        return None


def is_positive(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < math.inf
