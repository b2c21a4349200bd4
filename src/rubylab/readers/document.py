"""A file's bytes as text or JSON, however it was saved. Every reader gets its input from here."""

import codecs
import gzip
import math
import re
import zlib
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from rubylab import wording
from rubylab.errors import InputError
from rubylab.notes import Note
from rubylab.notes import reading as says

MAX_BYTES = 512 * 2**20
MAX_LINE = 4000  # longer lines are prose or data to the text readers, never a measurement

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_QUOTED_OR_STAMPED = re.compile(r"^(?:> )+|^\d{4}-\d\d-\d\dT[\d:.]+Z ")
_FENCED_JSON = re.compile(rb"\s*```\w*\s*\n(\s*[\[{].*)\n\s*```\s*", re.DOTALL)
_SPACES = str.maketrans("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\t", "   ")


class Document:
    def __init__(self, path: Path, name: str | None = None) -> None:
        self.name = name or str(path)
        self.stem = re.sub(r"(\.(gz|txt|log|json|csv|tsv|md|ya?ml|out|bench))+$", "", path.name, flags=re.IGNORECASE)
        self.warnings: list[Note] = []
        self.json_error: InputError | None = None
        self.utf8 = self._to_utf8(self._read(path))
        self.json: Any = self._parse_json()

    @cached_property
    def text(self) -> str:
        return self.utf8.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        """Numbered console lines, without colour codes, mail quoting or a CI log's time stamps."""
        plain = _COLOUR.sub("", self.text).translate(_SPACES).replace("\N{ZERO WIDTH NO-BREAK SPACE}", "")
        numbered = enumerate(plain.split("\n"), 1)
        return [
            (number, _QUOTED_OR_STAMPED.sub("", line).rstrip()) for number, line in numbered if len(line) < MAX_LINE
        ]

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

    def _to_utf8(self, data: bytes) -> bytes:
        encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
        if encoding is None and data[:400].count(0) > len(data[:400]) // 3:
            encoding = "utf-16-le" if data[1:400:2].count(0) > data[0:400:2].count(0) else "utf-16-be"
        if encoding:
            return data.decode(encoding, errors="replace").encode().removeprefix(codecs.BOM_UTF8)
        data = data.removeprefix(codecs.BOM_UTF8)
        if data.isascii():
            return data
        try:
            # Not final, since a file that was cut short may end inside a character.
            codecs.getincrementaldecoder("utf-8")().decode(data, final=False)
        except UnicodeDecodeError:
            self.warnings.append(says.not_utf8(file=self.name))
            return data.decode("cp1252", errors="replace").encode()
        return data

    def _parse_json(self) -> Any:
        data = fenced[1] if (fenced := _FENCED_JSON.fullmatch(self.utf8)) else self.utf8
        if data[:4096].lstrip()[:1] not in (b"{", b"["):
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
