"""The words and tables of a report, each made from the data alone."""

import datetime
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from rubylab import notes, wording
from rubylab.notes import cautions
from rubylab.report.blocks import Prose, Table
from rubylab.report.markup import Grid
from rubylab.report.tables import means_of, values_grid
from rubylab.stats.verdict_table import completed

MAX_SENTENCES = 8
MAX_FILES_NAMED = 12
MAX_FACT_LENGTH = 110


def answer(comparisons: pd.DataFrame) -> Prose:
    """Every comparison in a sentence, or where there are many, their tally and the largest changes."""
    rows = completed(comparisons).to_dict("records")
    if not rows:
        return Prose(["No benchmark has runs of two variants, so nothing was compared."])
    overall = [wording.sentence(row) for row in means_of(comparisons).to_dict("records")]
    first, after = cautions.headlines(rows), _different_values(rows)
    if len(rows) == 1:
        return Prose([*first, wording.sentence(rows[0]), *after])
    tally = ", ".join(f"{count} {verdict}" for verdict, count in Counter(row["verdict"] for row in rows).most_common())
    opening = f"Of {len(rows)} comparisons: {tally}."
    if len(rows) <= MAX_SENTENCES:
        # A mean of a few unlike ratios describes none of them, so it comes last.
        return Prose([*first, opening, *after], [*map(wording.sentence, rows), *overall])
    urgency = {"invalid": 0, "regressed": 1, "improved": 2}
    changed = [row for row in rows if row["verdict"] in urgency]
    changed.sort(key=lambda row: (urgency[row["verdict"]], -abs(np.log(row["ratio"])) if row["ratio"] > 0 else 0))
    rows = changed[: MAX_SENTENCES - 3]
    opening += " The worst and the largest are below; the table has them all." if rows else ""
    return Prose([*first, *overall, opening, *after], [wording.sentence(row) for row in rows])


def _different_values(rows: list[dict[Any, Any]]) -> list[str]:
    """A script's reports may return different values and still get a verdict, but the reader must hear of it first."""
    valid = (row for row in rows if row["verdict"] != "invalid")
    names = dict.fromkeys(row["benchmark"] for row in valid if notes.has(row["notes"], "different_value"))
    return [f"Take care: on {', '.join(names)}, the variants return different values."] if names else []


def values(frame: pd.DataFrame) -> Table:
    return Table(values_grid(frame, None, frame.attrs.get("warnings", [])))


def method(frame: pd.DataFrame, comparisons: pd.DataFrame) -> Prose:
    formats = Counter(metadata["format"] for metadata in frame.attrs.get("metadata", {}).values())
    sources = list(frame.attrs.get("metadata", {}))
    files = f": {', '.join(sources)}" if len(sources) <= MAX_FILES_NAMED else ""
    counts = [f"{count} {name} {'files' if count > 1 else 'file'}" for name, count in formats.items()]
    paragraphs = [f"Read from {', '.join(counts)}{files}."]
    if "rubylab" in formats and frame["pair"].notna().any():
        paragraphs[0] += (
            " Each round started a fresh process for every variant and measured them in random order; the round is "
            f"the unit of replication, and {_how_it_stopped(frame)}."
        )
    if frame["pair"].isna().any():
        paragraphs[0] += (
            " The runs were not interleaved, so whatever else changed between them, such as the machine's load, "
            "counts as a difference."
        )
    comparisons = completed(comparisons)
    tested = comparisons[comparisons["test"] != "none"]
    if len(tested):
        margins = " or ".join(f"{margin * 100:g}%" for margin in tested["margin"].unique())
        trimming = ", apart from the trimming that was asked for" if (tested["test"] == "trimmed").any() else ""
        paragraphs.append(
            f"Each ratio is candidate over baseline, with a 95% interval ({', '.join(tested['method'].unique())}). "
            f"A change is equivalent if its whole interval lies within {margins}, and otherwise "
            "improved or regressed if the interval excludes 1 and survives Holm's correction over the comparisons "
            f"of its metric. No outlier was dropped{trimming}."
        )
    return Prose(paragraphs)


def _how_it_stopped(frame: pd.DataFrame) -> str:
    plans = [plan for metadata in frame.attrs["metadata"].values() for plan in metadata.get("plans", {}).values()]
    if any(plan.get("look", 1) > 1 for plan in plans):
        return "rounds were added until the answer was sure enough or the time was up"
    return "the number of rounds was fixed before any was seen"


def _facts(frame: pd.DataFrame) -> pd.DataFrame:
    """A row for each fact, and a column for each variant."""
    found: dict[str, dict[str, dict[str, None]]] = {}
    present = set(frame["variant"].unique())
    for environments in frame.attrs.get("environments", {}).values():
        for variant in (variant for variant in environments if variant in present):
            for key, text in environments[variant].items():
                found.setdefault(variant, {}).setdefault(key, {})[text] = None
    return pd.DataFrame(
        {variant: {key: " | ".join(texts) for key, texts in facts.items()} for variant, facts in found.items()}
    )


def environment(frame: pd.DataFrame) -> Prose:
    """Where and when it was measured: what all variants had in common."""
    facts = _facts(frame)
    shared = facts[facts.nunique(axis="columns", dropna=False) == 1].iloc[:, 0].to_dict() if len(facts) else {}
    parts = [
        f"{shared[key]}{suffix}"
        for key, suffix in [("cpu", ""), ("cores", " cores"), ("kernel", ""), ("ruby", "")]
        if key in shared
    ]
    starts = [
        start["at"] for metadata in frame.attrs.get("metadata", {}).values() for start in metadata.get("starts", [])
    ]
    days = sorted({datetime.datetime.fromtimestamp(at, datetime.UTC).date().isoformat() for at in starts})
    if not parts and not days:
        return Prose(["The inputs do not say where they were measured."])
    return Prose(
        [f"Measured{' on ' + ' and '.join(days) if days else ''}{' with ' + ', '.join(parts) if parts else ''}."]
    )


def differences(frame: pd.DataFrame) -> Table:
    """Every recorded fact that was not the same for all variants and files."""
    facts = _facts(frame).fillna("-")
    kinds = frame.attrs.get("fact_kinds", {})
    rows = []
    for key, texts in facts.iterrows():
        if texts.nunique() == 1 and " | " not in texts.iloc[0]:
            continue
        # Compiler flags are long and mostly alike, so only the words that differ are kept.
        lists = [text.split() for text in texts if text != "-"]
        are_flags = kinds.get(key) == "compiler flags"
        common = set(lists[0]).intersection(*lists) if are_flags and len(lists) > 1 else set()
        for text, variants in texts.groupby(texts, sort=False):
            own = " ".join(word for word in str(text).split() if word not in common) or "(only the common flags)"
            shown = own if len(own) <= MAX_FACT_LENGTH else f"{own[:MAX_FACT_LENGTH]}\N{HORIZONTAL ELLIPSIS}"
            rows.append([str(key), ", ".join(map(str, variants.index)), shown])
    return Table(Grid(["what differed", "variants", "value"], rows))
