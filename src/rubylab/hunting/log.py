"""The file in which a hunt keeps what it has measured. docs/hunting.md has the format."""

import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import orjson

from rubylab.errors import InputError
from rubylab.files import write_whole
from rubylab.hunting.causes import Cause
from rubylab.hunting.screen import Sighting, Try
from rubylab.hunting.shapes import FEATURES
from rubylab.readers.document import HUNT_SIGNATURE, Document
from rubylab.readers.setting import Setting

VERSION = 1
Row = dict[Any, Any]
SLOWER, FASTER, DIFFERENT = "slower", "faster", "different"
_OF_A_TRY = ("origin", "number", "bytes", "is_spent", "outcome", "score", "seconds", "variant", "error")


@dataclass
class Lead:
    """A cause, and a small document that showed it on the screen."""

    # SLOWER, FASTER or DIFFERENT.
    direction: str
    cause: Cause
    document: str
    # Of a difference.
    sighting: Sighting | None = None
    # Each run that was to confirm it, as rows of `rubylab.load`, and the study of the last.
    runs: list[list[Row]] = field(default_factory=list)
    definition: Row | None = None
    # Further leads that turned out to be this one.
    aliases: list[Cause] = field(default_factory=list)
    # The document before it was made small, in case that cost it the effect. It is not kept.
    larger: str = ""


@dataclass
class Log:
    # Digests of all that the tries depend on, but for the shard.
    identity: Row
    # The `variants`, the `shard`, the `margin`, and the flags that say which variants they are, as `words`.
    scope: Row
    setting: Setting
    tries: list[Try] = field(default_factory=list)
    leads: list[Lead] = field(default_factory=list)
    seconds: float = 0.0
    # Whether it ran to its end, and whether it then had a slow document that it had no time to follow.
    is_finished: bool = False
    has_open_lead: bool = False

    @property
    def drawn(self) -> int:
        return sum(each.origin != "narrowing" for each in self.tries)

    @classmethod
    def read(cls, path: Path) -> "Log | None":
        """None if the file is something else."""
        document = Document(path)
        saved = document.json
        if saved is None and HUNT_SIGNATURE in document.text[:100]:
            raise document.json_error or document.error(None, "is cut short")
        if not isinstance(saved, dict) or saved.get("format") != HUNT_SIGNATURE:
            return None
        try:
            if saved["version"] > VERSION:
                raise document.error(None, "is from a newer rubylab; upgrade to read it")
            own = {name: saved[name] for name in ("identity", "scope", "setting", "is_finished", "has_open_lead")}
            tries = [_try(dict(zip(saved["columns"], row, strict=True))) for row in saved["tries"]]
            return cls(tries=tries, leads=list(map(_lead, saved["leads"])), seconds=float(saved["seconds"]), **own)
        except (KeyError, TypeError, ValueError) as error:
            cause = f"the field {error} is missing" if isinstance(error, KeyError) else str(error)
            raise document.error(None, f"is damaged or was edited: {cause}") from None

    def save(self, path: Path, answer: Row | None = None) -> None:
        """The `answer` is for people and their scripts. We work it out from the runs again."""
        own = {name: value for name, value in vars(self).items() if name not in ("tries", "leads")}
        leads = list(map(_saved, self.leads))
        tries = {"columns": [*_OF_A_TRY, *FEATURES], "tries": list(map(_row, self.tries))}
        whole = {"format": HUNT_SIGNATURE, "version": VERSION} | (answer or {}) | own | {"leads": leads} | tries
        write_whole({path: orjson.dumps(whole, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)})

    def differences(self, other: "Log") -> str:
        return " and ".join(name for name in self.identity if self.identity[name] != other.identity.get(name))


def _row(tried: Try) -> list[Any]:
    """Without the `detail` of a difference, which may quote the user's payload."""
    seen = tried.sighting
    cells = vars(tried) | seen._asdict() | {"score": round(seen.score, 4), "seconds": float(f"{seen.seconds:.3g}")}
    return [*(cells[name] for name in _OF_A_TRY), *(tried.shape[name] for name in FEATURES)]


def _try(row: Row) -> Try:
    score, seconds = (math.nan if row[name] is None else float(row[name]) for name in ("score", "seconds"))
    sighting = Sighting(row["outcome"], score, seconds, row["variant"], row["error"])
    shape = {name: row[name] for name in FEATURES}
    return Try(row["origin"], shape, row["number"], int(row["bytes"]), sighting, row["is_spent"])


def _saved(lead: Lead) -> Row:
    own = {name: value for name, value in asdict(lead).items() if name != "larger"}
    return own | {"sighting": lead.sighting and lead.sighting._asdict()}


def _lead(saved: Row) -> Lead:
    sighting = saved["sighting"] and Sighting(**saved["sighting"])
    cause, *aliases = (Cause(**each) for each in [saved["cause"], *saved["aliases"]])
    return Lead(saved["direction"], cause, saved["document"], sighting, saved["runs"], saved["definition"], aliases)


def merged(logs: list[Log]) -> Log:
    """One hunt of its shards. A shard that is given twice counts once."""
    first, *others = logs
    for other in others:
        if changed := first.differences(other):
            raise InputError(f"these are not shards of one hunt: they were measured with another {changed}")
    by_shard = {log.scope["shard"]: log for log in sorted(logs, key=lambda log: log.seconds)}
    shards = [by_shard[name] for name in sorted(by_shard)]
    counts = {int(name.split("/")[1]) for name in by_shard}
    missing = [f"{n}/{count}" for count in counts for n in range(1, count + 1) if f"{n}/{count}" not in by_shard]
    return Log(
        first.identity,
        first.scope | {"missing_shards": missing},
        first.setting,
        [each for log in shards for each in log.tries],
        [each for log in shards for each in log.leads],
        sum(log.seconds for log in shards),
        all(log.is_finished for log in shards),
        any(log.has_open_lead for log in shards),
    )
