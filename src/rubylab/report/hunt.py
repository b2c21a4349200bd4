"""What `rubylab.hunt` gives, and `rubylab hunt` prints."""

import hashlib
import os
import shlex
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from rubylab import terms, wording
from rubylab.errors import InputError
from rubylab.files import without_home, write_whole
from rubylab.hunting import answer, search, shapes
from rubylab.hunting.log import Log, Row
from rubylab.notes import cautions
from rubylab.plots import hunts
from rubylab.report import footnotes, hunt_studies
from rubylab.report.blocks import Picture, Prose, Table
from rubylab.report.comment import Comment, split, where
from rubylab.report.markup import Grid
from rubylab.report.search_views import DPI, SearchReport
from rubylab.report.section import Block, Section
from rubylab.report.sections import measured_with
from rubylab.wording import counted

MAX_SHOWN = 48
MAX_NAMED = 3
METHOD = (
    "Documents were timed roughly in long-lived pairs of processes, and the most remarkable were simplified. Each of "
    "those was then measured in fresh rounds, which alone give its ratio and 95% interval. A finding survives Holm's "
    "correction over all such runs, and its whole interval lies beyond the margin. What is said to matter, and the "
    "figures, rest on the rough times."
)


class Hunt(SearchReport):
    """`findings`, `faster` and `differences` have a row for each kind of document, and `tries` one for each tried."""

    def __init__(self, log: Log) -> None:
        self._log, self._answer = log, answer.Answer(log)
        self._baseline, self._candidate = log.scope["variants"]
        self._files: list[str | None] = [None] * len(self._answer.findings)
        self._slower = [row | {"study": hunt_studies.source(lead, log)} for lead, row in self._answer.findings]
        self._faster = [row | {"study": hunt_studies.source(lead, log)} for lead, row in self._answer.faster]
        self.findings, self.faster = (
            pd.DataFrame(rows, columns=[*answer.FINDINGS, "study"]) for rows in (self._slower, self._faster)
        )
        self.differences = pd.DataFrame(self._answer.differences, columns=list(answer.DIFFERENCES))
        self.tries = answer.tries(log)
        self.tried = len(self.tries)
        self.subject = "hunt", log.identity
        self.title = f"Where is {self._candidate} slower than {self._baseline}?"

    @property
    def gaps(self) -> list[str]:
        """Why there may be a slowdown that it has seen or could have seen, and does not report."""
        log = self._log
        found = [
            f"It is open whether {_subject(row)} are slower: they measured {wording.change(row)}."
            + "".join(f" {text}" for text in row["warnings"][:1])
            for row in self._answer.unsettled[:MAX_NAMED]
        ]
        if missing := log.scope.get("missing_shards"):
            found.append(f"It lacks the shards {wording.listed(missing, MAX_NAMED)}.")
        if not log.is_finished:
            found.append("The hunt was interrupted, and the same command goes on with it.")
        elif log.has_open_lead:
            found.append(
                terms.said("More documents look slower than there was time to follow. A larger --max-time goes on.")
            )
        if (self.tries["outcome"] == "timed").mean() < 1 / 2 and (self.tries["outcome"] == "value").mean() > 1 / 4:
            found.append(
                "Most documents were not timed, since the variants return different values. To compare only their "
                "speed, end the code with `; nil`."
            )
        return found

    def to_dict(self) -> Row:
        slower = [row | {"study_file": file} for row, file in zip(self._slower, self._files, strict=True)]
        return {
            "baseline": self._baseline,
            "candidate": self._candidate,
            "findings": slower,
            "faster": self._faster,
            "differences": self._answer.differences,
            "tried": self.tried,
            "timed": int((self.tries["outcome"] == "timed").sum()),
            "tested": self._answer.tested,
            "seconds": round(self._log.seconds, 1),
            "warnings": self.gaps,
        }

    def plot(self, benchmark: str | None = None, *, ax: Axes | None = None) -> Axes:
        """The map of all features, or the ratio against the one that is named, or against "bytes"."""
        values = {name: feature.values for name, feature in shapes.FEATURES.items()}
        if benchmark is None:
            return hunts.feature_map(self.tries, values, ax=ax)
        if benchmark not in (*values, "bytes"):
            raise InputError(f"there is no feature {benchmark!r}; choose from bytes, {', '.join(values)}")
        return hunts.over_feature(self.tries, benchmark, values.get(benchmark, ()), ax=ax)

    def study(self, path: str | os.PathLike[str], number: int = 0, *, overwrite: bool = False) -> Path:
        """Writes the study that repeats a finding, by default the first."""
        if number not in range(len(self._slower)):
            raise InputError(f"there is no finding {number}; the hunt has {len(self._slower)}, counted from 0")
        source, target = self._slower[number]["study"], Path(path).expanduser()
        if source is None:
            raise InputError("the blocks use methods or values that a file cannot hold; take the finding's `document`")
        if target.exists() and not overwrite and target.read_bytes() != source.encode():
            raise InputError(terms.said(f"{target} exists; give another name, or pass --overwrite"))
        write_whole({target: source})
        return target

    def write_studies(self, folder: Path) -> None:
        """Each is named for its content, so one that the user has edited is left as it is."""
        for number, row in enumerate(self._slower):
            if row["study"]:
                path = folder / f"finding-{hashlib.sha256(row['study'].encode()).hexdigest()[:8]}.rb"
                self._files[number] = without_home(str(path if path.exists() else self.study(path, number)))

    def sections(self, *, figures: bool) -> list[Section]:
        blocks: list[Block] = [Prose(self._opening(), marks_code="`" not in self.title), Table(_grid(self._slower))]
        if figures and not hunts.drawable(self.tries).empty:
            blocks.append(Picture.of(self.plot(), "The ratio by feature of the document", DPI))
        found = [
            Section("", [block for block in blocks if block]),
            Section("Where it is faster", [Table(_grid(self._faster))]),
            Section("Where the two differ", [Table(self._different())]),
            Section("Repeating a finding", [self._commands()]),
        ]
        if figures:
            found.append(Section("Method", [Prose([METHOD, measured_with(self._log.setting)])]))
        return [section for section in found if section.blocks[0]]

    def comment(self) -> Comment:
        grid = _grid(self._slower + self._faster)
        shown, rest = split(grid, list(range(len(grid.rows))))
        studies = [Prose([], code=row["study"], language="ruby") for row in self._slower[:1] if row["study"]]
        details: list[Grid | Prose] = [rest, self._different(), Prose([], grid.notes), *studies]
        labels = [self._baseline, self._candidate]
        return Comment(self._opening(), shown, where(self._log.setting), details, labels, "`" not in self.title)

    def _opening(self) -> list[str]:
        slower, faster, different = self._slower, self._faster, self._answer.differences
        sentences = [f"{self._candidate} was not found to be slower than {self._baseline} on any kind of document."]
        if slower:
            kinds = f"{len(slower)} kinds of document, most of all on " * (len(slower) > 1)
            on = f"{kinds}{_subject(slower[0])}: {wording.change(slower[0])}"
            sentences = [f"{self._candidate} is slower than {self._baseline} on {on}."]
        if faster:
            sentences.append(f"It is faster on {_subject(faster[0])}: {wording.change(faster[0])}.")
        if different:
            sentences.append(f"The two behave differently on {counted(len(different), 'kind')} of document.")
        rows = [row | {"benchmark": _subject(row)} for row in slower + faster]
        return [" ".join([*sentences, self._extent()]), *cautions.headlines(rows), *self.gaps]

    def _extent(self) -> str:
        timed, least = (self.tries["outcome"] == "timed").sum(), max(search.MIN_FACTOR - 1, self._log.scope["margin"])
        untimed = f", of which {timed:,} could be timed" * int(timed < self.tried)
        return (
            f"The hunt tried {counted(self.tried, 'document')} in {self._log.seconds:.0f} s{untimed}. It made "
            f"{counted(self._answer.tested, 'fresh run')}, and followed up no change of under {least:.0%}."
        )

    def _different(self) -> Grid:
        rows = [
            [_subject(row), _shown(row["document"]), " ".join(filter(None, [row["variant"], row["detail"]]))]
            for row in self._answer.differences
        ]
        return Grid(["shape", "document", "difference"], rows)

    def _commands(self) -> Prose:
        files = [file for file in self._files if file]
        if not files:
            has_study = any(row["study"] for row in self._slower) and not terms.is_shell()
            return Prose(
                ["`.study(path)` writes the study of a finding, for `why` and `bisect`."] * has_study, marks_code=True
            )
        quoted = [f"~/{shlex.quote(file[2:])}" if file.startswith("~/") else shlex.quote(file) for file in files]
        return Prose([], code="\n".join(hunt_studies.commands(quoted, self._log)))


def _subject(row: Row) -> str:
    """Its shape, without what does not matter."""
    return str(row["shape"]).partition(";")[0]


def _shown(document: str) -> str:
    line = " ".join(document.split()) if len(document) > MAX_SHOWN or "\n" in document else document
    return (
        f"{wording.shortened(line, MAX_SHOWN)} ({len(document.encode()):,} B)"
        if line != document or len(line) > MAX_SHOWN
        else line
    )


def _grid(rows: list[Row]) -> Grid:
    marks, texts = footnotes.of(rows)
    body = [
        [row["shape"], wording.change(row) + mark, _shown(row["document"])]
        for row, mark in zip(rows, marks, strict=True)
    ]
    return Grid(["shape", "change", "document"], body, notes=texts)
