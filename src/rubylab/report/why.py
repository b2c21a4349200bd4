"""What `rubylab.why` gives, and `rubylab why` prints."""

from typing import Any

import pandas as pd

from rubylab import stats, wording
from rubylab.explaining.explanation import explain
from rubylab.notes import cautions
from rubylab.report import tables, why_views
from rubylab.report.blocks import Prose, Table
from rubylab.report.section import Answer, Section
from rubylab.report.summary import markable

MAX_SENTENCES = 3


class Why(Answer):
    """It shows itself in a notebook. `frame` and `comparisons` are those of the rounds that it explains."""

    def __init__(self, frame: pd.DataFrame, judging: dict[str, Any]) -> None:
        self.frame = frame
        self.comparisons = stats.compare(frame, **judging)
        self._explanation = explain(frame, judging)

    @property
    def findings(self) -> list[str]:
        """Sentences, the most important first. Empty where nothing stands out."""
        return self._explanation.findings

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The evidence by name, such as "allocations"."""
        return {name: pd.DataFrame(rows) for name, rows in self._explanation.tables.items()}

    def render(self, form: str) -> str:
        if form == "json":
            return tables.as_json(self.comparisons, self._explanation.to_dict())
        rows = self.comparisons.to_dict("records")
        # A caution must be read before any finding, which may only explain a mistake in the study.
        opening = cautions.headlines(rows) + [wording.sentence(row) for row in rows if len(rows) <= MAX_SENTENCES]
        lead = [Prose(opening, marks_code=markable(rows)), *why_views.findings(self._explanation)]
        verdicts = tables.verdict_grid(self.comparisons)
        verdicts.headlines = []
        needs_table = len(rows) > MAX_SENTENCES or (rows and verdicts.notes)
        sections = [
            Section("", [block for block in lead if block]),
            Section("", [Table(verdicts)] if needs_table else []),
        ]
        evidence = why_views.evidence(self._explanation, figures=form == "html")
        if form == "html":
            # In a notebook the findings must not scroll away.
            folded = "".join(section.render(form) for section in evidence)
            ending = f"<details><summary>The evidence</summary>\n{folded}</details>\n" if folded else ""
            return "".join(section.render(form) for section in sections) + ending
        return "".join(section.render(form) for section in sections + evidence).rstrip() + "\n"
