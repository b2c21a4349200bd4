"""A tidy frame's rows as arrays, in an order that does not depend on how they lay.

A permutation test's random draws go by position, so that order is part of its answer. Text is handled by its
categories' codes: a search judges thousands of small frames, and one `groupby` costs more than a whole verdict.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rubylab import schema
from rubylab.codes import Codes, combinations
from rubylab.errors import InputError

_READ = [column for column in schema.RUNS if not column.descriptive and column.name != "round"]


class SortedRows:
    """Beside the frame's columns, it has the number of each row's `group` and `side`.

    `round` is a rank, and is NaN where a row has none. `at` is in seconds.
    """

    def __init__(self, rows: pd.DataFrame, *, paired: bool) -> None:
        texts = {column.name: rows[column.name].array for column in _READ if column.dtype == "str"}
        categoricals = {name: array for name, array in texts.items() if isinstance(array, pd.Categorical)}
        self._labels = {name: array.categories.to_numpy(object) for name, array in categoricals.items()}
        columns: dict[str, NDArray[Any]] = {name: array.codes for name, array in categoricals.items()}
        columns |= {column.name: rows[column.name].to_numpy() for column in _READ if column.name not in texts}
        columns |= {"contrary": rows["contrary"].to_numpy(), "round": _ranks(rows["round"]), "at": _seconds(rows)}
        columns["group"] = combinations(columns["benchmark"], columns["metric"])[0]
        columns["side"] = combinations(columns["group"], columns["variant"])[0]
        if paired:
            columns["pair"], self._labels["pair"] = _pairs_by_round(columns["seed"], columns["round"])
        # So that seed 10 comes after seed 9.
        columns["seed_digits"] = np.array([len(seed) for seed in self._labels["seed"]])[columns["seed"]]
        keys = ("side", "round", "seed_digits", "seed", "pair", "source", "value")
        self._order = np.lexsort([columns[name] for name in reversed(keys)])
        self._unsorted = columns

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A whole column: numbers, or the codes of a text."""
        return self._unsorted[name][self._order]

    def read(self, name: str, rows: Codes | int) -> Any:
        """Numbers, or the text itself."""
        found = self._unsorted[name][self._order[rows]]
        return self._labels[name][found] if name in self._labels else found

    def distinct(self, *names: str) -> Iterator[tuple[Any, ...]]:
        """Each combination of these columns, as it first appears."""
        first_rows = combinations(*(self[name] for name in names))[1]
        return zip(*(self.read(name, first_rows).tolist() for name in names), strict=True)

    def replicates(self) -> tuple[Codes, NDArray[np.float64]]:
        """The first row of each, and its mean value.

        Rows of one pair, or of one file's round, are one replicate. A row with neither is a replicate by itself.
        """
        is_unpaired = (self._labels["pair"] == "")[self["pair"]]
        rounds = pd.factorize(self["round"])[0]
        rounds = np.where(rounds < 0, len(rounds) + np.arange(len(rounds)), rounds)
        keys = (np.where(is_unpaired, key, 0) for key in (self["source"], self["seed"], rounds))
        codes, first_rows = combinations(self["side"], self["pair"], *keys)
        return first_rows, np.divide(np.bincount(codes, self["value"]), np.bincount(codes), dtype=float)


def _ranks(rounds: "pd.Series[Any]") -> NDArray[np.float64]:
    """By the rounds' numbers, or else by their names."""
    if rounds.dtype.kind not in "iuf":
        keys = pd.DataFrame({"number": pd.to_numeric(rounds, errors="coerce"), "name": rounds.astype("str")})
        rounds = keys.groupby(["number", "name"], dropna=False).ngroup().where(rounds.notna())
    ranks: NDArray[np.float64] = rounds.to_numpy(float, na_value=np.nan)
    return ranks


def _seconds(rows: pd.DataFrame) -> NDArray[np.float64]:
    if "at" not in rows or rows["at"].dtype.kind != "M":
        return np.full(len(rows), np.nan)
    return np.asarray((rows["at"] - rows["at"].min()).dt.total_seconds())


def _pairs_by_round(seeds: Codes, rounds: NDArray[np.float64]) -> tuple[Codes, NDArray[np.object_]]:
    if np.isnan(rounds).any():
        raise InputError("pairing needs a `round` in every row")
    codes, first_rows = combinations(seeds, pd.factorize(rounds)[0])
    return codes, np.array([f"round {number}" for number in range(len(first_rows))], dtype=object)
