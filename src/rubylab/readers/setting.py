"""Where and when something was measured, as far as its files say."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

import pandas as pd

FACTS = ("cpu", "cores", "kernel", "ruby")
# The distinct values of each of those facts, and the `days`.
Setting = dict[str, list[str]]


def of(environments: Iterable[Mapping[str, str]], metadata: Iterable[Mapping[str, Any]]) -> Setting:
    """From each variant's facts by their titles, and each file's metadata."""
    starts = [start["at"] for each in metadata for start in each.get("starts", [])]
    days = sorted(datetime.fromtimestamp(at, UTC).date().isoformat() for at in starts)
    facts = ({name: [own[name]] for name in FACTS if name in own} for own in environments)
    return merged([*facts, {"days": days}])


def of_frame(frame: pd.DataFrame) -> Setting:
    present = set(frame["variant"].unique())
    files = frame.attrs.get("environments", {}).values()
    own = [facts for variants in files for variant, facts in variants.items() if variant in present]
    return of(own, frame.attrs.get("metadata", {}).values())


def merged(settings: Iterable[Setting]) -> Setting:
    found: dict[str, dict[str, None]] = {}
    for setting in settings:
        for name, values in setting.items():
            found.setdefault(name, {}).update(dict.fromkeys(values))
    return {name: list(values) for name, values in found.items() if values}
