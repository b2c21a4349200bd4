"""A report that is not of one frame: a series of steps, or profiles and explanations alone."""

from typing import Any

from rubylab import readers
from rubylab.explaining.steps import Step
from rubylab.report import attachments
from rubylab.report.outline import Origin, Part, Report
from rubylab.report.section import Section
from rubylab.wording import listed

MAX_NAMED = 3


class Article:
    """It has the methods of a Report that the writers use."""

    def __init__(
        self, steps: list[Step], files: attachments.Files, judging: dict[str, Any], title: str | None, origin: Origin
    ) -> None:
        self.steps, self.judging, self.origin = steps, judging, origin
        self.sources = [*(source for step in steps for source in step.frame.attrs["metadata"]), *origin.attached]
        if steps:
            self.attached = attachments.of_steps(steps, judging, files)
        else:
            self.attached = attachments.of_frame(None, judging, files)
        self.title: str = title or _title(steps, files)

    def parts(self) -> list[Part]:
        return Part.for_sections(self.attached)

    def block(self, part: Part) -> Section:
        return self.attached[int(part.options["number"])]


def _title(steps: list[Step], files: attachments.Files) -> str:
    if steps:
        return f"{listed(steps[0].benchmarks, MAX_NAMED)}, step by step"
    explained = [row["benchmark"] for each in files.explanations for rows in each.tables.values() for row in rows]
    names = list(dict.fromkeys([*(each.name for each in files.profiles), *explained]))
    return f"Where the time of {listed(names, MAX_NAMED) or 'the code'} goes"


def compose(
    inputs: list[str],
    reading: dict[str, Any],
    judging: dict[str, Any],
    title: str | None,
    command: list[str],
    *,
    steps: bool,
) -> Report | Article:
    """The kind of report that these inputs call for. `reading` has the options of `load`."""
    files = attachments.sort_out(inputs)
    origin = Origin(files.rest, reading, command, files.names)
    if not files.rest:
        return Article([], files, judging, title, origin)
    frame = readers.load(*files.rest, **reading)
    series = [] if reading.get("pool") else attachments.as_steps(files.rest, frame, forced=steps)
    return Article(series, files, judging, title, origin) if series else Report(frame, judging, title, origin, files)
