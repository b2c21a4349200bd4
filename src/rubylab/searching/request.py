"""What the user asked to have searched, and the journal and the prober that go with that."""

import contextlib
import functools
import hashlib
import math
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from rubylab import flags, harness, metrics, terms, upgrade
from rubylab.errors import InputError
from rubylab.files import without_home
from rubylab.searching import retrying
from rubylab.searching.evidence import Session
from rubylab.searching.journal import ChangedInputError, Journal
from rubylab.searching.prober import GemMeasure, Prober
from rubylab.searching.revisions import Line, Revision, line_of
from rubylab.thresholds import DEFAULT_MARGIN, margin_for
from rubylab.wording import without_home_folder

# These only say how long to measure, and so may change between one start and the next.
_TIMING = ("budget", "rounds", "cores", "timeout")


@dataclass
class Request:
    study: str
    range: str
    repo: str | None = None
    # For the gem.
    options: flags.Options = field(default_factory=dict)
    script_arguments: list[str] = field(default_factory=list)
    benchmark: str | None = None
    metric: str | None = None
    margin: float | str = DEFAULT_MARGIN
    output: Path | None = None
    overwrite: bool = False
    max_time: float | None = None
    quiet: bool = False
    say: Callable[[str], None] = lambda _: None

    def __post_init__(self) -> None:
        self.study = os.path.expanduser(self.study)
        if not os.path.isfile(self.study):
            raise InputError(f"there is no file called {self.study}")
        if self.metric is not None and (not isinstance(self.metric, str) or self.metric == "all" or "," in self.metric):
            raise InputError("a search follows one metric; name one, such as time, allocations or retained_bytes")
        if self.max_time is not None and not self.max_time > 0:
            raise InputError(f"max_time must be above zero, not {self.max_time}")
        if self.output and self.output.suffix.lower() == ".gz":
            raise InputError(f"a search cannot go on in {self.output}; write plain JSON, and gzip it afterwards")

    @contextlib.contextmanager
    def started(self, kind: str) -> Iterator[tuple[Session, Line]]:
        """One Ruby measures all of a search's runs, so that they can share their copies and pilots."""
        with contextlib.closing(harness.Gem()) as ruby:
            yield self._start(kind, ruby)

    def _start(self, kind: str, ruby: harness.Gem) -> tuple[Session, Line]:
        line = line_of(self.range, self.study, self.repo)
        journal = Journal(kind, self._identity(line), self._scope(line, ruby))
        place = line.gem or str(line.repository and line.repository.folder.resolve())
        # A history grows as its range does. A bisection is of one range.
        key = orjson.dumps([journal.identity, place, kind == "bisect" and journal.scope["revisions"]])
        name = f"{kind}-{hashlib.sha256(key).hexdigest()[:16]}.json"
        folder = Path(self.study).resolve().parent
        try:
            journal.go_on_at(self.output or _usual_place(name, ruby), folder, overwrite=self.overwrite)
        except ChangedInputError as error:
            # A file that the user named is theirs to give up. One that we named is only there to go on from.
            if self.output:
                raise
            self.say(f"Starting afresh, since {error.name} has changed since the earlier runs")
        if journal.runs:
            self.say(terms.said(f"Going on from {len(journal.runs)} earlier runs; --overwrite starts afresh"))
        own = {name: value for name in ("repo", "metric", "quiet") if (value := getattr(self, name))}
        ruby.call("start_search", file=self.study, options=self.options | own, arguments=self.script_arguments)
        on_inputs = functools.partial(journal.note_inputs, folder=folder)
        measure = GemMeasure(ruby, line.gem, self.metric, on_inputs)
        prober = Prober(journal, measure, self.max_time or math.inf)
        if kind == "history":
            prober.allow_other_values()
        retrying.retry_skipped(prober, line.revisions, self.say)
        return Session(prober, journal.scope["margin"], self.say), line

    @property
    def _lasting_flags(self) -> list[str]:
        return flags.words({name: value for name, value in self.options.items() if name not in _TIMING})

    def _identity(self, line: Line) -> dict[str, object]:
        """Digests, since a study or a flag may hold a secret."""
        texts = {
            "study": Path(self.study).read_bytes(),
            "set of flags": os.fsencode("\0".join([*self._lasting_flags, *self.script_arguments])),
        }
        digests = {name: hashlib.sha256(text).hexdigest()[:16] for name, text in texts.items()}
        return digests | {"benchmark": self.benchmark, "metric": self.metric, "gem": line.gem}

    def _scope(self, line: Line, ruby: harness.Gem) -> dict[str, object]:
        # With its name alone, --env passes on the user's own value.
        words = [re.sub(r"^(--env=[^=]+)=.*", r"\1", flag, flags=re.DOTALL) for flag in self._lasting_flags]
        words = [re.sub(r"(env=[^=,]+=)[^,]*", r"\1{{redacted}}", flag) for flag in words]
        words += [f"--repo={without_home(self.repo)}"] if self.repo else []
        words += [f"--metric={self.metric}"] if self.metric in metrics.COUNTED else []
        words += ["--", *ruby.call("redact", words=self.script_arguments)] if self.script_arguments else []
        return {
            "study": without_home(self.study),
            "range": self.range,
            "gem": line.gem,
            "margin": margin_for(self.metric, self.margin),
            "words": list(map(without_home_folder, words)),
            "revisions": [list(each) for each in line.revisions],
        }


def _usual_place(name: str, ruby: harness.Gem) -> Path:
    """Runs exist nowhere else, so they are not kept in the cache."""
    folders = ruby.call("folders")
    place = Path(folders["data"], "searches", name)
    upgrade.move_search(Path(folders["cache"], "searches", name), place)
    return place


def replay(journals: list[Journal]) -> tuple[Session, list[Revision]]:
    """One search of these, which measures nothing."""
    first, *others = journals
    for other in others:
        same_plan = all(other.scope.get(name) == first.scope.get(name) for name in ("revisions", "plan", "margin"))
        if changed := first.differences(other) or ("" if same_plan and other.kind == first.kind else "range"):
            raise InputError(f"these are not shards of one history: they were measured with another {changed}")
        if name := next(
            (name for name, digest in other.inputs.items() if first.inputs.get(name, digest) != digest), None
        ):
            raise InputError(f"these are not shards of one history: they were measured with another {name}")
        first.inputs |= other.inputs
        first.runs |= other.runs
        first.scope.setdefault("reported", []).extend(other.scope.get("reported", []))
    session = Session(Prober(first, None), first.scope["margin"], lambda _: None)
    return session, [Revision(*each) for each in first.scope["revisions"]]
