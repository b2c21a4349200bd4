"""The answer with which every table, cell and report opens. It claims no more than the verdicts do."""

import math
import re
from typing import NamedTuple

from rubylab import metrics, wording
from rubylab.notes import cautions
from rubylab.report import growth
from rubylab.stats import sizes
from rubylab.wording import Row, counted, listed

MOVED = ("regressed", "improved")
WORST_FIRST = ("invalid", *MOVED, "inconclusive", "equivalent")
MAX_NAMED = 4
# A smaller loss in another metric than the main one does not belong in the first lines.
MIN_NOTABLE_FACTOR = 1.1
_VERSION = re.compile(r"\d\.\d")


class Pair(NamedTuple):
    """One candidate against one baseline, with a row for each benchmark."""

    baseline: str
    candidate: str
    rows: list[Row]

    def having(self, verdict: str) -> list[Row]:
        return [row for row in self.rows if row["verdict"] == verdict]


def opening(rows: list[Row], means: list[Row], others: list[Row] | None = None) -> list[str]:
    """Paragraphs: the answer, and what must be known before it is quoted. `others` are rows of further metrics."""
    if not rows:
        return []
    main, further = _split(rows)
    lead, *rest = pairs_of(main)
    sentences = growth.sentences(sizes.of_comparisons(main), main) + _of_pair(lead, means, with_rest=not rest)
    sentences += _of_other_pairs(lead, rest) + _costs(lead, further + (others or []))
    return [*cautions.unreached(rows), " ".join(sentences), *cautions.warnings(rows)]


