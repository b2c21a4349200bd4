"""Where the workbench's results come from. The tab that is open decides, so that none wins in silence."""

import itertools
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import ipywidgets

from rubylab.errors import InputError
from rubylab.files import without_home, write_whole
from rubylab.readers.inputs import Input
from rubylab.report.markup import html_text

WIDE = {"width": "95%"}


class Sources:
    """What is uploaded or pasted is saved under `uploads`, so that a report can name its files."""

    def __init__(
        self, choices: Iterable[str | Path], first: str | Path, uploads: Path | None, changed: Callable[[], None]
    ) -> None:
        self._uploads = uploads
        self._changed = changed
        self._saved: dict[tuple[tuple[str, bytes], ...], list[Input]] = {}
        options = list(dict.fromkeys([*map(str, choices), str(first)]))
        self.files = ipywidgets.SelectMultiple(options=options, value=[str(first)], rows=6, layout=WIDE)
        self.upload = ipywidgets.FileUpload(multiple=True, description="Choose")
        self.pasted = ipywidgets.Textarea(rows=8, continuous_update=False, layout=WIDE)
        self.typed = ipywidgets.Text(placeholder="old=a/*.txt; new=b/*.txt", continuous_update=False, layout=WIDE)
        self._controls = [self.files, self.upload, self.pasted, self.typed]
        self.widget = self._tabs()
        self.widget.observe(lambda _: changed(), "selected_index")
        for control in self._controls:
            control.observe(self._open_tab_of, "value")

    def inputs(self) -> list[Input]:
        control = self._controls[self.widget.selected_index]
        inputs: list[Input]
        if control is self.upload:
            inputs = self._save({each["name"]: bytes(each["content"]) for each in self.upload.value})
        elif control is self.pasted:
            inputs = self._save({"pasted.txt": self.pasted.value.encode()} if self.pasted.value.strip() else {})
        elif control is self.typed:
            inputs = [part.strip() for part in self.typed.value.split(";") if part.strip()]
        else:
            inputs = [Path(name) for name in self.files.value]
        if not inputs:
            raise InputError("nothing is chosen yet")
        return inputs

    def _tabs(self) -> Any:
        here = os.getcwd()
        folder = html_text(without_home(here) if here.startswith(f"{Path.home()}/") else f".../{Path(here).name}")
        # The text is sent when its box loses the focus, which a click on this button brings about.
        read = ipywidgets.Button(description="Read it")
        pages = {
            "Files": ("Hold Ctrl or Shift to pick several.", [self.files]),
            "Upload": ("Names such as before.txt and after.txt say which side a file is.", [self.upload]),
            "Paste": ("Console output, a comment from a pull request, or a table.", [self.pasted, read]),
            "Paths": (
                f"Files, folders or NAME=GLOB, with ; between them. They start from the notebook's folder, {folder}.",
                [self.typed],
            ),
        }
        boxes = [ipywidgets.VBox([ipywidgets.HTML(hint), *controls]) for hint, controls in pages.values()]
        return ipywidgets.Tab(boxes, titles=list(pages), selected_index=0)

    def _open_tab_of(self, change: Mapping[str, Any]) -> None:
        tab = self._controls.index(change["owner"])
        if tab == self.widget.selected_index:
            self._changed()
        else:
            self.widget.selected_index = tab

    def _save(self, contents: dict[str, bytes]) -> list[Input]:
        """Each set of files gets a folder of its own, so that their names stay as they were and none is replaced."""
        key = tuple(contents.items())
        if contents and key not in self._saved:
            self._uploads = self._uploads or Path(tempfile.mkdtemp(prefix="rubylab-uploads-"))
            folders = (self._uploads / str(number) for number in itertools.count(1))
            folder = next(folder for folder in folders if not folder.exists())
            files = {folder / Path(name).name: content for name, content in contents.items()}
            write_whole(files)
            self._saved[key] = [Path(os.path.relpath(path)) for path in files]
        return self._saved.get(key, [])
