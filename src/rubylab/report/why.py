"""What `rubylab.why` gives, and `rubylab why` prints."""

from typing import Any

import pandas as pd

from rubylab import stats
from rubylab.explaining.explanation import explain
from rubylab.judging import Judging
from rubylab.report import comment, summary, tables, why_views
from rubylab.report.blocks import Table
from rubylab.report.section import Answer, Section


class Why(Answer):
    """It shows itself in a notebook. `frame` and `comparisons` are those of the rounds that it explains."""

    def __init__(self, frame: pd.DataFrame, judging: dict[str, Any]) -> None:
        self.frame = frame
        self._judging = Judging(**judging)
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
        if form == "comment":
            return comment.of(self.frame, self.comparisons, self._judging, self._explanation)
        lead = [summary.answer(self.comparisons)] if len(self.comparisons) else []
        verdicts = tables.verdict_grid(self.comparisons, answer=False)
        needs_table = len(self.comparisons) > 1 or (len(self.comparisons) and verdicts.notes)
        sections = [
            Section("", [*lead, *why_views.findings(self._explanation)]),
            Section("", [Table(verdicts)] if needs_table else []),
        ]
        evidence = why_views.evidence(self._explanation, figures=form == "html")
        if form == "html":
            # In a notebook the findings must not scroll away.
            folded = "".join(section.render(form) for section in evidence)
            ending = f"<details><summary>The evidence</summary>\n{folded}</details>\n" if folded else ""
            return "".join(section.render(form) for section in sections) + ending
        return "".join(section.render(form) for section in sections + evidence).rstrip() + "\n"
