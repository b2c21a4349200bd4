"""Why a test changed, from one look at each side: the query that it sends more often, or where its time went."""

import math
from collections import Counter
from typing import Any, NamedTuple

from rubylab.wording import Row, place, shortened

Side = dict[str, Any]
# A place must account for this share of the difference, and be so many standard errors away from none of it.
MIN_SHARE, MIN_ERRORS = 0.5, 3
MAX_CODE = 110


class Cause(NamedTuple):
    """Tests with one `key` share it. A query has `sql`, and a place in the code has none."""

    key: tuple[str, ...]
    method: str
    file: str
    line: int
    text: str
    sql: str = ""
    # How often the query is sent on the better side and on the worse.
    counts: tuple[int, int] = (0, 0)
    # Whether the other side lacks the line.
    is_changed: bool = False
    # Where the time is spent, if that is in another method.
    inner: "Cause | None" = None


def of_queries(better: Side, worse: Side) -> Cause | None:
    """The statement whose count has grown most."""
    before, after = (_totals([(row["sql"], row["count"]) for row in side["queries"]]) for side in (better, worse))
    if not (grown := after - before):
        return None
    sql = grown.most_common(1)[0][0]
    row = max((row for row in worse["queries"] if row["sql"] == sql), key=lambda row: row["count"])
    return Cause(("query", sql), "", row["file"], row["line"], row["text"], sql, (before[sql], after[sql]))


def of_time(better: Side, worse: Side, seconds: tuple[float, float]) -> Cause | None:
    """`seconds` are the test's on each side. The changed line through which the time goes comes before the method in
    which it is spent, since the change is what tests have in common."""
    changed, spent = (_gaining(better, worse, seconds, role) for role in ("through", "spent_in"))
    if not changed:
        return spent
    return changed._replace(is_changed=True, inner=spent if spent and spent.key != changed.key else None)


def _gaining(better: Side, worse: Side, seconds: tuple[float, float], role: str) -> Cause | None:
    if not better["total"] or not worse["total"]:
        return None
    counts = [
        _totals([(_key(row[role]), row["count"]) for row in side["samples"] if row[role]]) for side in (better, worse)
    ]
    found = []
    for key in counts[1]:
        shares = [own[key] / side["total"] for own, side in zip(counts, (better, worse), strict=True)]
        gain = shares[1] * seconds[1] - shares[0] * seconds[0]
        variances = [
            time**2 * max(share * (1 - share), 1 / side["total"]) / side["total"]
            for share, time, side in zip(shares, seconds, (better, worse), strict=True)
        ]
        if gain >= max(MIN_SHARE * (seconds[1] - seconds[0]), MIN_ERRORS * math.sqrt(sum(variances))):
            found.append((gain, key))
    return _busiest_line(better, worse, seconds, role, max(found)[1]) if found else None


def _busiest_line(better: Side, worse: Side, seconds: tuple[float, float], role: str, key: tuple[str, ...]) -> Cause:
    """Lines are matched by their text, since their numbers may have moved."""
    gains: dict[str, float] = {}
    frames = {}
    for side, weight in ((better, -seconds[0]), (worse, seconds[1])):
        for row in (row for row in side["samples"] if row[role] and _key(row[role]) == key):
            text = row[role]["text"]
            gains[text] = gains.get(text, 0.0) + weight * row["count"] / side["total"]
            frames |= {text: row[role]} if side is worse else {}
    frame = frames[max(frames, key=gains.__getitem__)]
    return Cause(key, frame["method"], frame["file"], frame["line"], frame["text"])


def _key(frame: Row) -> tuple[str, ...]:
    return frame["file"], frame["method"]


def _totals[Key](counts: list[tuple[Key, int]]) -> Counter[Key]:
    totals: Counter[Key] = Counter()
    for key, count in counts:
        totals[key] += count
    return totals


def sentence(cause: Cause, *, slower: bool, baseline: str) -> str:
    """For a test that got faster, the cause is what the baseline did."""
    if cause.sql:
        now, before = cause.counts[::-1] if slower else cause.counts
        sender = f" It {'comes' if slower else 'came'} from {_where(cause)}." if cause.file else ""
        return f"The query {_code(cause.sql)} is sent {_times(now)}, against {_times(before)} in {baseline}.{sender}"
    verb = "goes" if slower else "went"
    subject = "The extra time" if slower else f"In {baseline}, the time that is now saved"
    if not cause.is_changed:
        return f"{subject} {verb} to {_where(cause)}."
    inner = f", and on to {_where(cause.inner)}" if cause.inner else ""
    return f"{subject} {verb} through a changed line of {_where(cause)}{inner}."


def _where(cause: Cause) -> str:
    method = f"{_code(cause.method)} at " if cause.method else ""
    return f"{method}{place(cause.file, cause.line)}" + (f" ({_code(cause.text)})" if cause.text else "")


def _code(text: str) -> str:
    """MySQL quotes its names with backticks."""
    return f"`{shortened(text.replace('`', chr(39)), MAX_CODE)}`"


def _times(count: int) -> str:
    return {1: "once"}.get(count, f"{count:,} times")
