"""What a report holds, as a list of calls. HTML and Markdown show what the calls return; a notebook holds the calls."""

import contextlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from rubylab import metrics, plots, stats
from rubylab.errors import InputError
from rubylab.report import attachments, headline, recipe, sample_views, sections, summary, views
from rubylab.report.blocks import Block, Picture
from rubylab.report.section import Section
from rubylab.report.suite import title_of
from rubylab.report.tables import rows_of, show
from rubylab.stats import sizes
from rubylab.suites.answer import record_of
from rubylab.thresholds import is_default_margin
from rubylab.wording import UNNAMED, listed

MAX_FIGURES_OF_A_KIND = 3
MAX_FIGURES_OVER_TIME = 12
# A larger study gets no forest plots of memory, or its report would be slow and long.
MAX_COMPARISONS_WITH_MEMORY = 24


@dataclass
class Part:
    """`arguments` name variables of the report: frame, samples, comparisons, others, command or attached."""

    heading: str
    function: Callable[..., Any]
    arguments: tuple[str, ...]
    options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def for_sections(cls, attached: list[Section]) -> list["Part"]:
        return [
            cls(each.heading, attachments.section, ("attached",), {"number": at}) for at, each in enumerate(attached)
        ]

    @property
    def is_figure(self) -> bool:
        return self.function.__module__.startswith("rubylab.plots")

    @property
    def description(self) -> str:
        """For a reader who cannot see the figure."""
        subject = self.options.get("benchmark") or self.options.get("metric")
        return ": ".join(str(text) for text in (self.heading or views.TITLES[self.function], subject) if text)

    @property
    def source(self) -> str:
        module = self.function.__module__.rpartition(".")[2]
        home = "rubylab.plots" if self.is_figure else "rubylab" if self.function is show else module
        arguments = [
            *self.arguments,
            *(
                f"{name}={value!r}"
                for name, value in self.options.items()
                if value is not None and not is_default_margin(value)
            ),
        ]
        return f"{home}.{self.function.__name__}({', '.join(arguments)}){';' if self.is_figure else ''}"


@dataclass
class Origin:
    """How the command came by a report's frame."""

    inputs: list[str]
    reading: dict[str, Any]
    command: list[str]
    # The inputs that are profiles or explanations.
    attached: list[str] = field(default_factory=list)


