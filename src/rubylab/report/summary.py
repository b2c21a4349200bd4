"""A report's first words, and what else moved."""

from typing import Any

import pandas as pd

from rubylab import stats, terms, wording
from rubylab.report import headline, markup
from rubylab.report.blocks import Prose
from rubylab.report.headline import MOVED, is_minor, size
from rubylab.report.tables import means_of, rows_of
from rubylab.wording import Row, listed, spoken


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
    """`others` are the comparisons of further metrics. A large loss in one of them is part of the answer."""
    rows, further = rows_of(comparisons), [] if others is None else rows_of(others)
    if not rows:
        return Prose(["No benchmark has runs of two variants, so nothing was compared."])
    paragraphs = headline.opening(rows, rows_of(means_of(comparisons)), further)
    return Prose(paragraphs, marks_code=markup.markable(rows + further))


def other_changes(comparisons: pd.DataFrame, others: pd.DataFrame | None) -> Prose:
    """The largest loss and the largest gain in each further metric, by size. Empty if none moved."""
    moved = [] if others is None else [row for row in rows_of(others) if row["verdict"] in MOVED]
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in (row for row in moved if not is_minor(row["metric"])):
        groups.setdefault((row["metric"], row["verdict"]), []).append(row)
    bullets = list(map(_largest_of, sorted(groups.values(), key=lambda rows: -max(map(size, rows)))))
    told = set(map(_outcome, rows_of(comparisons)))
    minor = [row for row in moved if is_minor(row["metric"])]
    # CPU time mostly follows the time, and is news only where it does not.
    news = [row for row in minor if row["metric"] == "cpu_time" and _outcome(row) not in told]
    bullets += [_largest_of(own) for verdict in MOVED if (own := [row for row in news if row["verdict"] == verdict])]
    if names := list(dict.fromkeys(spoken(row["metric"]) for row in minor if row not in news)):
        where = terms.said("`--metric all`")
        bullets.append(f"There were also changes in {listed(names, len(names))}, which {where} lists.")
    return Prose([], bullets, marks_code=markup.markable(moved))


def _outcome(row: Row) -> tuple[str, str, str]:
    return row["benchmark"], row["candidate"], row["verdict"]


def _largest_of(rows: list[Row]) -> str:
    largest = max(rows, key=size)
    more = f" That is the largest of {len(rows)} comparisons in which {spoken(largest['metric'])} {largest['verdict']}."
    return wording.sentence(largest) + more * (len(rows) > 1)
