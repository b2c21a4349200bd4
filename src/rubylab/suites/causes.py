"""Why a test changed, from one look at each side: the query that it sends more often, or where its time went."""

import math
import re
from collections import Counter
from typing import Any, NamedTuple

from rubylab.wording import Row, place, shortened

Side = dict[str, Any]
# A place must account for this share of the difference.
MIN_SHARE = 0.5
# Its gain must be so many standard errors. There are few changed lines to choose from, and many methods.
MIN_ERRORS = {"through": 2.5, "spent_in": 4.5}
_RELEASE = re.compile(r"^([\w-]+?)-\d[^/]*/")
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


class Look(NamedTuple):
    """One test's samples on both sides, and its seconds there."""

    better: Side
    worse: Side
    seconds: tuple[float, float]

    def rows(self, role: str, key: tuple[str, ...]) -> list[list[Row]]:
        return [[row for row in side["samples"] if row[role] and _key(row[role]) == key] for side in self[:2]]

    def keys(self, role: str) -> Counter[tuple[str, ...]]:
        """The samples of each method on the worse side."""
        return _totals([(_key(row[role]), row["count"]) for row in self.worse["samples"] if row[role]])

    def gain(self, role: str, key: tuple[str, ...]) -> tuple[float, float]:
        """What the method has gained, as a share of the whole difference, and the variance of that."""
        gain = variance = 0.0
        difference = self.seconds[1] - self.seconds[0]
        for sign, rows, side, time in zip((-1, 1), self.rows(role, key), self[:2], self.seconds, strict=True):
            total = max(side["total"], 1)
            share = sum(row["count"] for row in rows) / total
            gain += sign * share * time / difference
            # Agresti and Coull's share, whose variance is not too small where there are few samples.
            safe = (share * total + 2) / (total + 4)
            variance += (time / difference) ** 2 * safe * (1 - safe) / total
        return gain, variance


def of_times(looks: dict[str, Look]) -> dict[str, Cause]:
    """For tests that moved in one direction. The changed line through which the time goes comes before the method in
    which it is spent, since the change is what tests have in common. So they are judged on it together."""
    found = {name: cause for name, look in looks.items() if (cause := _spent_in(look))}
    by_change: dict[tuple[str, ...], list[str]] = {}
    for name, look in looks.items():
        if keys := look.keys("through"):
            by_change.setdefault(max(keys, key=lambda key: look.gain("through", key)), []).append(name)
    for key, names in by_change.items():
        gains = {name: looks[name].gain("through", key) for name in names}
        # A test that is known to have lost its time elsewhere has no part in it.
        gains = {name: own for name, own in gains.items() if own[0] + 2 * math.sqrt(own[1]) >= MIN_SHARE}
        for name in gains if _accounts_for(list(gains.values()), "through") else []:
            inner = found[name] if name in found and found[name].key != key else None
            found[name] = _busiest_line(looks[name], "through", key)._replace(is_changed=True, inner=inner)
    return found


def _spent_in(look: Look) -> Cause | None:
    gains = {key: look.gain("spent_in", key) for key in look.keys("spent_in")}
    key = max(gains, key=gains.__getitem__, default=None)
    return _busiest_line(look, "spent_in", key) if key and _accounts_for([gains[key]], "spent_in") else None


def _accounts_for(gains: list[tuple[float, float]], role: str) -> bool:
    """Each test's gain is weighted by how well it is known."""
    weight = sum(1 / variance for _, variance in gains)
    mean = sum(gain / variance for gain, variance in gains) / weight if gains else 0.0
    return mean >= MIN_SHARE and mean * math.sqrt(weight) >= MIN_ERRORS[role]


def _busiest_line(look: Look, role: str, key: tuple[str, ...]) -> Cause:
    """Lines are matched by their text, since their numbers may have moved."""
    gains: dict[str, float] = {}
    before, after = look.rows(role, key)
    for rows, side, weight in ((before, look.better, -look.seconds[0]), (after, look.worse, look.seconds[1])):
        for row in rows:
            text = row[role]["text"]
            gains[text] = gains.get(text, 0.0) + weight * row["count"] / side["total"]
    frame = max((row[role] for row in after), key=lambda each: gains[each["text"]])
    return Cause(key, frame["method"], frame["file"], frame["line"], frame["text"])


def _key(frame: Row) -> tuple[str, ...]:
    """The same in two releases of a gem."""
    return _RELEASE.sub(r"\1/", frame["file"]), frame["method"]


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
        return f"The query {_code(cause.sql)} is {_sent(now)}, and in {baseline} it was {_sent(before)}.{sender}"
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


def _sent(count: int) -> str:
    return {0: "not sent", 1: "sent once"}.get(count, f"sent {count:,} times")
