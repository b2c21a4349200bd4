"""Has the gem measure some revisions beside each other, unless the journal has that run already."""

import math
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from rubylab import harness, readers, schema
from rubylab.errors import UnusableError
from rubylab.notes import cells
from rubylab.readers import setting
from rubylab.searching.journal import Journal, Run, Skip
from rubylab.searching.revisions import Revision
from rubylab.stats.ordering import choose_metrics
from rubylab.stats.tidy import tidy
from rubylab.wording import without_home_folder

# Takes the revisions, the benchmark or None for all, and how many budgets to measure for.
Measure = Callable[[Sequence[Revision], str | None, int], Run]
# Takes a digest of each file of the user's that a run depended on, by its path.
OnInputs = Callable[[dict[str, str]], None]

_KEPT = ("benchmark", "round", "seed", "metric", "unit", "better", "value", "pair", "floor", *schema.FACTORS)
_NOTE_CELLS = list(cells.Cells._fields)


def kept_cells(row: Mapping[Any, Any]) -> dict[str, Any]:
    """Those of a row of runs that a later verdict needs."""
    return {name: row[name] for name in (*_KEPT, *_NOTE_CELLS) if name in row and not pd.isna(row[name])}


class UnmeasuredError(Exception):
    """The journal lacks a run, and there is no time for it or no way to measure."""


class Prober:
    """Without `measure`, it only replays. Up to `seconds` from now, it begins new runs."""

    def __init__(self, journal: Journal, measure: Measure | None, seconds: float = math.inf) -> None:
        self.journal, self._measure = journal, measure
        self._deadline = time.monotonic() + seconds
        self.used: dict[str, Run] = {}

    @property
    def only_replays(self) -> bool:
        return self._measure is None

    def allow_other_values(self) -> None:
        """From now on, a revision that returns another value is measured all the same."""
        if isinstance(self._measure, GemMeasure):
            self._measure.any_value = True

    def run(self, key: str, revisions: Sequence[Revision], benchmark: str | None, effort: int) -> Run:
        if key not in self.journal.runs:
            self.journal.runs[key] = self.measure(revisions, benchmark, effort)
            if definition := self.journal.runs[key].pop("definition", None):
                self.journal.scope.setdefault("definition", definition)
            self.journal.save()
        self.used[key] = self.journal.runs[key]
        return self.used[key]

    def measure(self, revisions: Sequence[Revision], benchmark: str | None, effort: int) -> Run:
        """Without the journal."""
        if not self._measure or time.monotonic() > self._deadline:
            raise UnmeasuredError
        return self._measure(revisions, benchmark, effort)


class GemMeasure:
    """A `Measure` by a `ruby` in which a search has been started. `gem` names the one whose releases are searched."""

    def __init__(self, ruby: harness.Gem, gem: str | None, metric: str | None, on_inputs: OnInputs) -> None:
        self._ruby, self._gem, self._metric = ruby, gem, metric
        self.any_value = False
        self._on_inputs = on_inputs
        self._unbuilt: dict[str, str] = {}
        # An install may fail for a moment's trouble with the network, so a revision is given up at its second failure.
        self._failed_once: set[str] = set()

    def __call__(self, revisions: Sequence[Revision], benchmark: str | None, effort: int) -> Run:
        wanted = {each.name: each.content for each in revisions}
        run = Run(rows=[], skipped=[])
        with tempfile.TemporaryDirectory(prefix="rubylab") as folder:
            result = Path(folder, "result.json")
            while len(names := [name for name in wanted if name not in self._unbuilt]) > 1:
                try:
                    self._on_inputs(self._probe(names, benchmark, effort, result))
                except UnusableError as error:
                    self._unbuilt |= dict.fromkeys(self._failed_once.intersection(error.variants), error.reason)
                    self._failed_once.update(error.variants)
                else:
                    run = self._read(readers.load(result), wanted)
                    break
        for name in wanted.keys() & self._unbuilt.keys():
            reason = without_home_folder(self._unbuilt[name].removeprefix(f'variant "{name}": '))
            run["skipped"].append(Skip(content=wanted[name], benchmark=None, reason=reason, code="unbuilt"))
        return run

    def _probe(self, names: list[str], benchmark: str | None, effort: int, result: Path) -> dict[str, str]:
        against = f"{self._gem}@" * bool(self._gem) + "..".join(names)
        wanted = {"against": against, "benchmark": benchmark, "effort": effort, "any_value": self.any_value}
        return dict(self._ruby.call("probe", **wanted, output=result))

    def _read(self, frame: pd.DataFrame, contents: dict[str, str]) -> Run:
        chosen = frame.loc[choose_metrics(tidy(frame), self._metric).index]
        run = Run(rows=[], skipped=[], setting=setting.of_frame(frame))
        (metadata,) = frame.attrs["metadata"].values()
        run["definition"] = {name: metadata[name] for name in ("study", "settings")}
        for whole in chosen.to_dict("records"):
            row = {name: cell for name, cell in whole.items() if not pd.isna(cell)}
            content = contents[row["variant"]]
            _, failure = cells.read(cells.Cells(*(row.get(name) for name in _NOTE_CELLS)))
            if not failure:
                run["rows"].append(kept_cells(row) | {"variant": content})
            # A revision that only lacked a partner has nothing wrong with it.
            elif failure["code"] != "not_timed":
                skip = Skip(
                    content=content, benchmark=row["benchmark"], reason=failure["message"], code=failure["code"]
                )
                run["skipped"] += [] if skip in run["skipped"] else [skip]
        return run
