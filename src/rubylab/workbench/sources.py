"""Where the workbench's results come from. The tab that is open decides, so that none wins in silence."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import ipywidgets

from rubylab.files import without_home
from rubylab.readers.inputs import Input
from rubylab.report.markup import html_text
from rubylab.workbench.uploads import Store, Uploads

WIDE = {"width": "95%"}
FILES, UPLOAD, PASTE, PATHS = range(4)


class Sources:
    """What is uploaded or pasted is saved under `uploads`."""

    def __init__(
        self, choices: Iterable[str | Path], first: str | Path, uploads: Path | None, changed: Callable[[], None]
    ) -> None:
        self._store = Store(uploads)
        self._changed = changed
        options = list(dict.fromkeys([*map(str, choices), str(first)]))
        self.files = ipywidgets.SelectMultiple(options=options, value=[str(first)], rows=6, layout=WIDE)
        self.uploads = Uploads(self._store, lambda: self._open(UPLOAD))
        self.pasted = ipywidgets.Textarea(rows=8, continuous_update=False, layout=WIDE)
        self.typed = ipywidgets.Text(placeholder="old=a/*.txt; new=b/*.txt", continuous_update=False, layout=WIDE)
        self.widget = self._tabs()
        self.widget.observe(lambda _: changed(), "selected_index")
        self.files.observe(lambda _: self._open(FILES), "value")
        self.pasted.observe(lambda _: self._open(PASTE), "value")
        self.typed.observe(lambda _: self._open(PATHS), "value")

    @property
    def are_typed(self) -> bool:
        """The order in which files were uploaded or picked says nothing of which is the older side."""
        return bool(self.widget.selected_index == PATHS)

    def inputs(self) -> list[Input]:
        tab = self.widget.selected_index
        if tab == UPLOAD:
            return [*self.uploads.paths]
        if tab == PASTE:
            return [self._store.save("pasted.txt", self.pasted.value.encode())] if self.pasted.value.strip() else []
        if tab == PATHS:
            return [part.strip() for part in self.typed.value.split(";") if part.strip()]
        return [Path(name) for name in self.files.value]

    def _tabs(self) -> Any:
        here = os.getcwd()
        folder = html_text(without_home(here) if here.startswith(f"{Path.home()}/") else f".../{Path(here).name}")
        # The text is sent when its box loses the focus, which a click on this button brings about.
        read = ipywidgets.Button(description="Read it")
        pages = {
            "Files": ("Hold Ctrl or Shift to pick several.", [self.files]),
            "Upload": ("Files can come together, or one after another.", [self.uploads.widget]),
            "Paste": ("Console output, a comment from a pull request, or a table.", [self.pasted, read]),
            "Paths": (
                f"Files, folders or NAME=GLOB, with ; between them. They start from the notebook's folder, {folder}.",
                [self.typed],
            ),
        }
        boxes = [ipywidgets.VBox([ipywidgets.HTML(hint), *controls]) for hint, controls in pages.values()]
        return ipywidgets.Tab(boxes, titles=list(pages), selected_index=FILES)

    def _open(self, tab: int) -> None:
        if tab == self.widget.selected_index:
            self._changed()
        else:
            self.widget.selected_index = tab
