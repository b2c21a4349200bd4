"""What a report holds, as a list of calls. HTML and Markdown show what the calls return; a notebook holds the calls."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from rubylab import metrics, plots, readers, stats
from rubylab.errors import InputError
from rubylab.report import recipe, sections
from rubylab.report.blocks import Block, Picture
from rubylab.report.tables import show

MAX_FIGURES_OF_A_KIND = 3
# A larger study gets no forest plots of memory, or its report would be slow and long.
MAX_COMPARISONS_WITH_MEMORY = 24


@dataclass
class Part:
    """`arguments` name variables of the report: frame, samples, comparisons or command."""

    heading: str
    function: Callable[..., Any]
    arguments: tuple[str, ...]
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def is_figure(self) -> bool:
        return self.function.__module__.startswith("rubylab.plots")

    @property
    def source(self) -> str:
        module = self.function.__module__.rpartition(".")[2]
        home = "rubylab.plots" if self.is_figure else "rubylab" if self.function is show else module
        arguments = [
            *self.arguments,
            *(f"{name}={value!r}" for name, value in self.options.items() if value is not None),
        ]
        return f"{home}.{self.function.__name__}({', '.join(arguments)}){';' if self.is_figure else ''}"


class Report:
    def __init__(
        self, title: str | None, inputs: list[str], reading: dict[str, Any], judging: dict[str, Any], command: list[str]
    ) -> None:
        self.inputs, self.reading, self.judging, self.command = inputs, reading, judging, command
        self.frame = readers.load(*inputs, **reading)
        self.comparisons = stats.compare(self.frame, **judging)
        self.samples: pd.DataFrame | None = None
        with contextlib.suppress(InputError):
            self.samples = readers.load_samples(*inputs)
        studies = {
            metadata["study"]["name"] for metadata in self.frame.attrs["metadata"].values() if "study" in metadata
        }
        self.title = title or (studies.pop() if len(studies) == 1 else "Performance report")

    def parts(self) -> list[Part]:
        table = (
            Part("Verdicts", show, ("comparisons",))
            if len(self.comparisons)
            else Part("Values", sections.values, ("frame",))
        )
        parts = [Part("", sections.answer, ("comparisons",)), table, *self._ratio_figures(), *self._sample_figures()]
        parts += [
            Part("Method", sections.method, ("frame", "comparisons")),
            Part("Environment", sections.environment, ("frame",)),
        ]
        if sections.differences(self.frame):
            parts.append(Part("Environment", sections.differences, ("frame",)))
        if recipe.code(self.frame):
            parts.append(Part("What was timed", recipe.code, ("frame",)))
        return [*parts, Part("Repeating it", recipe.commands, ("frame", "command"))]

    def block(self, part: Part) -> Block:
        value = part.function(*(getattr(self, name) for name in part.arguments), **part.options)
        return Picture.of(value, part.heading) if isinstance(value, Axes) else value

    def _largest_changes(self, among: Any) -> list[str]:
        rows = self.comparisons[self.comparisons["verdict"] != "invalid"]
        order = rows.loc[(rows["ratio"] + 1 / rows["ratio"]).sort_values(ascending=False).index, "benchmark"]
        candidates = self.frame["benchmark"] if self.comparisons.empty else order
        return [name for name in dict.fromkeys(candidates) if name in set(among)][:MAX_FIGURES_OF_A_KIND]

    def _ratio_figures(self) -> list[Part]:
        if not (self.comparisons["verdict"] != "invalid").any():
            return []
        frame, baseline = self.frame, {"baseline": self.judging["baseline"]}
        parts = [Part("Ratios", plots.forest, ("frame",), self.judging)]
        if frame["benchmark"].nunique() == 1:
            parts.append(
                Part("Ratios", plots.runs, ("frame",), baseline | {"metric": self.comparisons["metric"].iloc[0]})
            )
        with contextlib.suppress(InputError):
            seeded = (
                self._largest_changes(stats.seed_effect(frame, **baseline)["benchmark"])
                if frame["seed"].nunique() > 1
                else []
            )
            parts += [Part("Seeds", plots.seeds, ("frame",), baseline | {"benchmark": name}) for name in seeded]
        not_shown = set(frame["metric"]) - set(self.comparisons["metric"])
        memory = [name for name in metrics.of_kind("memory") if name in not_shown]
        # JRuby counts no allocations, which can leave a metric with one variant.
        shared = frame.groupby(["metric", "benchmark"])["variant"].nunique().groupby("metric").max() > 1
        memory = [name for name in memory if shared[name]]
        if len(self.comparisons) <= MAX_COMPARISONS_WITH_MEMORY:
            parts += [Part("Memory", plots.forest, ("frame",), self.judging | {"metric": name}) for name in memory]
        return parts

    def _sample_figures(self) -> list[Part]:
        if self.samples is None:
            return []
        samples, parts = self.samples, []

        def having(rows: "pd.Series[bool]") -> list[str]:
            return self._largest_changes(samples.loc[rows, "benchmark"].unique())

        for name in having(samples["metric"] == "latency"):
            parts.append(
                Part(
                    "Latency",
                    plots.distribution,
                    ("samples",),
                    {"baseline": self.judging["baseline"], "benchmark": name},
                )
            )
            parts.append(Part("Latency", plots.tail, ("samples",), {"benchmark": name}))
        parts += [
            Part("Memory over time", plots.gauge, ("samples",), {"benchmark": name})
            for name in having(samples["metric"] == "memory")
        ]
        timed = samples["metric"].isin(["time", "latency"])
        parts += [Part("Warm-up", plots.warmup, ("samples",), {"benchmark": name}) for name in having(timed)[:1]]
        in_rounds = having(timed & samples["pair"].notna())[:1]
        return parts + [
            Part("The run in time order", plots.timeline, ("samples",), {"benchmark": name}) for name in in_rounds
        ]
