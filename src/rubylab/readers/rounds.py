"""Numbers the rounds of several files. A file keeps its own, as shards need, unless an earlier one has used them."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from rubylab.codes import Codes, combinations, rows_by_code
from rubylab.readers.reading import Reading

# A benchmark, a variant and a metric.
_Key = tuple[str | None, str, str]


def number_rounds(readings: list[Reading]) -> None:
    taken = defaultdict[_Key, list[NDArray[np.int64]]](list)
    following = defaultdict[_Key, int](int)
    for reading in readings:
        own_numbers = [-1 if run.round is None else run.round for run in reading.runs]
        numbers = reading.rows.rounds if reading.rows else np.array(own_numbers, dtype=np.int64)
        rows = _rows_by_key(reading)
        if any(_clash(numbers[at], taken[key], following[key]) for key, at in rows.items()):
            numbers[numbers >= 0] += max(following[key] for key in rows)
        for key, at in rows.items():
            start = max(following[key], int(numbers[at].max()) + 1)
            unnumbered = at[numbers[at] < 0]
            numbers[unnumbered] = np.arange(start, start + len(unnumbered))
            following[key] = start + len(unnumbered)
            taken[key].append(numbers[at])
        if not reading.rows:
            for run, number in zip(reading.runs, numbers.tolist(), strict=True):
                run.round = number


def _rows_by_key(reading: Reading) -> dict[_Key, Codes]:
    keys = [(run.benchmark, run.variant, run.values[0].metric) for run in reading.runs]
    places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
    codes = np.array([places[key] for key in keys])
    codes = combinations(codes[reading.rows.run_of_row] if reading.rows else codes)[0]
    return dict(zip(places, rows_by_code(codes), strict=True))


def _clash(numbers: NDArray[np.int64], taken: list[NDArray[np.int64]], following: int) -> bool:
    low = numbers[(numbers >= 0) & (numbers < following)]
    return bool(len(low)) and any(np.isin(low, earlier).any() for earlier in taken)
