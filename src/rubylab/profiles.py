"""Profiles from the gem, and the anatomy of a JSON payload, as frames. `rubylab.plots` draws them."""

import os
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import orjson
import pandas as pd

from rubylab.readers.document import Document

# The gem's names for what is no function.
BENCHMARK = "(benchmark)"
COLLECTOR = "(garbage collection)"
INTERPRETER = "(interpreter)"
JIT_CODE = "(JIT code)"
# Lines of C are the better view once they hold this share of the samples.
MIN_SHARE_IN_LINES_OF_C = 0.15


def in_caller(function: str, under: str | None) -> str:
    return f"{function} (in {under.strip('()')})" if under and under != function else function


@dataclass
class Profile:
    """`stacks` has the seconds per call of each distinct stack, and `lines` the hottest source lines."""

    name: str
    stacks: pd.DataFrame
    lines: pd.DataFrame
    notes: list[str]
    # For each variant and kind of frames: the number of `samples`, and the `sites` at which they were taken.
    recordings: list[dict[str, Any]] = field(default_factory=list)

    @property
    def variants(self) -> list[str]:
        return list(self.stacks["variant"].unique())

    @property
    def telling_frames(self) -> str:
        """Native frames where an extension's own C has the time, and otherwise Ruby's."""
        has_ruby = (self.stacks["frames"] == "ruby").any()
        in_c = any(self.best_lines(variant) == "native" for variant in self.variants)
        return "ruby" if has_ruby and not in_c else "native"

    def best_lines(self, variant: str) -> str:
        """The kind of frames whose heat map says most."""
        shares = self.lines[self.lines["variant"] == variant].groupby("frames")["share"].sum()
        in_c = shares.get("native", 0)
        return "native" if in_c >= MIN_SHARE_IN_LINES_OF_C or (in_c and "ruby" not in shares) else "ruby"

    def stacks_of(self, variant: str, frames: str) -> pd.DataFrame:
        return self.stacks[(self.stacks["variant"] == variant) & (self.stacks["frames"] == frames)]

    def recording(self, variant: str, frames: str) -> dict[str, Any] | None:
        return next((each for each in self.recordings if (each["variant"], each["frames"]) == (variant, frames)), None)

    def with_caller(self, function: str, frames: str) -> str:
        """Such as "memset (in rb_str_plus)", by where it was seen most."""
        sites = [site for each in self.recordings if each["frames"] == frames for site in each.get("sites", [])]
        own = [site for site in sites if site["function"] == function]
        under = max(own, key=lambda site: site["share"])["under"] if own else None
        return in_caller(function, under)

    def of(self, variants: set[str]) -> "Profile":
        stacks, lines = (rows[rows["variant"].isin(variants)] for rows in (self.stacks, self.lines))
        return replace(self, stacks=stacks, lines=lines)

    def with_times(self, seconds_per_call: dict[Any, float]) -> "Profile":
        """Scaled to the times that a run measured, which rest on many processes and not on one."""
        whole = self.stacks.groupby(["variant", "frames"])["seconds"].sum().groupby("variant").max()
        factors = {name: seconds_per_call.get(name, own) / own for name, own in whole.items() if own}
        scaled = self.stacks["seconds"] * self.stacks["variant"].map(factors).fillna(1)
        return replace(self, stacks=self.stacks.assign(seconds=scaled))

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
    try:
        return parse(data)
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise Document(Path(path)).error(None, f"this profile is damaged or was edited ({error!r})") from None


def parse(data: dict[str, Any]) -> Profile:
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
    return Profile(
        data["name"],
        pd.DataFrame(stacks, columns=["variant", "frames", "stack", "seconds"]),
        pd.DataFrame(lines, columns=["variant", "frames", "file", "line", "text", "share"]),
        data["rubylab"]["notes"],
        data["rubylab"]["profiles"],
    )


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
