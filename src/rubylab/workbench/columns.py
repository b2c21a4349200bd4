"""The options of `load` as widgets, for files that do not say enough by themselves."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from rubylab.readers.options import VARIANT_SOURCES

AUTOMATIC = ("(automatic)", None)
MAPPED = ("variant", "value", "benchmark", "round")
_LOOK: dict[str, Any] = {"style": {"description_width": "10em"}}


class Columns:
    def __init__(self, changed: Callable[[], None]) -> None:
        def menu(title: str, choices: tuple[str, ...] = ()) -> Any:
            return ipywidgets.Dropdown(
                options=[AUTOMATIC, *zip(choices, choices, strict=True)], description=title, **_LOOK
            )

        self.titles: list[str] = []
        self.mapped = {name: menu(f"{name.capitalize()} column") for name in MAPPED}
        self.others = {
            "unit": ipywidgets.Text(description="Unit", placeholder="s, ms, MB, i/s", continuous_update=False, **_LOOK),
            "better": menu("Better is", ("lower", "higher")),
            "variants_from": menu("Variants from", VARIANT_SOURCES),
            "paired": ipywidgets.Checkbox(description="A round's rows were measured together", indent=False),
            "pool": ipywidgets.Checkbox(description="Runs with one label are repeats", indent=False),
        }
        self.controls = [*self.mapped.values(), *self.others.values()]
        for control in self.controls:
            control.observe(lambda _: changed(), "value")
        box = ipywidgets.HBox(self.controls, layout={"flex_flow": "row wrap"})
        self.widget = ipywidgets.Accordion([box], titles=["Columns and units"])

    def offer(self, titles: list[str]) -> None:
        """Starts afresh for other files, whose columns have these titles."""
        self.titles = titles
        for menu in self.mapped.values():
            menu.options = [AUTOMATIC, *zip(titles, titles, strict=True)]
            menu.index = 0
            menu.disabled = not titles
        for control in self.others.values():
            control.value = {ipywidgets.Text: "", ipywidgets.Checkbox: False}.get(type(control))

    def open_if_named_in(self, advice: str) -> None:
        if any(f"“{control.description}”" in advice for control in self.controls):
            self.widget.selected_index = 0

    def options(self) -> dict[str, Any]:
        columns = {name: menu.value for name, menu in self.mapped.items() if menu.value}
        return {"columns": columns} | {name: control.value for name, control in self.others.items() if control.value}
