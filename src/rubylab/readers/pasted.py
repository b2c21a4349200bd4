"""Console text of any of the tools, also as it was pasted into a commit message, an issue or a comment."""

import re

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import captions, console, driver_text, ips_text, page, stdlib
from rubylab.readers.document import Document
from rubylab.readers.options import Options
from rubylab.readers.reading import Fact, Reading

# The rows of benchmark-memory, which people often paste beside those of benchmark-ips.
_MEMORY_ROW = re.compile(r"\d[kMBG]? +(memsize|objects|strings) \(|: +\d+ allocated")


def read(document: Document, options: Options) -> Reading | None:
    lines = console.lines_of(document)
    warnings: list[Note] = []
    memory_rows = [number for number, line in lines if _MEMORY_ROW.search(line)]
    for number in memory_rows:
        lines[number - 1] = number, ""
    if memory_rows:
        warnings.append(says.memory_rows_not_read(file=document.name, line=memory_rows[0]))

    by_driver = driver_text.compare_reports(document, lines)
    found = {
        driver_text.TEXT: by_driver,
        driver_text.MARKDOWN: driver_text.table_reports(document, lines),
        # The comparison lines of the two tools look alike.
        ips_text.FORMAT: [] if by_driver else ips_text.reports(document, lines, warnings),
        stdlib.FORMAT: stdlib.reports(document, lines, warnings),
    }
    format_ = next((each for each, reports in found.items() if any(report.runs for report in reports)), None)
    if format_ is None:
        return None
    reports = [report for own in found.values() for report in own]
    runs, doubts = page.arrange(document.name, lines, reports, options)
    rubies: dict[str, dict[str, None]] = {}
    for report in reports:
        for run in report.runs:
            if ruby := run.ruby or report.place.ruby:
                rubies.setdefault(run.variant, {})[ruby] = None
    environments = {variant: {Fact("ruby"): "; ".join(own)} for variant, own in rubies.items()}
    banners = list(dict.fromkeys(line.strip() for _, line in lines if captions.is_banner(line)))
    blocks = [{"line": report.first, "side": report.place.side} for report in reports if report.runs]
    return Reading(format_, runs, {"ruby": banners, "blocks": blocks}, environments, warnings + doubts)
