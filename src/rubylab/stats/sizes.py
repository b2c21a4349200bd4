"""Finds the benchmarks that are one benchmark at several sizes."""

import pandas as pd

from rubylab import schema

_NO_PARAMETERS = [schema.FAMILY, *(column.name for column in schema.RUNS)]


def sized_benchmarks(frame: pd.DataFrame) -> set[str]:
    """Those whose family has a parameter with several numbers."""
    if schema.FAMILY not in frame or "benchmark" not in frame:
        return set()
    members = frame.drop_duplicates("benchmark")
    numbers = members.drop(columns=_NO_PARAMETERS, errors="ignore").apply(pd.to_numeric, errors="coerce")
    varies = numbers.groupby(members[schema.FAMILY].to_numpy()).transform("nunique").gt(1).any(axis="columns")
    return set(map(str, members.loc[varies.to_numpy(), "benchmark"]))
