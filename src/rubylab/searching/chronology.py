"""Puts nights in order: by their releases, by their commits, by their dates, or by the numbers in their names."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from rubylab.errors import InputError
from rubylab.notes import Note
from rubylab.notes import history as says
from rubylab.readers.nights import COMMIT, DATE, VERSION, Nights
from rubylab.searching.revisions import Repository

# An order is used if it can place this share of the nights. The others, such as latest.json, are left out.
MIN_PLACED = 0.8


def in_order(nights: Nights, repository: Repository | None, warnings: list[Note]) -> pd.DataFrame:
    """The rows from the oldest night on, with the `subject` of each commit. A file's own time is never used, since
    copying and checking out change it."""
    frame = nights.frame
    revisions = _revisions(frame)
    names = revisions.str.removesuffix("-dirty")
    commits = repository.known([name for name in names.unique() if COMMIT.fullmatch(name)]) if repository else {}
    places = {name: place for place, name in enumerate(commits)}
    dates = _dates(frame)
    orders: dict[str, pd.Series[Any]] = {
        "releases": _ranks(revisions[revisions.map(VERSION.fullmatch).notna()]),
        "commits": names.map(places),
        "dates": dates,
        "names": _ranks(revisions.index.to_series().loc[lambda names: names.map(_is_numbered)]),
    }
    for kind, order in orders.items():
        placed = order.dropna()
        if len(placed) < MIN_PLACED * len(revisions) or placed.nunique() < 2:
            continue
        for night in revisions.index.difference(placed.index):
            nights.left_out[night] = f"{night} has no place among the {kind}"
        warnings += [says.ordered_by_name()] if kind == "names" else []
        subjects = names.map({name: commit.subject for name, commit in commits.items()})
        return _sorted(frame.assign(subject=frame["night"].map(subjects)), placed, dates)
    if len(revisions) == 1:
        return frame
    raise InputError(
        "these results have no order: they record no date, and no revision that is known here. Put a date such as "
        "2026-01-31 or a number in each file's name, or give --repo for names that are commits"
    )


def _sorted(frame: pd.DataFrame, order: "pd.Series[Any]", dates: "pd.Series[pd.Timestamp]") -> pd.DataFrame:
    """Several nights may have one revision, or one date."""
    keys = pd.DataFrame({"order": order, "date": dates, "name": _ranks(order.index.to_series())})
    nights = keys.loc[order.index].sort_values(["order", "date", "name"]).index
    return pd.DataFrame(frame.set_index("night").loc[nights].reset_index(names="night"))


def _revisions(frame: pd.DataFrame) -> "pd.Series[str]":
    """Of each night. An anchor's is on many nights, so the rarest is the night's own. Its name may hold one instead."""
    stated = frame[["night", "revision"]].dropna().drop_duplicates()
    stated = stated.assign(nights=stated.groupby("revision")["night"].transform("size")).sort_values("nights")
    own = stated.drop_duplicates("night").set_index("night")["revision"].to_dict()
    own = own if len(set(own.values())) > 1 else {}
    return pd.Series({night: own.get(night) or _in_name(night) for night in frame["night"].unique()}, dtype="str")


def _in_name(night: str) -> str:
    without_date = DATE.sub(" ", night)
    found = COMMIT.search(without_date) or VERSION.search(Path(without_date).name)
    return found[0] if found else ""


def _dates(frame: pd.DataFrame) -> "pd.Series[pd.Timestamp]":
    """A date in a night's name comes first, since old revisions may all have been measured on one day."""
    recorded = pd.to_datetime(frame["at"], format="ISO8601", utc=True, errors="coerce").groupby(frame["night"]).min()
    parts = recorded.index.to_series().str.extract(DATE).fillna("00")
    named = parts[0] + parts[1] + parts[2] + parts[3] + parts[4]
    return pd.to_datetime(named, format="%Y%m%d%H%M", utc=True, errors="coerce").fillna(recorded)


def _is_numbered(name: str) -> bool:
    """The digits of a commit's id say nothing about its age."""
    commit = COMMIT.search(name)
    return bool(re.search(r"\d", name if not commit or commit[0].isdigit() else name[: commit.start()]))


def _ranks(texts: "pd.Series[str]") -> "pd.Series[float]":
    """Numbers count by their value, so that 1.10 follows 1.9. A prerelease comes before its release."""

    def key(text: str) -> list[tuple[int, int, str]]:
        parts = re.findall(r"\d+|[^\W\d_]+", text.removeprefix("v"))
        return [*((2, int(part), "") if part.isdecimal() else (0, 0, part) for part in parts), (1, 0, "")]

    return texts.map({text: rank for rank, text in enumerate(sorted(set(texts), key=key))}).astype(float)
