"""Profiles from the gem, and the anatomy of a JSON payload, as frames. `rubylab.plots` draws them."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
import pandas as pd

from rubylab.readers.document import Document


@dataclass
class Profile:
    """`stacks` has the seconds per call of each distinct stack, and `lines` the hottest source lines."""

    name: str
    stacks: pd.DataFrame
    lines: pd.DataFrame
    notes: list[str]

    @property
    def finest_frames(self) -> str:
        return "native" if (self.stacks["frames"] == "native").any() else "ruby"

    def own_time(self, frames: str | None = None) -> pd.DataFrame:
        """Seconds per call spent in each function itself, with a column for each variant."""
        rows = self.stacks[self.stacks["frames"] == (frames or self.finest_frames)]
        sums = rows.groupby([rows["stack"].str[-1].rename("function"), "variant"])["seconds"].sum()
        table = sums.unstack(fill_value=0)[list(rows["variant"].unique())]
        return table.loc[table.max(axis="columns").sort_values(ascending=False).index]


def read_json(path: str | os.PathLike[str]) -> Any:
    document = Document(Path(path))
    if document.json is None:
        raise document.json_error or document.error(None, "is neither a profile nor a JSON document")
    return document.json


def is_profile(data: Any) -> bool:
    return isinstance(data, dict) and "rubylab" in data and "profiles" in data


def load(path: str | os.PathLike[str]) -> Profile:
    """Reads the speedscope file that `rubylab profile` or `study.profile` wrote."""
    data = read_json(path)
    if not is_profile(data):
        raise Document(Path(path)).error(None, "is not a profile that rubylab wrote")
    names = [frame["name"] for frame in data["shared"]["frames"]]
    stacks = [
        {
            "variant": own["variant"],
            "frames": own["frames"],
            "stack": tuple(names[at] for at in stack),
            "seconds": weight / 1e9,
        }
        for profile, own in zip(data["profiles"], data["rubylab"]["profiles"], strict=True)
        for stack, weight in zip(profile["samples"], profile["weights"], strict=True)
    ]
    lines = [
        {"variant": own["variant"], "frames": own["frames"], **line}
        for own in data["rubylab"]["profiles"]
        for line in own["lines"]
    ]
    columns = ["variant", "frames", "file", "line", "text", "share"]
    return Profile(data["name"], pd.DataFrame(stacks), pd.DataFrame(lines, columns=columns), data["rubylab"]["notes"])


def bytes_by_path(data: Any) -> "pd.Series[float]":
    """The bytes of the compact JSON by key path. Indices, and keys that are numbers, are folded into one path."""
    sizes: Counter[str] = Counter()
    pending = [("", data)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, dict | list):
            sizes[path or "(top)"] += 2 + max(len(value) - 1, 0)
        if isinstance(value, dict):
            for key, item in value.items():
                inner = f"{path}.{'*' if key.isdigit() else key}".removeprefix(".")
                sizes[inner] += len(orjson.dumps(key)) + 1
                pending.append((inner, item))
        elif isinstance(value, list):
            pending += [(path, item) for item in value]
        else:
            sizes[path or "(top)"] += len(orjson.dumps(value))
    return pd.Series(sizes, dtype=float).sort_values(ascending=False)


def text_mix(data: Any) -> "pd.Series[float]":
    """The bytes of the compact JSON by what a generator must do for them."""
    mix = dict.fromkeys(["ASCII text", "multibyte text", "escapes", "numbers", "punctuation and literals"], 0)
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            pending += [*value, *value.values()] if isinstance(value, dict) else value
        elif isinstance(value, str):
            plain = sum(character < "\x80" for character in value)
            escaped = sum(character < " " or character in '"\\' for character in value)
            mix["ASCII text"] += plain - escaped
            mix["multibyte text"] += len(value.encode()) - plain
            mix["escapes"] += len(orjson.dumps(value)) - 2 - len(value.encode()) + escaped
        elif value is not None and not isinstance(value, bool):
            mix["numbers"] += len(orjson.dumps(value))
    mix["punctuation and literals"] = int(bytes_by_path(data).sum()) - sum(mix.values())
    return pd.Series(mix, dtype=float)
