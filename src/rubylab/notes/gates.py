"""Why a gate has no evidence on which to pass."""

from rubylab.notes import Severity, note
from rubylab.wording import UNBOUNDED, some_of

_MAX_NAMED = 4


@note(Severity.NO_EVIDENCE)
def not_ruled_out(*, benchmark: str, metric: str, factor: float) -> str:
    if not factor < UNBOUNDED:
        return f"On {benchmark}, {metric} has no interval, so no slowdown is ruled out."
    return f"On {benchmark}, {metric} may still be {factor:.2f}x worse. More runs or a quieter machine would tell."


@note(Severity.NO_EVIDENCE)
def latest_unusable(*, names: list[str], reason: str) -> str:
    return f"What is latest has no usable measurement ({some_of(names, _MAX_NAMED)}): {reason.rstrip('.')}."


@note(Severity.NO_EVIDENCE)
def stopped_reporting(*, benchmark: str, last: str) -> str:
    return f"{benchmark!r} has stopped reporting, after {last}. If that is meant, give its name to --retired."
