"""A frame of runs as a file, for a notebook report of a frame that no input gives as it is."""

from pathlib import Path
from typing import Any

import orjson
import pandas as pd

# The others name this machine's paths.
_KEPT_ATTRS = ("warnings", "notes", "variants", "replicates", "fact_kinds", "rows", "metadata", "environments")


def content(frame: pd.DataFrame) -> bytes:
    columns = [{"name": name, "dtype": str(column.dtype), "cells": _cells(column)} for name, column in frame.items()]
    attrs = {name: frame.attrs[name] for name in _KEPT_ATTRS if name in frame.attrs}
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps({"columns": columns, "attrs": attrs}, default=str, option=options)


def _cells(column: "pd.Series[Any]") -> list[object]:
    return [None if is_missing else cell for cell, is_missing in zip(column, column.isna(), strict=True)]


def read(path: str) -> pd.DataFrame:
    saved = orjson.loads(Path(path).read_bytes())
    frame = pd.DataFrame({each["name"]: pd.Series(each["cells"]).astype(each["dtype"]) for each in saved["columns"]})
    frame.attrs = saved["attrs"]
    return frame
