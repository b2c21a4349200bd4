"""What the user asked to have hunted, and starting that or going on with it."""

import hashlib
import math
import os
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from rubylab import terms
from rubylab.errors import InputError
from rubylab.files import without_home
from rubylab.hunting import confirming, documents, payload
from rubylab.hunting.log import Log, merged
from rubylab.hunting.screen import Call, Screen
from rubylab.hunting.search import Limits, Search
from rubylab.hunting.shapes import Space
from rubylab.readers.inputs import paths
from rubylab.thresholds import DEFAULT_MARGIN, parse_margin

DEFAULT_SECONDS = 40.0
MAX_SETTING = 1_000_000
# A call that takes longer than this counts as a hang. A payload gets a second more for each so many bytes.
TIMEOUT, BYTES_PER_SECOND = 3.0, 100_000
# So many documents are tried for one that both variants take.
OPENERS, MOST_CRASHES = 60, 2
INTERRUPTED = "Interrupted. What was tried is kept, and the same command goes on."


@dataclass
class Request:
    like: str | None = None
    only: list[str] = field(default_factory=list)
    seed: int = 1
    tries: int | None = None
    max_time: float | None = None
    margin: float | str = DEFAULT_MARGIN
    shard: str = "1/1"
    output: str | None = None
    overwrite: bool = False
    # They only go into the commands that repeat a finding.
    against: str | None = None
    repo: str | None = None

    def __post_init__(self) -> None:
        for name in ("tries", "max_time"):
            if (value := getattr(self, name)) is not None and not 0 < value <= MAX_SETTING:
                raise InputError(f"{name} must be above zero and at most {MAX_SETTING}, not {value}")
        numbers = re.fullmatch(r"([1-9]\d*)/([1-9]\d*)", self.shard)
        if not numbers or int(numbers[1]) > int(numbers[2]):
            raise InputError(f"shard must look like 1/4, from 1/4 to 4/4, not {self.shard}")
        if self.output and Path(self.output).suffix.lower() != ".json":
            raise InputError(f"a hunt is kept in a file whose name ends in .json, unlike {self.output}")
        self._share = parse_margin(self.margin)
        self._space = Space(self.only)
        self._payload = payload.read(Path(self.like).expanduser()) if self.like else ""
        if (
            self.like
            and self.output
            and Path(self.like).expanduser().resolve() == Path(self.output).expanduser().resolve()
        ):
            raise InputError(f"the hunt would be kept in {self.output}, which is its payload; give another name")

    def run(self, call: Call, clock: Callable[[], float] = time.monotonic) -> tuple[Log, Path]:
        """Returns what was measured, and the file that has it."""
        parts = payload.parts(self._payload, random.Random(self.seed)) if self._payload else []
        log, folder = self._open(call, parts)
        key = hashlib.sha256(orjson.dumps([log.identity, self.shard])).hexdigest()[:16]
        path = Path(self.output).expanduser() if self.output else Path(folder, "hunts", f"hunt-{key}.json")
        log = self._earlier(path, log) or log
        if log.tries:
            call("hunt_say", text=f"Going on from {len(log.tries):,} earlier tries; --overwrite starts afresh")
        limits = Limits(self.max_time or (math.inf if self.tries else DEFAULT_SECONDS), self.tries or math.inf)
        if log.is_finished and (log.seconds >= limits.seconds or log.drawn >= limits.tries):
            return log, path

        def on_progress(text: str) -> None:
            log.save(path)
            call("hunt_say", text=text)

        # A name that cannot be written should not cost a hunt.
        log.save(path)
        try:
            Search(call, log, self._space, parts, clock, on_progress).run(limits)
        except KeyboardInterrupt:
            raise KeyboardInterrupt(INTERRUPTED) from None
        finally:
            log.save(path)
        return log, path

    def _open(self, call: Call, parts: list[str]) -> tuple[Log, str]:
        rng = random.Random(self.seed)
        shapes = [self._space.plain, *(self._space.draw(rng) for _ in range(OPENERS))]
        openers = [*parts[:1], *(documents.text(shape, self.seed) for shape in shapes), *parts[1:]]
        opened = call("hunt_open", document=openers[0], timeout=TIMEOUT + len(self._payload) / BYTES_PER_SECOND)
        digest, setting = confirming.check(call, _taken_by_both(call, openers))
        identity = {"code or variant": digest, "seed": self.seed, "set of fixed features": sorted(self.only)}
        identity["payload"] = hashlib.sha256(self._payload.encode()).hexdigest()[:16]
        scope = {"variants": opened["variants"], "shard": self.shard, "margin": self._share, "against": self.against}
        return Log(identity, scope | {"repo": self.repo and without_home(self.repo)}, setting), opened["data"]

    def _earlier(self, path: Path, log: Log) -> Log | None:
        if self.overwrite or not path.exists():
            return None
        remedy = terms.said("give another name, or pass --overwrite")
        if not (earlier := Log.read(path)):
            raise InputError(f"{path} exists, and is no hunt of ours; {remedy}")
        if changed := log.differences(earlier) or ("shard" if earlier.scope["shard"] != self.shard else ""):
            raise InputError(f"{path} was measured with another {changed}; {remedy}")
        earlier.scope["margin"] = self._share
        return earlier


def _taken_by_both(call: Call, texts: list[str]) -> str:
    screen, failures = Screen(call, [], time.monotonic), []
    for text in texts:
        (sighting,) = screen.look([text], 0)
        if sighting.outcome in ("timed", "value"):
            return text
        failures.append(sighting)
        # A crash or a hang costs seconds.
        if sum(not each.error for each in failures) > MOST_CRASHES:
            break
    raise InputError(
        f"the code fails on each of the {len(failures)} documents that were tried. On the first, variant "
        f"{failures[0].variant!r} {failures[0].detail}"
    )


def saved(inputs: list[str]) -> Log:
    """One hunt, or the shards of one. Other files in a folder are passed over."""
    logs = []
    for path, was_named in (entry for given in inputs for entry in paths(os.path.expanduser(given))):
        if (was_named or path.name.endswith((".json", ".json.gz"))) and (log := Log.read(path)):
            logs.append(log)
        elif was_named:
            raise InputError(f"{path} is no hunt of ours. To hunt with a payload of yours, pass --like")
    if not logs:
        raise InputError(f"there is no hunt in {', '.join(inputs)}")
    return merged(logs)
