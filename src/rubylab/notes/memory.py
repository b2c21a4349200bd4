"""What a result shows of a variant's memory. `noun` is "call" or "request"."""

from rubylab import units
from rubylab.notes import Note, Severity, note

# A size whose error is under this share of it is given without a range.
EXACT_ENOUGH = 0.1


def _about(size: float, error: float) -> str:
    text = units.quantity(size, "B")
    if error <= EXACT_ENOUGH * size:
        return text
    return f"about {text} ({units.quantity(max(size - error, 0), 'B')} to {units.quantity(size + error, 'B')})"


@note(Severity.CAUTION)
def leak(*, variant: str, size: float, error: float, calls: int, noun: str) -> str:
    return (
        f'variant "{variant}" keeps {_about(size, error)} from every {noun}, and had not levelled off after '
        f"{calls:,} {noun}s. If a cache of yours has a larger bound, give a --budget in which it fills; otherwise "
        "`rubylab why` names the line"
    )


def leaks(*, variant: str, size: float, error: float, calls: int, noun: str) -> Note:
    """With a headline that names the variant."""
    found = leak(variant=variant, size=size, error=error, calls=calls, noun=noun)
    found["headline"] = f"{variant} leaks {units.quantity(size, 'B')} a {noun}"
    return found


@note(Severity.NO_EVIDENCE)
def latest_still_grows(*, benchmark: str, size: float) -> str:
    return (
        f"On {benchmark}, the latest code still gained {units.quantity(size, 'B')} a call or request when the watch "
        "ended. That is a leak, or a cache that needs a larger --budget to fill."
    )


@note(Severity.REMARK, code="no_leak")
def levels_off(*, variant: str, size: float, after: int, calls: int, noun: str) -> str:
    return (
        f'variant "{variant}" levels off at {units.quantity(size, "B")}, which it reaches by {noun} {after:,} of the '
        f"{calls:,} that were watched"
    )


@note(Severity.REMARK, code="no_leak")
def keeps_nothing(*, variant: str, calls: int, noun: str) -> str:
    return f'variant "{variant}" stayed level over the {calls:,} {noun}s that were watched'


@note(Severity.UNCLEAR, "memory neither levelled off nor grew steadily, so there is no verdict")
def memory_unsettled(*, variant: str, size: float, error: float, calls: int, noun: str) -> str:
    return (
        f'variant "{variant}" had not levelled off after {calls:,} {noun}s. It gained {_about(size, error)} a {noun}, '
        "but not at a steady rate in every round. That may be a leak or a cache that is filling; raise --budget"
    )


@note(Severity.UNCLEAR, "both sides were still growing, so there is no verdict", code="memory_unsettled")
def both_growing() -> str:
    return (
        "Both variants were still gaining memory when the watch ended. Either may be filling a cache while the other "
        "leaks; raise --budget until one levels off, or mend the leak that they share first"
    )


@note(Severity.UNCLEAR, "peak memory was read after unequal numbers of calls, so it has no verdict")
def unequal_calls(*, remark: str) -> str:
    return (
        "An earlier rubylab read peak memory when the time was up, by which the faster variant had made more calls. "
        f"Measure again to compare it. {remark}"
    ).strip()


@note(Severity.QUESTION)
def peak_still_rising() -> str:
    return (
        "The variant with the lower peak reached the other's in its further calls, so its heap was still growing. "
        "`--metric peak_memory` with a larger --budget reads both later"
    )
