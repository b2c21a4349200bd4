"""The pieces of a report. Each can write itself as HTML and as Markdown, and shows itself in a notebook."""

import base64
import contextlib
import functools
import html
import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rubylab.report import markup
from rubylab.report.ownership import SOFTWARE
from rubylab.wording import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PHONE_DPI = 130
MAX_PIXELS = 9000


@dataclass(repr=False)
class Prose:
    paragraphs: list[str]
    bullets: list[str] = field(default_factory=list)
    code: str = ""
    language: str = "sh"
    # Whether what stands between backticks is shown as code.
    marks_code: bool = False

    def __bool__(self) -> bool:
        return bool(self.paragraphs or self.bullets or self.code)

    def __repr__(self) -> str:
        return printable(
            "\n".join(filter(None, [*self.paragraphs, *(f"- {bullet}" for bullet in self.bullets), self.code]))
        )

    def _repr_html_(self) -> str:
        prose = functools.partial(markup.html_prose, marks_code=self.marks_code)
        parts = [f"<p>{prose(paragraph)}</p>" for paragraph in self.paragraphs]
        items = "".join(f'<li style="white-space:pre-wrap">{prose(bullet)}</li>' for bullet in self.bullets)
        parts += [f"<ul>{items}</ul>"] if items else []
        parts += [f"<pre>{html.escape(printable(self.code))}</pre>"] if self.code else []
        return "\n".join(parts)

    def markdown(self) -> str:
        prose = functools.partial(markup.markdown_prose, marks_code=self.marks_code)
        bullets = "\n".join(f"- {prose(bullet)}" for bullet in self.bullets)
        parts = [
            *map(prose, self.paragraphs),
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
    # Kept so that a page can lay it out again for a phone.
    figure: "Figure"

    @classmethod
    def of(cls, ax: "Axes", description: str, dpi: int = 120) -> "Picture":
        # `compare` uses this module and draws nothing.
        import matplotlib.pyplot as plt  # noqa: PLC0415

        figure = ax.get_figure(root=True)
        assert figure is not None
        plt.close(figure)
        return cls(_png(figure, dpi), description, figure)

    @functools.cached_property
    def narrow_png(self) -> bytes:
        from rubylab.plots.narrow import narrow  # noqa: PLC0415

        with _without_missing_glyphs():
            narrow(self.figure)
        return _png(self.figure, PHONE_DPI)

    def _repr_html_(self) -> str:
        return f'<figure style="margin:1em 0">{self._image()}</figure>'

    def for_page(self) -> str:
        source = f'<source media="screen and (max-width: 40rem)" srcset="{_address(self.narrow_png)}">'
        return f'<figure style="margin:1em 0"><picture>{source}{self._image()}</picture></figure>'

    def _image(self) -> str:
        alt = html.escape(printable(self.description))
        return f'<img alt="{alt}" src="{_address(self.png)}" style="max-width:100%">'


@contextlib.contextmanager
def _without_missing_glyphs() -> Iterator[None]:
    """An emoji that no font has is drawn as a box. The table beside the figure has the label in full."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _png(figure: "Figure", dpi: int) -> bytes:
    """`savefig` would go through the whole figure twice, once only to lay it out."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg  # noqa: PLC0415

    output = io.BytesIO()
    figure.set(dpi=min(dpi, MAX_PIXELS / figure.get_figheight()), facecolor="white")
    with _without_missing_glyphs():
        FigureCanvasAgg(figure).print_png(output, metadata={"Software": SOFTWARE})  # type: ignore[no-untyped-call]
    return output.getvalue()


def _address(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


Block = Prose | Table | Picture
