"""`--format comment`: a few lines of GitHub's Markdown that also read well as plain text, as in a commit message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from wcwidth import wcswidth

from rubylab import schema
from rubylab.explaining.explanation import Explanation, explain, has_evidence
from rubylab.judging import Judging
from rubylab.notes import messages
from rubylab.readers import setting
from rubylab.report import headline, markup, recipe, sections, summary, tables
from rubylab.report.blocks import Prose
from rubylab.report.markup import Grid
from rubylab.stats import gate
from rubylab.wording import Row, listed, printable

MAX_ROWS = 8
MAX_OPENING_PARAGRAPHS = 3
_WORSE = {"improved": "baseline", "regressed": "candidate"}
# What GitHub would read as markup, a mention, an issue's number, an emoji, mathematics or a link.
_MARKUP = re.compile(r"[\\`*<>|~#$@&]|\][(\[:]|\[\^|(?<![^\W_])_|_(?![^\W_])|:[\w+-]+:|://|www\.|GH-\d", re.IGNORECASE)
_STARTS_A_BLOCK = re.compile(r"[-+=]+(\s|$)|\d+[.)](\s|$)")
_WORD = re.compile(r"(\S+?)([.,;]?)(?=\s|$)")


@dataclass
class Comment:
    opening: list[str]
    table: Grid
    closing: list[str]
    # What is folded away.
    details: Sequence[Grid | Prose]
    # Users' texts that its sentences may hold.
    labels: Sequence[str] = ()
    marks_code: bool = True

    def markdown(self) -> str:
        shown = [*map(self._prose, self.opening), self._block(self.table)]
        folded = [text for block in self.details if (text := self._block(block))]
        ending = [f"<details><summary>{self._summary()}</summary>", *folded, "</details>"] if folded else []
        return "\n\n".join(filter(None, [*shown, *map(self._prose, self.closing), *ending])) + "\n"

    def _summary(self) -> str:
        rows = sum(len(block.rows) for block in self.details if isinstance(block, Grid))
        texts = [block for block in self.details if isinstance(block, Prose)]
        parts = [f"all {rows} rows"] * bool(rows) + ["notes"] * any(each.bullets for each in texts)
        parts += ["how to repeat this"] * any(each.code for each in texts)
        return listed(parts, len(parts)).capitalize()

    def _prose(self, text: str) -> str:
        """A label with markup in it becomes one code span, and so does any other such word."""
        line = _one_line(text)
        labels = sorted(
            {label for label in map(_one_line, self.labels) if _MARKUP.search(label)}, key=len, reverse=True
        )
        spans = [markup.CODE.pattern] * self.marks_code + [
            rf"(?<![^\s(\"])(?:{re.escape(each)})(?!\w)" for each in labels
        ]
        safe, done = "", 0
        for found in re.finditer("|".join(spans), line) if spans else []:
            code = found[1] if found.lastindex else found[0]
            safe += _WORD.sub(_word, line[done : found.start()]) + _code(code)
            done = found.end()
        safe += _WORD.sub(_word, line[done:])
        first, space, rest = safe.partition(" ")
        return _code(first) + space + rest if _STARTS_A_BLOCK.match(safe) else safe

    def _block(self, block: Grid | Prose) -> str:
        if isinstance(block, Grid):
            return "\n\n".join(filter(None, [_table(block), self._prose(block.caption)]))
        bullets = "\n".join(f"- {self._prose(bullet)}" for bullet in block.bullets)
        code = markup.fenced(block.code, block.language) if block.code else ""
        return "\n\n".join(filter(None, [*map(self._prose, block.paragraphs), bullets, code]))


def of(frame: pd.DataFrame, comparisons: pd.DataFrame, judging: Judging, explanation: Explanation | None = None) -> str:
    """Without an `explanation`, one is made of the frame's evidence, if it has any."""
    if not explanation and has_evidence(frame):
        explanation = explain(frame, judging.of_compare)
    others = summary.of_other_metrics(frame, comparisons, **judging.of_compare)
    answer = summary.answer(comparisons, others)
    paragraphs = (comparisons.empty and tables.lone_answer(frame, judging.metric)) or answer.paragraphs
    opening, later = paragraphs[:MAX_OPENING_PARAGRAPHS], paragraphs[MAX_OPENING_PARAGRAPHS:]
    rows = tables.rows_of(comparisons)
    whole = tables.grid_of(rows) if rows else tables.values_grid(frame, judging.metric, [])
    places = list(range(len(whole.rows)))
    if rows:
        lead = headline.pairs_of(rows)[0]
        places.sort(key=lambda at: _rank(rows[at], lead))
    shown, rest = split(whole, places)
    # A benchmark that is missing must not be folded away.
    missing = messages(gate.incomplete(comparisons))
    warnings = [f"Warning: {text}" for text in missing]
    remarks = [text for text in comparisons.attrs["warnings"] if text not in missing]
    notes = Prose([], [*later, *warnings[1:], *whole.notes, *remarks])
    details: list[Grid | Prose] = [rest, notes, *recipe.without_the_result(frame, judging.flags)]
    closing = [*warnings[:1], *_cause(rows, explanation), *where(setting.of_frame(frame))]
    labels = [row[name] for row in rows for name in ("benchmark", *schema.SIDES)]
    return Comment(opening, shown, closing, details, labels, marks_code=answer.marks_code).markdown()


