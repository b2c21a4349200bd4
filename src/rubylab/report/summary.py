"""A report's first words: what moved, the worst first."""

import math
from collections import Counter
from typing import Any

import pandas as pd

from rubylab import metrics, stats, wording
from rubylab.notes import cautions
from rubylab.report.blocks import Prose
from rubylab.report.tables import means_of
from rubylab.stats.verdict_table import completed

MAX_SENTENCES = 8
# Where there are more than that, this many of the worst and the largest are spelled out.
SENTENCES_OF_MANY = 5
MAX_OF_A_KIND = 3
MOVED = ("regressed", "improved")
_URGENCY = {"invalid": 0, "regressed": 1, "improved": 2}

Row = dict[Any, Any]
# A sentence, after the verdict that gives it its place.
_Point = tuple[str, str]


def of_other_metrics(frame: pd.DataFrame, comparisons: pd.DataFrame, **judging: Any) -> pd.DataFrame | None:
    """The comparisons of every further metric, unless `judging`, the options of `compare`, names its metrics."""
    if (
        judging.get("metric") is not None
        or comparisons.empty
        or "metric" not in frame
        or frame["metric"].nunique() == 1
    ):
        return None
    judging["metric"] = "all"
    every = stats.compare(frame, **judging)
    names = ["benchmark", "metric"]
    return every[~pd.MultiIndex.from_frame(every[names]).isin(pd.MultiIndex.from_frame(comparisons[names]))]


def answer(comparisons: pd.DataFrame, others: pd.DataFrame | None = None) -> Prose:
    """Every comparison in a sentence, or where there are many, their tally and the largest changes.

    `others` are the comparisons of further metrics. Each of those that moved is named as well.
    """
    rows = completed(comparisons).to_dict("records")
    if not rows:
        return Prose(["No benchmark has runs of two variants, so nothing was compared."])
    moved = [] if others is None else [row for row in others.to_dict("records") if row["verdict"] in MOVED]
    echoes = _echoes(moved, rows)
    points = _own_points(rows) + _points_of_other_metrics([row for row in moved if row["metric"] not in echoes])
    points.sort(key=lambda point: _URGENCY.get(point[0], len(_URGENCY)))
    bullets = [sentence for _, sentence in points]
    if echoes:
        bullets.append(f"These moved only along with {_main_metrics(rows)}: {', '.join(map(_spoken, echoes))}.")

    paragraphs = cautions.headlines(rows)
    means = means_of(comparisons).to_dict("records")
    if len(bullets) == len(rows) == 1:
        paragraphs.append(bullets.pop())
    elif len(rows) > 1:
        paragraphs.append(_tally(rows, f" of {_main_metrics(rows)}" if moved else ""))
        # A mean of unlike ratios describes none of them, so it comes last. Many means are left to the table.
        bullets += [wording.sentence(row) for row in means if len(means) <= MAX_OF_A_KIND]
    return Prose(paragraphs, bullets, marks_code=markable(rows + moved))


def markable(rows: list[Row]) -> bool:
    """Whether every backtick in a sentence about these comparisons is ours, and none is in a label."""
    return not any("`" in row[name] for row in rows for name in ("benchmark", "metric", "baseline", "candidate"))


def _spoken(metric: str) -> str:
    return metric.replace("_", " ")


def _main_metrics(rows: list[Row]) -> str:
    return " or ".join(dict.fromkeys(_spoken(row["metric"]) for row in rows))


def _size(row: Row) -> float:
    """A change from nothing or to nothing has no ratio, and counts as the largest."""
    return abs(math.log(row["ratio"])) if row["ratio"] > 0 else math.inf


def _tally(rows: list[Row], subject: str) -> str:
    counts = Counter(row["verdict"] for row in rows)
    verdicts = sorted(counts, key=lambda verdict: (verdict not in ("invalid", "regressed"), -counts[verdict]))
    listed = ", ".join(f"{counts[verdict]} {verdict}" for verdict in verdicts)
    opening = f"Of {len(rows)} comparisons{subject}: {listed}."
    is_cut = len(rows) > MAX_SENTENCES and counts.keys() & _URGENCY.keys()
    return f"{opening} The worst and the largest are below; the table has them all." if is_cut else opening


def _own_points(rows: list[Row]) -> list[_Point]:
    if len(rows) <= MAX_SENTENCES:
        return [(row["verdict"], wording.sentence(row)) for row in rows]
    changed = [row for row in rows if row["verdict"] in _URGENCY]
    changed.sort(key=lambda row: (_URGENCY[row["verdict"]], -_size(row)))
    # However many changes one metric has, they must not crowd out another metric or another verdict.
    firsts = {(row["metric"], row["verdict"]): row for row in reversed(changed)}.values()
    chosen = [row for at, row in enumerate(changed) if at < SENTENCES_OF_MANY or any(row is each for each in firsts)]
    return [(row["verdict"], wording.sentence(row)) for row in chosen]


def _echoes(moved: list[Row], main: list[Row]) -> list[str]:
    """The metrics that add nothing to the main one's verdicts, as CPU time seldom does. Memory is never one."""

    def key(row: Row) -> tuple[str, str, str]:
        return row["benchmark"], row["candidate"], row["verdict"]

    told = set(map(key, main))
    with_news = {row["metric"] for row in moved if key(row) not in told} | set(metrics.of_kind("memory"))
    return [name for name in dict.fromkeys(row["metric"] for row in moved) if name not in with_news]


def _points_of_other_metrics(moved: list[Row]) -> list[_Point]:
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in moved:
        groups.setdefault((row["metric"], row["verdict"]), []).append(row)
    gains = {metric: len(own) for (metric, verdict), own in groups.items() if verdict == "improved"}
    points = []
    if len(gains) > MAX_OF_A_KIND:
        counts = ", ".join(f"{_spoken(metric)} ({count})" for metric, count in gains.items())
        points.append(("improved", f"These improved too, each in as many comparisons as is shown: {counts}."))
        groups = {key: own for key, own in groups.items() if key[1] != "improved"}
    for (metric, verdict), own in groups.items():
        largest: Row = max(own, key=_size)
        sentence = wording.sentence(largest)
        more = f" That is the largest of {len(own)} comparisons in which {_spoken(metric)} {verdict}."
        points.append((verdict, sentence + more if len(own) > 1 else sentence))
    return points
