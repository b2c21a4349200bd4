"""A table of text, kept by column. A million rows share a few labels, so each distinct text is handled once."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rubylab.codes import Codes

Mask = NDArray[np.bool_]


class Cells(NamedTuple):
    """One column. Each row's code is the place of its text in `texts`."""

    codes: Codes
    texts: list[str]

    @classmethod
    def of(cls, cells: NDArray[np.object_], repeats: bool = True) -> "Cells":
        """Without spaces round each text. Looking for repeats is wasted on a column of measurements."""
        if not repeats:
            return cls(np.arange(len(cells), dtype=np.int32), list(map(str.strip, cells)))
        codes, written = pd.factorize(cells)
        texts = list(map(str.strip, written))
        if texts != written.tolist():
            merged, distinct = pd.factorize(np.array(texts, dtype=object))
            codes, texts = merged[codes], distinct.tolist()
        return cls(codes.astype(np.int32), texts)

    @classmethod
    def constant(cls, text: str, size: int) -> "Cells":
        return cls(np.broadcast_to(np.int32(0), size), [text])

    def at(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    def by_row(self) -> NDArray[np.object_]:
        return np.array(self.texts, dtype=object)[self.codes]

    def take(self, rows: Codes) -> "Cells":
        """Texts that no row has any more are dropped."""
        codes = self.codes[rows]
        used = np.zeros(len(self.texts), dtype=bool)
        used[codes] = True
        return Cells((np.cumsum(used, dtype=np.int32) - 1)[codes], np.array(self.texts, dtype=object)[used].tolist())

    def where(self, test: Callable[[str], bool]) -> Mask:
        return np.fromiter(map(test, self.texts), dtype=bool, count=len(self.texts))[self.codes]

    def first(self, test: Callable[[str], bool], among: Mask | None = None) -> int | None:
        """The first row whose text passes."""
        rows = self.where(test) if among is None else self.where(test) & among
        return int(rows.argmax()) if rows.any() else None

    def numbers(self, parse: Callable[[str], float]) -> NDArray[np.float64]:
        return np.array(list(map(parse, self.texts)), dtype=float)[self.codes]

    def as_text(self, empty: str | None = None) -> Any:
        """As a column of a frame."""
        return text_column([text or empty for text in self.texts], self.codes)


class Table(NamedTuple):
    titles: list[str]
    columns: list[Cells]
    # The line on which a row stands.
    line_of: Callable[[int], int]
    header_line: int
    delimiter: str = ","


def text_column(texts: Sequence[str | None], codes: Codes) -> Any:
    return pd.Series(np.array(texts, dtype=object), dtype="str").array.take(codes)
