"""A heat map of source lines as HTML, whose lines wrap on a phone and can be copied."""

from dataclasses import dataclass

import pandas as pd

from rubylab import plots
from rubylab.plots.profiles import listing, percent, shade
from rubylab.report import markup
from rubylab.report.blocks import Picture
from rubylab.wording import printable

_STYLE = "margin:1em 0;font:12px/1.5 monospace;white-space:pre-wrap;overflow-wrap:anywhere"
# A line that wraps goes on under its text, and not under its share and number.
_LINE_STYLE = "padding-left:11ch;text-indent:-11ch;min-height:1em"


@dataclass(repr=False)
class Heat:
    """`lines` are one variant's, from one profiler."""

    lines: pd.DataFrame
    name: str
    frames: str

    def __repr__(self) -> str:
        return printable(f"Hottest lines of {'Ruby' if self.frames == 'ruby' else 'C'}: {self.name}")

    def picture(self) -> Picture:
        return Picture.of(plots.heat(self.lines.assign(variant=self.name), self.name, self.frames), repr(self), 100)

    def _repr_html_(self) -> str:
        title = markup.html_text(f"{self!r}, with their shares of the samples")
        rows = "".join(self._line(text, share) for text, share in listing(self.lines))
        heading = f'<p style="margin:1em 0 0"><strong>{title}</strong></p>'
        return f'{heading}<div class="rubylab-heat" style="{_STYLE}">{rows}</div>'

    def _line(self, text: str, share: float | None) -> str:
        if share is None:
            return f"<div><strong>{markup.html_text(text)}</strong></div>"
        colour = f";background:rgba(230,159,0,{0.7 * shade(share, self.lines):.2f})" if share else ""
        return f'<div style="{_LINE_STYLE}{colour}">{markup.html_text(f"{percent(share):>4}{text}")}</div>'
