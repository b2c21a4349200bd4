"""What the reports of `history` and `bisect` share: tables of steps and of skipped revisions, and being written."""

import os
from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes

from rubylab import terms, wording
from rubylab.errors import InputError
from rubylab.files import PAGES
from rubylab.report import footnotes, ownership, tables
from rubylab.report.blocks import Table
from rubylab.report.comment import Comment
from rubylab.report.markup import Grid
from rubylab.report.section import Answer, Section
from rubylab.report.written import Written
from rubylab.searching.journal import Row

DPI = 100
MAX_SKIPPED = 20
MAX_SUBJECT, MAX_REASON = 50, 110
_WHERE = {"hidden": "or a skipped revision since", "open": "or any revision since"}


class SearchReport(Answer):
    title: str
    # The same when the search is made again, or goes on.
    subject: object

    def sections(self, *, figures: bool) -> list[Section]:
        raise NotImplementedError

    def plot(self, benchmark: str | None = None, *, ax: Axes | None = None) -> Axes:
        raise NotImplementedError

    def comment(self) -> Comment:
        raise NotImplementedError

    def to_dict(self) -> Row:
        """What `--format json` prints."""
        raise NotImplementedError

    def render(self, form: str) -> str:
        if form == "json":
            return tables.json_text(self.to_dict())
        if form == "comment":
            return self.comment().markdown()
        return "".join(section.render(form) for section in self.sections(figures=form == "html")).rstrip() + "\n"

    def report(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Writes it as .html or .md."""
        from rubylab.report import writers  # noqa: PLC0415 -- its reports may hold one of these

        target = Path(path).expanduser()
        if target.suffix.lower() not in PAGES:
            raise InputError(f"the report of a search must end in .html or .md, unlike {target}")
        parts = [(section.heading, section, "figure") for section in self.sections(figures=True)]
        if target.suffix.lower() == ".md":
            files = writers.markdown_files(self.title, parts, target)
        else:
            files = {target: writers.page(self.title, [part[:2] for part in parts])}
        ownership.write(files, target, self.subject, overwrite=overwrite)
        return Written(target)


def _one_line(text: str, length: int) -> str:
    return wording.shortened(" ".join(text.split()), length)


def steps_table(steps: Sequence[Row]) -> Table:
    marks, texts = footnotes.of(steps)
    header = ["benchmark", "revision", "change", "verdict", "subject"]
    rows = []
    for row, mark in zip(steps, marks, strict=True):
        where = wording.revision(row["revision"])
        if row["kind"] in _WHERE:
            where += f", {_WHERE[row['kind']]} {wording.revision(row['parent'])}"
        if row["kind"] == "spread":
            where = f"creep from {wording.revision(row['parent'])} to {where}"
        subject = _one_line(row["subject"], MAX_SUBJECT) if row["kind"] != "spread" else ""
        rows.append([row["benchmark"], where, wording.change(row), row["verdict"] + mark, subject])
    width = len(header) if any(row["subject"] for row in steps) else len(header) - 1
    return Table(Grid(header[:width], [row[:width] for row in rows], notes=texts))


def skipped_section(skipped: Sequence[Row]) -> list[Section]:
    rows = [
        [
            wording.revision(row["revision"]),
            _one_line(": ".join(filter(None, [row["benchmark"], row["reason"]])), MAX_REASON),
        ]
        for row in skipped[:MAX_SKIPPED]
    ]
    more = len(skipped) - len(rows)
    caption = f"{more} more are in {'`--format json`' if terms.is_shell() else '`skipped`'}." if more else ""
    return (
        [Section("Skipped", [Table(Grid(["revision", "reason"], rows, notes=[caption] * bool(more)))])] if rows else []
    )
