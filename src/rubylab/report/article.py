"""A report that is not of one frame: a series of steps, or profiles and explanations alone."""

from typing import Any

from rubylab import readers
from rubylab.explaining.steps import Step
from rubylab.report import attachments
from rubylab.report.outline import Origin, Part, Report
from rubylab.report.section import Section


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
        self.title: str = title or (steps[0].metadata["study"]["name"] if steps else "Performance report")

    def parts(self) -> list[Part]:
        return Part.for_sections(self.attached)

    def block(self, part: Part, *, for_phones: bool = False) -> Section:  # noqa: ARG002 -- its figures have one layout
        return self.attached[int(part.options["number"])]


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