def _split(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """Those of each benchmark's first metric, and the others."""
    first = {row["benchmark"]: row["metric"] for row in reversed(rows)}
    return (
        [row for row in rows if row["metric"] == first[row["benchmark"]]],
        [row for row in rows if row["metric"] != first[row["benchmark"]]],
    )


def pairs_of(rows: list[Row]) -> list[Pair]:
    """The one that a reader asks about comes first: the last of some releases, or else the best, or else the worst."""
    found: dict[tuple[str, str], Pair] = {}
    for row in rows:
        names = row["baseline"], row["candidate"]
        found.setdefault(names, Pair(*names, [])).rows.append(row)
    pairs = list(found.values())
    lead = pairs[-1] if are_releases(rows) else max(pairs, key=_interest)
    return [lead, *(pair for pair in pairs if pair is not lead)]


def are_releases(rows: list[Row]) -> bool:
    names = {row[side] for row in rows for side in ("baseline", "candidate")}
    return all(map(_VERSION.search, names))


def size(row: Row) -> float:
    """A change from nothing or to nothing has no ratio, and counts as the largest."""
    return abs(math.log(row["ratio"])) if row["ratio"] > 0 else math.inf


def _interest(pair: Pair) -> tuple[bool, float, bool]:
    gain, loss = (sum(map(size, pair.having(verdict))) for verdict in ("improved", "regressed"))
    return gain > loss, gain - loss if gain > loss else loss, not pair.having("invalid")


def _of_pair(pair: Pair, means: list[Row], *, with_rest: bool) -> list[str]:
    if len(pair.rows) == 1:
        return [wording.sentence(pair.rows[0])]
    invalid = pair.having("invalid")
    failure = f"{pair.candidate} cannot be compared with {pair.baseline} on {_which(invalid, pair)}"
    failures = [f"{failure}: the measurement is invalid."] if invalid else []
    if len(invalid) == len(pair.rows):
        return failures
    moved = sorted(filter(None, map(pair.having, MOVED)), key=lambda rows: -len(rows))
    if not moved:
        return [_without_a_change(pair), *failures]
    first, *second = moved
    sentence = f"{pair.candidate} {_claim(first)} than {pair.baseline} on {_which(first, pair)}{_span(first)}"
    if second:
        sentence += f", but {_claim(second[0])} on {_which(second[0], pair)}{_span(second[0])}"
    sentence += _overall(pair, means, is_plain=not second and len(first) == len(pair.rows))
    rest = _unmoved(pair) if with_rest else ""
    return [f"{sentence}.", *failures, *([f"{rest[0].upper()}{rest[1:]}."] if rest else [])]


def _without_a_change(pair: Pair) -> str:
    equivalent = pair.having("equivalent")
    if not pair.having("inconclusive"):
        margin = f"{max(row['margin'] for row in equivalent) * 100:g}%"
        return f"{pair.candidate} is equivalent to {pair.baseline} on {_which(equivalent, pair)}, within {margin}."
    return f"{pair.candidate} was not shown to differ from {pair.baseline}: {_unmoved(pair)}."


def _unmoved(pair: Pair) -> str:
    words = {"equivalent": "the two are equivalent", "inconclusive": "the answer is open"}
    clauses = [f"{words[verdict]} on {_which(rows, pair)}" for verdict in words if (rows := pair.having(verdict))]
    return ", and ".join(clauses)


def _which(rows: list[Row], pair: Pair) -> str:
    noun = "sizes" if len(set(map(_subject, pair.rows))) == 1 else "benchmarks"
    if len(rows) == len(pair.rows):
        return f"both {noun}" if len(rows) == 2 else f"all {len(rows)} {noun}"
    return str(rows[0]["benchmark"]) if len(rows) == 1 else f"{len(rows)} of {len(pair.rows)} {noun}"


def _subject(row: Row) -> str:
    """Its benchmark, without its size."""
    place = row.get("on_curve")
    return place.curve if isinstance(place, sizes.Place) else str(row["benchmark"])


def _claim(rows: list[Row]) -> str:
    """Such as "is faster" or "has lower peak memory", for rows with one verdict."""
    claims = {_claim_of(row) for row in rows}
    return claims.pop() if len(claims) == 1 else "is better" if rows[0]["verdict"] == "improved" else "is worse"


def _claim_of(row: Row) -> str:
    below, above = wording.directions(row["unit"], row["better"])
    word = below if (row["verdict"] == "improved") == (row["better"] == "lower") else above
    if row["metric"] == "value":
        return "is better" if row["verdict"] == "improved" else "is worse"
    if below == "less":
        return f"has {'lower' if word == 'less' else 'higher'} {wording.spoken(row['metric'])}"
    return f"is {word}" if row["metric"] in ("time", "throughput") else f"is {word} in {wording.spoken(row['metric'])}"


def _span(rows: list[Row]) -> str:
    if not all(row["ratio"] > 0 for row in rows):
        return ""
    ends = [wording.magnitude(choose(rows, key=size)) for choose in (min, max)]
    return f", by {' to '.join(dict.fromkeys(ends))}"


def _overall(pair: Pair, means: list[Row], *, is_plain: bool) -> str:
    """A mean that leaves a benchmark out is not that of the whole."""
    wanted = pair.baseline, pair.candidate, pair.rows[0]["metric"], len(pair.rows)
    mean = next((row for row in means if (row["baseline"], row["candidate"], row["metric"], row["n"]) == wanted), None)
    if not mean or mean["verdict"] not in MOVED:
        return ""
    if is_plain:
        return f", and {wording.magnitude(mean)} overall"
    return f"; overall that is {wording.change(mean, interval=False)}"


def _of_other_pairs(lead: Pair, pairs: list[Pair]) -> list[str]:
    """Each is told by the worst that happened to it."""
    by_verdict: dict[str, list[Pair]] = {verdict: [] for verdict in WORST_FIRST}
    for pair in pairs:
        by_verdict[next(verdict for verdict in WORST_FIRST if pair.having(verdict))].append(pair)
    clauses = [_clause(verdict, own, lead.baseline) for verdict, own in by_verdict.items() if own]
    return [f"{'Of the others, ' * (len(pairs) > 1)}{'; '.join(clauses)}."] if clauses else []


def _clause(verdict: str, pairs: list[Pair], baseline: str) -> str:
    if verdict == "regressed":
        pairs = sorted(pairs, key=lambda pair: -max(map(size, pair.having(verdict))))
    to_be = "is" if len(pairs) == 1 else "are"
    endings = {"invalid": f"{to_be} invalid", "inconclusive": "got no verdict", "equivalent": f"{to_be} equivalent"}
    ending = endings.get(verdict, verdict)
    details = [_details(pair, verdict, baseline) for pair in pairs]
    if len(pairs) == 1:
        return f"{pairs[0].candidate} {ending}{details[0]}"
    return f"{listed([pair.candidate + own for pair, own in zip(pairs, details, strict=True)], MAX_NAMED)} {ending}"


def _details(pair: Pair, verdict: str, baseline: str) -> str:
    details = [f"against {pair.baseline}"] * (pair.baseline != baseline)
    if verdict == "regressed" or (verdict == "improved" and len(pair.rows) == 1):
        details.append(_extent(pair, verdict))
    return f" ({', '.join(details)})" if details else ""


def _extent(pair: Pair, verdict: str) -> str:
    rows = pair.having(verdict)
    largest = wording.change(max(rows, key=size), interval=False)
    return largest if len(pair.rows) == 1 else f"{'up to ' * (len(rows) > 1)}{largest} on {_which(rows, pair)}"


def is_minor(metric: str) -> bool:
    """It only explains a time, as the collector's counts do."""
    return metrics.is_secondary(metric) and metric not in metrics.of_kind("memory")


def _costs(pair: Pair, further: list[Row]) -> list[str]:
    """What a gain was paid with must not hide behind it."""
    losses = [
        row
        for row in further
        if (row["baseline"], row["candidate"], row["verdict"]) == (pair.baseline, pair.candidate, "regressed")
        and not is_minor(row["metric"])
        and size(row) >= math.log(MIN_NOTABLE_FACTOR)
    ]
    worst = {row["metric"]: row for row in sorted(losses, key=size)}.values()
    up_to = "up to " * (len(pair.rows) > 1)
    named = [
        f"{wording.spoken(row['metric'])} ({up_to}{wording.change(row, interval=False)})"
        for row in sorted(worst, key=size, reverse=True)
    ]
    also = "also " * bool(pair.having("regressed"))
    return [f"{pair.candidate} {also}regressed in {listed(named, MAX_NAMED)}."] if named else []


def title(rows: list[Row], study: str | None) -> str:
    """`study` is the name that its author gave it."""
    benchmarks = list(dict.fromkeys(map(_subject, rows)))
    if len(benchmarks) == 1:
        # One of the two is often a mere word, and the longer says more.
        subject = max(benchmarks[0], study or "", key=len)
    else:
        subject = study or counted(len(benchmarks), "benchmark")
    baselines, candidates = (list(dict.fromkeys(row[side] for row in rows)) for side in ("baseline", "candidate"))
    if len(baselines) > 1:
        sides = listed(list(dict.fromkeys(baselines + candidates)), MAX_NAMED)
    elif len(candidates) > 2 and are_releases(rows):
        sides = f"{baselines[0]} to {candidates[-1]}"
    else:
        sides = f"{listed(candidates, MAX_NAMED - 1)} against {baselines[0]}"
    return sides if subject in wording.UNNAMED else f"{subject}{':' * (not subject.endswith('?'))} {sides}"
