"""The words and tables of a report, each made from the data alone."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from rubylab.readers import setting
from rubylab.report.blocks import Prose, Table
from rubylab.report.markup import Grid
from rubylab.report.summary import answer, other_changes
from rubylab.report.tables import lone_answer, values_grid
from rubylab.stats import retention
from rubylab.stats.verdict_table import completed
from rubylab.wording import listed

__all__ = [
    "answer",
    "differences",
    "environment",
    "left_out",
    "lone_growth",
    "measured_with",
    "method",
    "other_changes",
    "values",
]

MAX_NAMED = 12
MAX_OF_A_FACT = 3
MAX_FACT_LENGTH = 110


def values(frame: pd.DataFrame) -> Table:
    return Table(values_grid(frame, None, frame.attrs.get("warnings", []), answer=False))


def lone_growth(frame: pd.DataFrame, metric: str | list[str] | None = None) -> Prose:
    return Prose(lone_answer(frame, metric))


def method(frame: pd.DataFrame, comparisons: pd.DataFrame, others: pd.DataFrame | None = None) -> Prose:
    paragraphs = [" ".join(_about_the_runs(frame))]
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
    if (comparisons["method"] == retention.METHOD).any():
        paragraphs.append(
            "A verdict on retained bytes that has no interval compares the ranges of bytes per call that the two "
            "sides' readings allow."
        )
    if others is not None and (count := others["metric"].nunique()) > 1:
        paragraphs.append(
            f"The report also names each of {count} further metrics that moved. The correction is not over all of "
            "them together, so a lone small change among them may be chance."
        )
    return Prose(paragraphs)


def _about_the_runs(frame: pd.DataFrame) -> Iterator[str]:
    formats = Counter(metadata["format"] for metadata in frame.attrs.get("metadata", {}).values())
    sources = list(frame.attrs.get("metadata", {}))
    files = f": {', '.join(sources)}" if len(sources) <= MAX_NAMED else ""
    counts = [f"{count} {name} {'files' if count > 1 else 'file'}" for name, count in formats.items()]
    yield f"Read from {', '.join(counts)}{files}." if formats else f"Made from a table of {len(frame):,} rows."
    if len(frame) < frame.attrs.get("rows", 0):
        yield f"The report covers a selection: {len(frame):,} of the {frame.attrs['rows']:,} rows that were read."
    paired = frame["pair"].notna() if "pair" in frame else pd.Series([False])
    if "rubylab" in formats and paired.any():
        is_watched = (frame["metric"] == "retained_bytes").all()
        how = "gave them the same calls" if is_watched else "measured them in random order"
        yield (
            f"Each round started a fresh process for every variant and {how}; the round is the unit of "
            f"replication, and {_how_it_stopped(frame)}."
        )
    if not paired.all():
        yield (
            "The runs were not interleaved, so whatever else changed between them, such as the machine's load, "
            "counts as a difference."
        )


def left_out(benchmarks: list[str], reason: str) -> Prose:
    """Says why these benchmarks have no figure."""
    named = ", ".join(benchmarks[:MAX_NAMED]) + (" and more" if len(benchmarks) > MAX_NAMED else "")
    return Prose([f"There is no figure of {named}: {reason}."])


def _how_it_stopped(frame: pd.DataFrame) -> str:
    plans = [plan for metadata in frame.attrs["metadata"].values() for plan in metadata.get("plans", {}).values()]
    if any(max(plan.get("look", 1), plan.get("planned_looks", 1)) > 1 for plan in plans):
        return "rounds went on until the answer was sure enough or the time was up"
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
    return Prose([measured_with(setting.of_frame(frame))])


def measured_with(found: setting.Setting) -> str:
    """Where and when, in one sentence."""
    if not found:
        return "The inputs do not say where they were measured."
    days = sorted(found.get("days", []))
    when = f" from {days[0]} to {days[-1]}" if len(days) > 2 else f" on {' and '.join(days)}" * bool(days)
    facts = [
        listed(found[name], MAX_OF_A_FACT) + " cores" * (name == "cores") for name in setting.FACTS if name in found
    ]
    return f"Measured{when}{' with ' * bool(facts)}{', '.join(facts)}."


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
