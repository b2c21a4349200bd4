"""Says what part of the difference each finding is, so that no time counts twice and the parts add up."""

from collections.abc import Iterator

from rubylab.explaining.contrast import Contrast, Finding

# A share is given in steps of the first size, or of the second if its error is larger than that.
FINE_STEP, COARSE_STEP = 0.05, 0.1


def worded(findings: list[Finding], pair: Contrast) -> Iterator[tuple[str, float | None]]:
    """For findings in their order: each whole sentence, and the share that it states."""
    left = 1.0
    stated: list[Finding] = []
    for finding in findings:
        clause, part = "", None
        if finding.share and not any(_overlap(finding, other) for other in stated):
            amount = finding.share.amount
            step = FINE_STEP if amount.error < FINE_STEP * pair.gap else COARSE_STEP
            rounded = round(min(round(amount.value / pair.gap / step) * step, 1.0), 2)
            if 0 < rounded <= left:
                words = "about all of" if rounded == 1 else f"about {rounded:.0%} of"
                words = "more than all of" if pair.exceeds_gap(amount) else words
                clause, part = f"; {finding.share.subject} {words} the difference", rounded
                left = round(left - rounded, 2)
                stated.append(finding)
        yield finding.sentence + clause + finding.after, part


def _overlap(one: Finding, other: Finding) -> bool:
    """Two functions from one profile do not."""
    return bool(one.share and other.share and one.code != other.code and one.share.covers & other.share.covers)