def _cause(rows: list[Row], explanation: Explanation | None) -> list[str]:
    """The first finding about a variant that was shown to be the worse one."""
    worse = {(row["benchmark"], row[_WORSE[row["verdict"]]]) for row in rows if row["verdict"] in _WORSE}
    findings = explanation.coded_findings if explanation else []
    return [f"Cause: {each['sentence']}" for each in findings if (each["benchmark"], each["variant"]) in worse][:1]


def where(found: setting.Setting) -> list[str]:
    return [sections.measured_with(found)] if found else []


def split(grid: Grid, places: list[int]) -> tuple[Grid, Grid]:
    """The rows at the first of these `places`, in the table's own order, and the whole table if that is more."""
    shown = [grid.rows[at] for at in sorted(places[:MAX_ROWS])]
    whole = grid.rows if len(places) > MAX_ROWS else []
    return Grid(grid.header, shown, grid.numeric, grid.caption), Grid(grid.header, whole, grid.numeric)


def _rank(row: Row, lead: headline.Pair) -> tuple[bool, bool, int, float]:
    is_lead = (row["baseline"], row["candidate"]) == (lead.baseline, lead.candidate)
    is_main = row["metric"] == lead.rows[0]["metric"]
    return not is_main, not is_lead, headline.WORST_FIRST.index(row["verdict"]), -headline.size(row)


def _code(text: str) -> str:
    """Nothing inside a code span is markup, and as plain text it costs two backticks."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _word(found: re.Match[str]) -> str:
    return _code(found[1]) + found[2] if _MARKUP.search(found[1]) else found[0]


def _cell(text: str) -> str:
    line = printable(text).replace("\n", " ").strip()
    return _code(line).replace("|", "\\|") if _MARKUP.search(line) else line


def _table(grid: Grid) -> str:
    """Padded, so that its columns line up as plain text."""
    if not grid.rows:
        return ""
    cells = [list(map(_cell, row)) for row in [grid.header, *grid.rows]]
    widths = [max(3, *map(wcswidth, column)) for column in zip(*cells, strict=True)]
    rule = [
        "-" * (width - 1) + (":" if title in grid.numeric else "-")
        for width, title in zip(widths, grid.header, strict=True)
    ]
    return "\n".join(f"| {' | '.join(markup.padded(row, widths, grid))} |" for row in [cells[0], rule, *cells[1:]])
