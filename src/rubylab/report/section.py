"""Several blocks under one heading."""

from dataclasses import dataclass

from rubylab.report import markup
from rubylab.report.blocks import Picture, Prose, Table
from rubylab.report.flame import Flame
from rubylab.report.heat import Heat
from rubylab.wording import printable

Block = Prose | Table | Picture | Flame | Heat


@dataclass(repr=False)
class Section:
    """One with an empty heading goes on under the one before. A notebook shows only its blocks."""

    heading: str
    blocks: list[Block]
    holds_findings: bool = False

    def __repr__(self) -> str:
        return "\n".join(f"{repr(block).rstrip()}\n" for block in self._written())

    def _repr_html_(self) -> str:
        return "\n".join(block._repr_html_() for block in self.blocks)

    def render(self, form: str) -> str:
        """As "table", "markdown" or "html", with its heading. Only HTML has room for figures."""
        if form == "html":
            return (f"<h4>{markup.html_text(self.heading)}</h4>\n" if self.heading else "") + self._repr_html_() + "\n"
        if not self._written():
            return ""
        if form == "markdown":
            heading = [f"### {markup.markdown_text(self.heading)}\n"] if self.heading else []
            return "\n".join(heading + [block.markdown() for block in self._written()]) + "\n"
        return (f"{printable(self.heading)}\n\n" if self.heading else "") + repr(self) + "\n"

    def _written(self) -> list[Prose | Table]:
        return [block for block in self.blocks if isinstance(block, Prose | Table)]


class Answer:
    """What a command prints in any of its formats, and what shows itself in a notebook."""

    def render(self, form: str) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.render("table")

    def _repr_html_(self) -> str:
        return self.render("html")