class Report:
    """`judging` has the options of `compare`. Without an `origin`, the frame is the user's own selection."""

    def __init__(
        self,
        frame: pd.DataFrame,
        judging: dict[str, Any],
        title: str | None,
        origin: Origin | None = None,
        files: attachments.Files | None = None,
    ) -> None:
        self.frame, self.judging, self.origin = frame, judging, origin
        self.command = origin.command if origin else []
        self.comparisons = stats.compare(frame, **judging)
        self.others = summary.of_other_metrics(frame, self.comparisons, **judging)
        self.samples = sample_views.of_frame(frame)
        self.attached = attachments.of_frame(frame, judging, files)
        self.sources = [*frame.attrs.get("metadata", {}), *(origin.attached if origin else [])]
        self.title = title or self._own_title()

    def _own_title(self) -> str:
        if suite := record_of(self.frame):
            return title_of(*suite["variants"])
        studies = [each["study"] for each in self.frame.attrs.get("metadata", {}).values() if "study" in each]
        # A script's study is named for its file, which seldom says what it measures.
        names = {study["name"] for study in studies if study["benchmarks"][0]["kind"] != "script"} - set(UNNAMED)
        name = names.pop() if len(names) == 1 else None
        if self.comparisons.empty:
            return name or f"The runs of {listed(list(map(str, self.frame['variant'].unique())), headline.MAX_NAMED)}"
        return headline.title(rows_of(self.comparisons), name)

    def parts(self) -> list[Part]:
        if record_of(self.frame):
            return [*Part.for_sections(self.attached), Part("Environment", sections.environment, ("frame",))]
        has_ratios = views.has_ratios(self.comparisons)
        forest = [Part("", plots.forest, ("frame",), self.judging)] if has_ratios else []
        first = self._scaling() or self._trend()
        curves = self._leak_figures()
        answer = Part("", sections.answer, ("comparisons", "others"))
        if self.comparisons.empty and first:
            answer = Part("", sections.lone_growth, ("frame",), {"metric": self.judging["metric"]})
        parts = [answer, *(first or forest), *curves[:1]]
        attached = Part.for_sections(self.attached)
        leading = int(bool(self.attached) and self.attached[0].holds_findings)
        parts += attached[:leading]
        if len(self.comparisons):
            parts.append(Part("Verdicts", show, ("comparisons",), {"answer": False}))
            parts += forest if first and not self.comparisons["is_size"].all() else []
            changes = Part("What else moved", sections.other_changes, ("comparisons", "others"))
            parts += [changes] if self.block(changes) else []
        else:
            parts.append(Part("Values", sections.values, ("frame",)))
        parts += curves[1:] + attached[leading:]
        if has_ratios:
            parts += self._run_figures() + self._memory_figures()
        if self.samples is not None:
            parts += self._server_figures(self.samples) + self._time_figures(self.samples)
        parts += [
            Part("Method", sections.method, ("frame", "comparisons", "others")),
            Part("Environment", sections.environment, ("frame",)),
        ]
        optional = [
            Part("Environment", sections.differences, ("frame",)),
            Part("What was timed", recipe.code, ("frame",)),
            Part("Repeating it", recipe.commands, ("frame", "command")),
        ]
        return parts + [part for part in optional if self.block(part)]

    def block(self, part: Part) -> Block | Section:
        value = part.function(*(getattr(self, name) for name in part.arguments), **part.options)
        return Picture.of(value, part.description) if isinstance(value, Axes) else value

    def _scaling(self) -> list[Part]:
        wanted = views.scaling_options(self.frame, self.comparisons, self.judging)
        return [Part("", plots.scaling, ("frame",), options) for options in wanted[:MAX_FIGURES_OVER_TIME]]

    def _trend(self) -> list[Part]:
        """Releases on several benchmarks would make a forest plot of many screens."""
        if not views.has_trend(self.frame, self.comparisons):
            return []
        options = {"baseline": self.judging["baseline"], "metric": self.comparisons["metric"].iloc[0]}
        return [Part("", plots.trend, ("frame",), options)]

    def _by_size_of_change(self, among: Iterable[str]) -> list[str]:
        rows = self.comparisons[self.comparisons["verdict"] != "invalid"]
        order = rows.loc[(rows["ratio"] + 1 / rows["ratio"]).sort_values(ascending=False).index, "benchmark"]
        names = list(among)
        return [name for name in dict.fromkeys(names if self.comparisons.empty else order) if name in set(names)]

    def _run_figures(self) -> list[Part]:
        frame, parts = self.frame, []
        options = {"baseline": self.judging["baseline"], "metric": self.comparisons["metric"].iloc[0]}
        if "benchmark" not in frame or frame["benchmark"].nunique() == 1:
            parts.append(Part("The runs", plots.runs, ("frame",), options))
        if "seed" in frame and frame["seed"].nunique() > 1:
            with contextlib.suppress(InputError):
                seeded = self._by_size_of_change(stats.seed_effect(frame, **options)["benchmark"])
                for name in seeded[:MAX_FIGURES_OF_A_KIND]:
                    parts.append(Part("Seeds", plots.seeds, ("frame",), options | {"benchmark": name}))
        return parts

    def _memory_figures(self) -> list[Part]:
        if self.others is None:
            return []
        compared = set(self.others.loc[self.others["verdict"] != "invalid", "metric"])
        names = [name for name in metrics.of_kind("memory") if name in compared]
        if self.comparisons["is_size"].all():
            first = views.scaling_options(self.frame, self.comparisons, self.judging)[:1]
            # Each size's peak is taken after another number of calls, so peaks make no curve.
            names = [name for name in names if name != "peak_memory"]
            return [
                Part("Memory", plots.scaling, ("frame",), own | {"metric": name}) for own in first for name in names
            ]
        if len(self.comparisons) > MAX_COMPARISONS_WITH_MEMORY:
            return []
        return [Part("Memory", plots.forest, ("frame",), self.judging | {"metric": name}) for name in names]

    def _having(self, samples: pd.DataFrame, metric: str) -> list[str]:
        names = samples.loc[samples["metric"] == metric, "benchmark"].unique()
        return self._by_size_of_change(names)[:MAX_FIGURES_OF_A_KIND]

    def _leak_figures(self) -> list[Part]:
        if self.samples is None:
            return []
        watched = self._having(self.samples, "live_memory")
        parts = [Part("Live memory", plots.memory, ("samples",), {"benchmark": name}) for name in watched]
        for name in self._having(self.samples, "resident_memory"):
            for metric in ("memory", "resident_memory"):
                parts.append(Part("Live memory", plots.memory, ("samples",), {"benchmark": name, "metric": metric}))
        return parts

    def _server_figures(self, samples: pd.DataFrame) -> list[Part]:
        parts = []
        for name in self._having(samples, "latency"):
            options = {"baseline": self.judging["baseline"], "benchmark": name}
            parts.append(Part("Latency", plots.distribution, ("samples",), options))
            parts.append(Part("Latency", plots.tail, ("samples",), {"benchmark": name}))
        for name in self._having(samples[samples["at"].notna()], "memory"):
            parts.append(Part("Memory over time", plots.gauge, ("samples",), {"benchmark": name}))
        return parts

    def _time_figures(self, samples: pd.DataFrame) -> list[Part]:
        timed = samples[samples["metric"].isin(["time", "latency"])]
        in_rounds = timed[timed["pair"].notna()]
        kinds = [
            ("Warm-up", plots.warmup, timed, sample_views.warming_up, sample_views.NO_WARM_UP),
            ("The run in time order", plots.timeline, in_rounds, sample_views.wandering, sample_views.NO_WANDERING),
        ]
        parts = []
        most = MAX_FIGURES_OF_A_KIND if sizes.places(self.frame) else MAX_FIGURES_OVER_TIME
        for heading, draw, rows, telling, dull_because in kinds:
            shown = self._by_size_of_change(telling(rows))
            dull = [name for name in self._by_size_of_change(rows["benchmark"].unique()) if name not in shown]
            parts += [Part(heading, draw, ("samples",), {"benchmark": name}) for name in shown[:most]]
            beyond = shown[most:]
            for names, reason in [(dull, dull_because), (beyond, "only the largest changes have one")]:
                if names:
                    parts.append(Part(heading, sections.left_out, (), {"benchmarks": names, "reason": reason}))
        return parts
