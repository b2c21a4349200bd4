"""Puts nights in order: by their releases, by their commits, by their dates, or by the numbers in their names."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from rubylab.errors import InputError
from rubylab.notes import Note
from rubylab.notes import history as says
from rubylab.notes.gates import latest_unusable
from rubylab.readers.dates import IN_NAME, in_names
from rubylab.readers.nights import COMMIT, VERSION, Nights
from rubylab.searching.revisions import Repository

# An order is used if it can place this share of the nights. The others, such as latest.json, are left out.
MIN_PLACED = 0.8


def in_order(nights: Nights, repository: Repository | None, warnings: list[Note]) -> pd.DataFrame:
    """The rows from the oldest night on, with the `subject` of each commit. A file's own time is never used, since
    copying and checking out change it."""
    measured = set(nights.frame["night"])
    failures = [{"night": night, "at": failure.at} for night, failure in nights.failed.items() if night not in measured]
    frame = pd.DataFrame([*nights.frame.to_dict("records"), *failures]) if failures else nights.frame
    revisions = _revisions(frame)
    names = revisions.str.removesuffix("-dirty")
    commits = repository.known([name for name in names.unique() if COMMIT.fullmatch(name)]) if repository else {}
    dates = _dates(frame)
    for kind, order in _orders(frame, revisions, names.map({name: at for at, name in enumerate(commits)}), dates):
        placed = order.dropna()
        own = placed[placed.index.isin(measured)]
        if len(own) < MIN_PLACED * len(measured) or own.nunique() < 2:
            continue
        for night in measured.difference(placed.index):
            nights.left_out[night] = f"{night} has no place among the {kind}"
        warnings += [says.ordered_by_name()] if kind == "names" else []
        subjects = names.map({name: commit.subject for name, commit in commits.items()})
        ordered = _sorted(frame.assign(subject=frame["night"].map(subjects)), placed, dates)
        warnings += _latest_failures(nights, ordered["night"].unique().tolist(), measured)
        return ordered[ordered["night"].isin(measured)]
    if len(measured) == 1:
        return nights.frame
    raise InputError(
        "these results have no order: they record no date, and no revision that is known here. Put a date such as "
        "2026-01-31 or a number in each file's name, or give --repo for names that are commits"
    )


def _orders(
    frame: pd.DataFrame, revisions: "pd.Series[str]", commits: "pd.Series[Any]", dates: "pd.Series[pd.Timestamp]"
) -> list[tuple[str, "pd.Series[Any]"]]:
    """The ways to order the nights, the best first. A table's own dates outrank whatever its file's name holds."""
    by_revision = [("releases", _ranks(revisions[revisions.map(VERSION.fullmatch).notna()])), ("commits", commits)]
    by_name = ("names", _ranks(revisions.index.to_series().loc[lambda names: names.map(_is_numbered)]))
    if frame["revision"].nunique() < 2 and frame.loc[frame["in_table"].eq(True), "at"].nunique() > 1:
        return [("dates", dates), *by_revision, by_name]
    return [*by_revision, ("dates", dates), by_name]


def _latest_failures(nights: Nights, order: list[str], measured: set[str]) -> list[Note]:
    """A result that has no place in the order may be the latest too."""
    latest = order[max(at for at, night in enumerate(order) if night in measured) :]
    failed = [
        night for night, each in nights.failed.items() if night in latest or (each.is_result and night not in order)
    ]
    return [latest_unusable(names=failed, reason=nights.failed[failed[-1]].reason)] if failed else []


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
    without_date = IN_NAME.sub(" ", night)
    found = COMMIT.search(without_date) or VERSION.search(Path(without_date).name)
    return found[0] if found else ""


def _dates(frame: pd.DataFrame) -> "pd.Series[pd.Timestamp]":
    """A table's column comes first. When a result was measured comes after a date in its name, since old revisions may
    all have been measured on one day."""
    recorded = pd.to_datetime(frame["at"], utc=True).dt.as_unit("us").groupby(frame["night"]).min()
    stated = recorded.where(frame["in_table"].eq(True).groupby(frame["night"]).any())
    if stated.notna().all():
        return stated
    return stated.fillna(in_names(recorded.index.tolist())).fillna(recorded)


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
