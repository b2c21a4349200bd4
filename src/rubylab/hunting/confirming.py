"""Measures a lead's document in fresh rounds, and judges all such runs together."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from rubylab import readers, stats
from rubylab.errors import InputError
from rubylab.hunting.log import FASTER, SLOWER, Lead, Row
from rubylab.hunting.screen import Call
from rubylab.readers import setting
from rubylab.searching.prober import kept_cells
from rubylab.thresholds import gate_limit

VERDICTS = {SLOWER: "regressed", FASTER: "improved"}
# A run that leans the right way without settling it is followed by one that is this many times as long.
SECOND_EFFORT = 3
# A p-value under this will still stand when it is corrected for the leads to come.
SURE = 0.002


@contextmanager
def _result() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="rubylab") as folder:
        yield Path(folder, "hunt.json")


def check(call: Call, document: str) -> tuple[str, setting.Setting]:
    """Refuses variants that are not what they claim. Returns a digest of their code, and where they run."""
    with _result() as path:
        digest = call("hunt_check", document=document, output=path)
        frame = readers.load(path)
    if len(causes := frame["invalid"].dropna()):
        raise InputError(f"the hunt cannot start, since {causes.iloc[0]}")
    return digest, setting.of_frame(frame)


def confirm(call: Call, lead: Lead, margin: float, has_time: Callable[[], bool]) -> None:
    row = _run(call, lead, margin, 1)
    if not holds(row, lead) and lead.larger not in ("", lead.document) and lead.direction == SLOWER:
        lead.document = lead.larger
        row = _run(call, lead, margin, 1)
    is_ruled_out = row["ratio"] <= 1 + margin and row["high"] <= gate_limit(margin)
    is_settled = is_ruled_out or row["verdict"] == "invalid" or (holds(row, lead) and row["p"] < SURE)
    if not is_settled and lead.direction == SLOWER and has_time():
        _run(call, lead, margin, SECOND_EFFORT)


def _run(call: Call, lead: Lead, margin: float, effort: int) -> Row:
    """Adds the run to the lead, and returns its comparison."""
    with _result() as path:
        call("hunt_confirm", document=lead.document, effort=effort, output=path)
        frame = readers.load(path)
    (metadata,) = frame.attrs["metadata"].values()
    lead.definition = {name: metadata[name] for name in ("study", "settings", "checkouts")}
    rows = frame[frame["metric"] == "time"].to_dict("records")
    sides = [{name: row[name] for name in ("variant", "variant_order")} for row in rows]
    lead.runs.append([{"value": None} | kept_cells(row) | side for row, side in zip(rows, sides, strict=True)])
    return stats.compare(pd.DataFrame(lead.runs[-1]), margin=margin).to_dict("records")[0]


def holds(row: Row, lead: Lead) -> bool:
    """Its whole interval must lie beyond the margin, since a document was chosen for looking remarkable."""
    nearest = row["low"] if lead.direction == SLOWER else 1 / row["high"]
    return bool(row["verdict"] == VERDICTS[lead.direction] and nearest > 1 + row["margin"])


def judged(leads: list[Lead], margin: float) -> list[tuple[Lead, Row]]:
    """Each measured lead with the comparison of its last run. Holm's correction is over every run that was made."""
    named = [(f"{number}.{at}", run) for number, lead in enumerate(leads) for at, run in enumerate(lead.runs)]
    if not named:
        return []
    frame = pd.DataFrame([row | {"benchmark": name} for name, run in named for row in run])
    rows = {row["benchmark"]: row for row in stats.compare(frame, margin=margin).to_dict("records")}
    return [(lead, rows[f"{number}.{len(lead.runs) - 1}"]) for number, lead in enumerate(leads) if lead.runs]
