"""What a hunt has found, worked out from its log."""

import math

import pandas as pd

from rubylab import schema
from rubylab.hunting import confirming, shapes, words
from rubylab.hunting.log import DIFFERENT, FASTER, SLOWER, Lead, Log, Row
from rubylab.hunting.search import is_same
from rubylab.stats import gate
from rubylab.thresholds import gate_limit

_OF_A_COMPARISON = [name for name in (*schema.PRINTED_COMPARISONS, "notes", "replicates") if name != "benchmark"]
FINDINGS = ("shape", "document", *_OF_A_COMPARISON, "needs", "test", "margin")
DIFFERENCES = ("shape", "document", "outcome", "variant", "error", "detail", "needs")
TRIES = ("origin", "outcome", "ratio", "seconds", "bytes", *shapes.FEATURES)


class Answer:
    """`findings` and `faster` are each a row with its lead, the largest change first."""

    def __init__(self, log: Log) -> None:
        judged = confirming.judged(log.leads, log.scope["margin"])
        standing = sorted(
            ((lead, row) for lead, row in judged if confirming.holds(row, lead)),
            key=lambda entry: -abs(math.log(entry[1]["ratio"])),
        )
        # Shards find the same causes.
        kept = _distinct([lead for lead, _ in standing] + [lead for lead in log.leads if lead.direction == DIFFERENT])
        found = [(lead, _described(lead, row)) for lead, row in standing if any(lead is each for each in kept)]
        self.findings = [entry for entry in found if entry[0].direction == SLOWER]
        self.faster = [entry for entry in found if entry[0].direction == FASTER]
        self.differences = [_described(lead, lead.sighting._asdict()) for lead in kept if lead.sighting]
        self.tested = sum(len(lead.runs) for lead in log.leads)
        # Those that looked slower, and that the fresh rounds could neither confirm nor rule out.
        self.unsettled = [
            _described(lead, row)
            for lead, row in judged
            if lead.direction == SLOWER
            and not confirming.holds(row, lead)
            and gate.worst_factor(row) > gate_limit(row["margin"])
        ]


def _distinct(leads: list[Lead]) -> list[Lead]:
    """Of two with one cause, the one that needs less says it better."""
    kept: list[Lead] = []
    for lead in sorted(leads, key=lambda each: len(each.cause.marks)):
        if not any(is_same(each, lead) for each in kept):
            kept.append(lead)
    return kept


def _described(lead: Lead, row: Row) -> Row:
    whole = row | {"shape": words.of(lead.cause), "document": lead.document, "needs": lead.cause.needs}
    return {name: whole[name] for name in (DIFFERENCES if lead.sighting else FINDINGS)}


def tries(log: Log) -> pd.DataFrame:
    """A feature is empty where it has no effect, such as the length of strings in a document without any."""
    rows = [
        {"origin": each.origin, "outcome": each.sighting.outcome, "ratio": math.exp(each.sighting.score)}
        | {"seconds": each.sighting.seconds, "bytes": each.bytes, **each.features}
        for each in log.tries
    ]
    return pd.DataFrame(rows, columns=list(TRIES))
