"""A grid of text in each output format. All escaping is here."""

import functools
import html
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field

from wcwidth import wcswidth

from rubylab.wording import Row, printable

# Mid tones, which read on white and on black.
VERDICT_COLOURS = {"improved": "#1b85c9", "regressed": "#d55e00", "equivalent": "#009e73", "invalid": "#cc5fa0"}
CODE = re.compile(r"(?<![\w`])`([^`\n]+)`(?![\w`])")


@dataclass
class Grid:
    header: list[str]
    rows: list[list[str]]
    numeric: frozenset[str] = frozenset()
    caption: str = ""
    notes: list[str] = field(default_factory=list)
    # The answer, and what else must be read before the table.
    headlines: list[str] = field(default_factory=list)

    @property
    def marks_code(self) -> bool:
        """Our sentences put code between backticks. They also quote labels, so a label with one turns that off."""
        return "`" not in "".join([self.caption, *self.header, *(cell for row in self.rows for cell in row)])


def markable(rows: Iterable[Row]) -> bool:
    """Whether every backtick in a sentence about these comparisons is ours, and none is in a label."""
    return not any("`" in row[name] for row in rows for name in ("benchmark", "metric", "baseline", "candidate"))


def html_text(text: str) -> str:
    """Dollar signs stand alone, or Jupyter would typeset what lies between two of them."""
    return html.escape(printable(text)).replace("$", "<span>$</span>")


def markdown_text(text: str) -> str:
    """Also keeps GitHub from reading a mention, an issue number, an emoji or mathematics into a label."""
    escaped = re.sub(r"[\\`*\[\]|~#!]|(?<!\w)_|_(?![^\W_])", r"\\\g<0>", html.escape(printable(text), quote=False))
    escaped = re.sub(r"\$|@(?=\w)|:(?=\w+:|//)", r"<span>\\\g<0></span>", escaped)
    return re.sub(r"^([-+=]+|\d+[.)])(?=\s)", lambda found: f"{found[0][:-1]}\\{found[0][-1]}", escaped).replace(
        "\n", "<br>"
    )


def html_prose(text: str, *, marks_code: bool) -> str:
    pieces = CODE.split(text) if marks_code else [text]
    return "".join(
        f"<code>{html_text(piece)}</code>" if at % 2 else html_text(piece) for at, piece in enumerate(pieces)
    )


def markdown_prose(text: str, *, marks_code: bool) -> str:
    pieces = CODE.split(text) if marks_code else [text]
    return "".join(f"`{printable(piece)}`" if at % 2 else markdown_text(piece) for at, piece in enumerate(pieces))


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}{language}\n{printable(code.expandtabs(2)).rstrip()}\n{fence}"


def csv_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a label as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def as_text(grid: Grid) -> str:
    cells = [[printable(cell).replace("\n", "\\n") for cell in row] for row in [grid.header, *grid.rows]]
    widths = [max(map(wcswidth, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    table = ["  ".join(padded(row, widths, grid)).rstrip() for row in cells]
    headlines, notes = ("\n".join(map(_wrapped, texts)) for texts in (grid.headlines, grid.notes))
    return "\n\n".join(filter(None, [headlines, "\n".join(table), printable(grid.caption), notes])) + "\n"


def padded(cells: list[str], widths: list[int], grid: Grid) -> list[str]:
    spaces = [" " * (width - wcswidth(cell)) for cell, width in zip(cells, widths, strict=True)]
    columns = zip(cells, spaces, grid.header, strict=True)
    return [space + cell if title in grid.numeric else cell + space for cell, space, title in columns]


def _wrapped(note: str) -> str:
    """Only its first line is prose. The rest is a log or a value, and stays as it is."""
    first, *rest = printable(note).replace("\n", "\n  ").split("\n")
    filled = textwrap.fill(first, 116, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
    return "\n".join([filled, *rest])


def as_markdown(grid: Grid) -> str:
    rule = ["--:" if title in grid.numeric else ":--" for title in grid.header]
    header, *rows = ([markdown_text(cell) for cell in row] for row in [grid.header, *grid.rows])
    table = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
    prose = functools.partial(markdown_prose, marks_code=grid.marks_code)
    headlines = list(map(prose, grid.headlines))
    notes = "\n".join(f"- {prose(note)}" for note in grid.notes)
    return "\n\n".join(filter(None, [*headlines, table, markdown_text(grid.caption), notes])) + "\n"


def as_html(grid: Grid) -> str:
    """Styles are inline, since a notebook's output has no style sheet of ours."""

    def cell(tag: str, title: str, text: str) -> str:
        style = f"text-align:{'right' if title in grid.numeric else 'left'}"
        if tag == "td" and title in grid.numeric:
            style += ";white-space:nowrap"
        if tag == "td" and title == "verdict" and (colour := VERDICT_COLOURS.get(text.partition(" ")[0])):
            style += f";color:{colour};font-weight:600"
        return f'<{tag} data-title="{html.escape(printable(title))}" style="{style}">{html_text(text)}</{tag}>'

    def row(tag: str, texts: list[str]) -> str:
        return f"<tr>{''.join(cell(tag, title, text) for title, text in zip(grid.header, texts, strict=True))}</tr>"

    body = "\n".join(row("td", texts) for texts in grid.rows)
    small = '<p class="note" style="white-space:pre-wrap;font-size:90%;margin:.3em 0">{}</p>\n'
    prose = functools.partial(html_prose, marks_code=grid.marks_code)
    notes = "".join(small.format(prose(note)) for note in filter(None, [grid.caption, *grid.notes]))
    headlines = "".join(f"<p>{prose(headline)}</p>\n" for headline in grid.headlines)
    table = f"<table>\n<thead>{row('th', grid.header)}</thead>\n<tbody>\n{body}\n</tbody>\n</table>\n"
    return headlines + (table if grid.rows else "") + notes
