"""The path of a report that was written, which a notebook shows as a link that opens it."""

import base64
import html
import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rubylab.files import without_home
from rubylab.report.markup import html_text


class Written(Path):
    def with_segments(self, *segments: str | os.PathLike[str]) -> Any:
        """Its folder, or another name beside it, is a plain path."""
        return Path(*segments)

    def __repr__(self) -> str:
        return f"Wrote {without_home(str(self))}"

    def _repr_html_(self) -> str:
        return f"Wrote <a {self._link()}>{html_text(without_home(str(self)))}</a>"

    def _link(self) -> str:
        """Jupyter serves only what lies under its own folder and is not hidden. Any other file goes into the link."""
        server = _server()
        if not server:
            return f'href="{quote(os.fsencode(os.path.relpath(self)))}"'
        whole, root = self.resolve(), Path(server["root_dir"]).resolve()
        inside = whole.relative_to(root) if whole.is_relative_to(root) else None
        if inside is None or any(part.startswith(".") for part in inside.parts):
            content = base64.b64encode(self.read_bytes()).decode()
            return f'href="data:application/octet-stream;base64,{content}" download="{html.escape(self.name)}"'
        # JupyterLab renders Markdown and notebooks itself, but would run no script of a page.
        viewer = "files" if self.suffix.lower().startswith(".htm") else "lab/tree"
        return f'href="{server["base_url"]}{viewer}/{quote(os.fsencode(inside))}" target="_blank"'


def _server() -> dict[str, str] | None:
    """What the Jupyter server that started this kernel has said of itself."""
    if not (pid := os.environ.get("JPY_PARENT_PID")):
        return None
    from jupyter_core.paths import jupyter_runtime_dir  # noqa: PLC0415 -- only a kernel needs it

    file = Path(jupyter_runtime_dir(), f"jpserver-{pid}.json")
    return dict(json.loads(file.read_bytes())) if file.is_file() else None
