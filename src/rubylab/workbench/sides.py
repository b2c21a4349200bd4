"""Shows which side each file or pasted block was given, in a box in which the user can write another."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets
import pandas as pd

from rubylab import wording
from rubylab.readers.document import without_endings
from rubylab.readers.inputs import Input, join_input, paths, split_input
from rubylab.report.markup import html_text

# More boxes than this would bury the answer.
MAX_PARTS = 40
MAX_LABELS = 4


class Part(NamedTuple):
    """A whole file, or the block of pasted text that begins at this line."""

    file: str
    line: int | None = None


Names = dict[Part, str]


class Sides:
    """`given` is empty until the user writes a name. Then it has all that were shown, so that no other one moves."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self.given: Names = {}
        self.boxes: dict[Part, Any] = {}
        self.widget = ipywidgets.VBox()

    def start(self, given: Names) -> None:
        """For other inputs."""
        self.given, self.boxes = given, {}
        self.widget.children = []

    def named(self, inputs: list[Input]) -> list[Input]:
        """The inputs, with each file that has a side of the user's as NAME=FILE."""
        return [each for given in inputs for each in self._named(given)]

    def of_blocks(self) -> dict[tuple[str, int], str]:
        return {(part.file, part.line): name for part, name in self.given.items() if part.line and name}

    def show(self, frame: pd.DataFrame) -> None:
        """A frame that is empty could not be read. The boxes then stay, since a name in them may be the reason."""
        if frame.empty:
            return
        variants = frame.groupby("source", sort=False)["variant"].unique()
        found = {part: own for file, names in variants.items() for part, own in self._parts(frame, str(file), names)}
        if len(found) > MAX_PARTS:
            self.boxes = {}
            self.widget.children = [_heading(f"There are {len(found)}. To name them, give NAME=GLOB under Paths.")]
            return
        # New boxes would take away the one in which the user has meanwhile begun to write.
        if list(found) != list(self.boxes):
            self.boxes = {part: ipywidgets.Text(continuous_update=False, layout={"width": "26em"}) for part in found}
            hint = "Those with one name are runs of one side. Write another name to change it."
            self.widget.children = [_heading(hint), *(self._row(part, list(found)) for part in found)]
        for part, labels in found.items():
            self._fill(self.boxes[part], labels)

    def _named(self, given: Input) -> list[Input]:
        name, pattern = split_input(given)
        files = [str(path) for path, _ in paths(pattern)]
        is_new = len(files) == 1 and all(part.file != files[0] for part in self.given)
        if is_new and name is None and self._names_all_files():
            # Beside files that are whole sides, its own labels would be compared with each other.
            return [join_input(without_endings(Path(files[0]).name), files[0])]
        if not any(self.given.get(Part(file)) for file in files):
            return [given]
        # A folder's other files, such as its README, were passed over before too.
        read = [file for file in files if len(files) == 1 or any(part.file == file for part in self.given)]
        return [join_input(self.given.get(Part(file)) or name, file) for file in read]

    def _names_all_files(self) -> bool:
        return bool(self.given) and all(name and not part.line for part, name in self.given.items())

    def _parts(self, frame: pd.DataFrame, file: str, variants: Any) -> list[tuple[Part, list[str]]]:
        """Each with its side, or else the labels that it has of its own."""
        blocks = frame.attrs["metadata"].get(file, {}).get("blocks", [])
        path = str(Path(file).expanduser())
        if len(blocks) < 2 or (len(variants) == 1 and frame["source"].nunique() > 1):
            return [(Part(path), list(variants))]
        in_order = sorted(blocks, key=lambda block: block["line"])
        return [(Part(path, block["line"]), [block["side"]] if block["side"] else []) for block in in_order]

    def _fill(self, box: Any, labels: list[str]) -> None:
        # Only what the user writes counts as a change.
        with contextlib.suppress(ValueError):
            box.unobserve(self._take_names, "value")
        box.value = labels[0] if len(labels) == 1 else ""
        box.placeholder = "its own labels" + (f": {wording.listed(labels, MAX_LABELS)}" if labels else "")
        box.observe(self._take_names, "value")

    def _row(self, part: Part, parts: list[Part]) -> Any:
        name = Path(part.file).name
        is_ambiguous = any(Path(each.file).name == name and each.file != part.file for each in parts)
        title = (part.file if is_ambiguous else name) + (f", from line {part.line}" if part.line else "")
        label = ipywidgets.HTML(html_text(title), layout={"min_width": "16em"})
        return ipywidgets.HBox([label, self.boxes[part]], layout={"flex_flow": "row wrap"})

    def _take_names(self, _change: object) -> None:
        self.given = {part: box.value.strip() for part, box in self.boxes.items()}
        self._changed()


def _heading(hint: str) -> Any:
    return ipywidgets.HTML(f"<b>Sides.</b> {hint}")
