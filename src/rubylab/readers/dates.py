"""Dates in the spellings that people use. Whether the day or the month comes first is decided once for all of them."""

import re
from collections.abc import Sequence

import pandas as pd

from rubylab.errors import InputError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_YEAR, _DAY, _GAP = r"20\d\d", r"(?:[0-2]?\d|3[01])", "[-_./ ]"
_SPELLINGS = (
    rf"{_YEAR}(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])",
    rf"{_YEAR}{_GAP}(?:0?[1-9]|1[0-2]|{_MONTH}){_GAP}{_DAY}",
    rf"{_DAY}{_GAP}{_DAY}{_GAP}{_YEAR}",
    rf"{_DAY}(?:st|nd|rd|th|\.)?{_GAP}?{_MONTH},?{_GAP}?(?:{_YEAR}|\d\d)",
    rf"{_MONTH}{_GAP}?{_DAY}(?:st|nd|rd|th)?,?{_GAP}{_YEAR}",
    r"[0-3]\d[-./][01]\d[-./]\d\d|[01]\d[-/][0-3]\d[-/]\d\d",
)
# A date within a name, with any time of day.
IN_NAME = re.compile(
    rf"(?<![\d.])(?<!\bv)(?P<day>{'|'.join(_SPELLINGS)})"
    r"(?:[T_ -]?(?P<hour>[01]\d|2[0-3])[-:.]?(?P<minute>[0-5]\d)(?:[-:.]?(?P<second>[0-5]\d))?)?(?!\d)",
    re.IGNORECASE,
)
_BY_NUMBERS = re.compile(r"\s*(\d\d?)([-_./ ])(\d\d?)\2(\d\d(?:\d\d)?)(?!\d)")
_UNIX_TIME = re.compile(r"1\d{9}(\d{3})?(\.\d+)?")


def is_date(text: str) -> bool:
    found = IN_NAME.search(text)
    return bool(found and found.start() <= len("Wednesday, ")) or bool(re.match(r"\d\d?/\d\d?/\d\d\b", text))


def in_names(names: Sequence[str]) -> "pd.Series[pd.Timestamp]":
    """NaT where a name holds none."""
    texts = []
    for found in map(IN_NAME.search, names):
        time = f" {found['hour']}:{found['minute']}:{found['second'] or '00'}" if found and found["hour"] else ""
        texts.append(found["day"].replace("_", "-") + time if found else "")
    return parse(texts, for_order=True).set_axis(list(names))


def parse(texts: Sequence[str], *, for_order: bool = False) -> "pd.Series[pd.Timestamp]":
    """In UTC, which is also what a time without a zone is taken for. NaT where a text is no date.

    3/4/2025 may be in March or in April. That is refused unless another date settles it, or both readings give
    one order and that is all they are `for_order`.
    """
    column = pd.Series(texts, dtype="str")
    filled = column != ""
    if filled.any() and all(map(_UNIX_TIME.fullmatch, column[filled])):
        seconds = pd.to_numeric(column.where(filled))
        return pd.to_datetime(seconds.where(seconds < 1e11, seconds / 1000), unit="s", utc=True)
    times = pd.to_datetime(column, format="ISO8601", utc=True, errors="coerce")
    others = column[filled & times.isna()]
    if others.empty:
        return times
    readings = [times.dt.as_unit("us").fillna(_read(others, day_first=order)) for order in _possible_orders(others)]
    outcomes = [each.rank() for each in readings] if for_order else readings
    if not readings or not outcomes[0].equals(outcomes[-1]):
        example = next(text for text in others if _BY_NUMBERS.match(text))
        raise InputError(f"the date {example!r} could be read in more than one way; write it as in 2026-01-31")
    return readings[0]


def _possible_orders(texts: "pd.Series[str]") -> list[bool]:
    """For each way in which they can all be read, whether the day comes first. With points, it always does."""
    found = [match for match in map(_BY_NUMBERS.match, texts) if match]
    if not found:
        return [False]
    day_first = all(int(match[3]) <= 12 for match in found)
    month_first = all(int(match[1]) <= 12 for match in found)
    if day_first and found[0][2] == ".":
        return [True]
    return [order for order, fits in ((True, day_first), (False, month_first)) if fits]


def _read(texts: "pd.Series[str]", *, day_first: bool) -> "pd.Series[pd.Timestamp]":
    dates = texts.where(texts.map(is_date))
    return pd.to_datetime(dates, format="mixed", dayfirst=day_first, utc=True, errors="coerce").dt.as_unit("us")
