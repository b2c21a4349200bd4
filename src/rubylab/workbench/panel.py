"""A part of the page that the workbench keeps up to date."""

from collections.abc import Sequence
from typing import Any

import ipywidgets

from rubylab.report.blocks import Block, Picture
from rubylab.report.written import Written


class Panel(ipywidgets.HTML):  # type: ignore[misc]
    def show(self, blocks: Sequence[Block | Written]) -> None:
        self._text = "\n".join(repr(block) for block in blocks if not isinstance(block, Picture))
        self.value = f'<div class="jp-RenderedHTMLCommon">{"".join(block._repr_html_() for block in blocks)}</div>'

    def __repr__(self) -> str:
        return getattr(self, "_text", "")

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """A viewer without a kernel shows what the panel held when its cell ran."""
        bundle: dict[str, Any] = super()._repr_mimebundle_(**options)
        return bundle | {"text/html": self.value, "text/plain": repr(self)}
