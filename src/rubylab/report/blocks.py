"""The pieces of a report. Each can write itself as HTML and as Markdown, and shows itself in a notebook."""

import base64
import html
import io
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rubylab.report import markup
from rubylab.wording import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(repr=False)
class Prose:
    paragraphs: list[str]
    bullets: list[str] = field(default_factory=list)
    code: str = ""
    language: str = "sh"

    def __bool__(self) -> bool:
        return bool(self.paragraphs or self.bullets or self.code)

    def __repr__(self) -> str:
        return printable(
            "\n".join(filter(None, [*self.paragraphs, *(f"- {bullet}" for bullet in self.bullets), self.code]))
        )

    def _repr_html_(self) -> str:
        parts = [f"<p>{markup.html_text(paragraph)}</p>" for paragraph in self.paragraphs]
        items = "".join(f'<li style="white-space:pre-wrap">{markup.html_text(bullet)}</li>' for bullet in self.bullets)
        parts += [f"<ul>{items}</ul>"] if items else []
        parts += [f"<pre>{html.escape(printable(self.code))}</pre>"] if self.code else []
        return "\n".join(parts)

    def markdown(self) -> str:
        bullets = "\n".join(f"- {markup.markdown_text(bullet)}" for bullet in self.bullets)
        parts = [
            *map(markup.markdown_text, self.paragraphs),
            bullets,
            markup.fenced(self.code, self.language) if self.code else "",
        ]
        return "\n\n".join(filter(None, parts)) + "\n"


@dataclass(repr=False)
class Table:
    grid: markup.Grid

    def __bool__(self) -> bool:
        return bool(self.grid.rows)

    def __repr__(self) -> str:
        return markup.as_text(self.grid)

    def _repr_html_(self) -> str:
        return markup.as_html(self.grid)

    def markdown(self) -> str:
        return markup.as_markdown(self.grid)


@dataclass(repr=False)
class Picture:
    png: bytes
    description: str

    @classmethod
    def of(cls, ax: "Axes", description: str, dpi: int = 120) -> "Picture":
        import matplotlib.pyplot as plt  # noqa: PLC0415 -- `compare` uses this module and draws nothing

        figure, output = ax.get_figure(root=True), io.BytesIO()
        assert figure is not None
        with warnings.catch_warnings():
            # An emoji that no font has is drawn as a box. The table beside the figure has the label in full.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure.savefig(output, format="png", dpi=min(dpi, 9000 / figure.get_figheight()), facecolor="white")
        plt.close(figure)
        return cls(output.getvalue(), description)

    def _repr_html_(self) -> str:
        source = f"data:image/png;base64,{base64.b64encode(self.png).decode()}"
        alt = html.escape(printable(self.description))
        return f'<figure style="margin:1em 0"><img alt="{alt}" src="{source}" style="max-width:100%"></figure>'


Block = Prose | Table | Picture
