"""The files that were uploaded. They add up, and each can be taken off the list again."""

import itertools
import os
import tempfile
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import ipywidgets

from rubylab.files import write_whole
from rubylab.report.markup import html_text


class Store:
    """Keeps what was uploaded or pasted, so that a report can name its files. Nothing in it is replaced or deleted."""

    def __init__(self, root: Path | None) -> None:
        self._root = root

    @cached_property
    def _folder(self) -> Path:
        """One for all files, since a reader tells the sides by what differs between their paths."""
        root = self._root or Path(tempfile.mkdtemp(prefix="rubylab-uploads-"))
        return next(folder for number in itertools.count(1) if not (folder := root / str(number)).exists())

    def save(self, name: str, content: bytes) -> Path:
        """Other content under a name that is taken gets a number."""
        stem, dot, ending = Path(name).name.partition(".")
        numbered = (f"{stem}-{number}{dot}{ending}" for number in itertools.count(2))
        paths = (self._folder / each for each in itertools.chain([f"{stem}{dot}{ending}"], numbered))
        path = next(path for path in paths if not path.exists() or (path.is_file() and path.read_bytes() == content))
        write_whole({path: content})
        return Path(os.path.relpath(path))


class Uploads:
    def __init__(self, store: Store, changed: Callable[[], None]) -> None:
        self._store, self._changed = store, changed
        self.paths: list[Path] = []
        self.button = ipywidgets.FileUpload(multiple=True, description="Add files")
        self.button.observe(self._add, "value")
        self.listing = ipywidgets.VBox()
        self.widget = ipywidgets.VBox([self.button, self.listing])

    def _add(self, change: Mapping[str, Any]) -> None:
        if not change["new"]:
            return
        saved = [self._store.save(each["name"], bytes(each["content"])) for each in change["new"]]
        # The button would go on counting the last batch alone.
        self.button.value = ()
        self._show(list(dict.fromkeys([*self.paths, *saved])))

    def _show(self, paths: list[Path]) -> None:
        self.paths = paths
        self.listing.children = [self._row(path) for path in paths]
        self._changed()

    def _row(self, path: Path) -> Any:
        remove = ipywidgets.Button(description="Remove", layout={"width": "auto"})
        remove.on_click(lambda _: self._show([each for each in self.paths if each != path]))
        return ipywidgets.HBox([remove, ipywidgets.HTML(html_text(path.name))])
