"""What the slices and requests of a result show about how it was measured."""

from typing import Any, TypedDict

from rubylab.notes import Severity, note

_MAX_CAUSES = 3
_WHOLE_SCHEDULE = "taking turns on one core suits neither threads nor child processes, so use `--schedule whole`"
_UNSETTLED = {
    "jit": "its JIT had not finished compiling",
    "page_faults": "its page faults were still changing",
    "collections": "there were too few collections to give GC its true share",
    "gc": "GC's share of its time was still changing",
    "time": "its time per call was still changing",
}


class LostRound(TypedDict):
    round: int
    variant: str
    code: str
    fields: dict[str, Any]
    message: str


@note(Severity.CAUTION, "the code gets slower from call to call, so there is no verdict")
def slows_down(*, variant: str, factor: float) -> str:
    return (
        f'variant "{variant}" drifts: a call takes {factor:.1f}x as long by a process\'s end, so its time depends on '
        "how often it ran. Reset the state that grows in `before_each:`, or give --stateful if that is meant"
    )


@note(Severity.CAUTION, "the code gets faster from call to call")
def speeds_up(*, variant: str, factor: float) -> str:
    return f'variant "{variant}" drifts: a call is {factor:.1f}x as fast at the end of a process; raise --warmup'


@note(Severity.CAUTION, "the speed had not settled, so a long run may give another ratio")
def no_steady_state(*, variant: str, cause: str, unsteady: int, rounds: int) -> str:
    return (
        f'variant "{variant}" had not settled in {unsteady} of {rounds} rounds: '
        f"{_UNSETTLED.get(cause, cause)}. Raise --budget; if that does not help, look for state that grows"
    )


@note(Severity.CAUTION, "the budget had room for too few rounds to show how processes differ")
def few_rounds(*, rounds: int, better_budget: int) -> str:
    return (
        f"The budget had room for only {rounds} rounds, too few to show how processes differ. "
        f"A --budget of {better_budget} gives about six."
    )


@note(Severity.REMARK, code="concurrent_work")
def threads_left_running(*, variant: str) -> str:
    return f'variant "{variant}" leaves threads running; {_WHOLE_SCHEDULE}'


@note(Severity.REMARK, code="concurrent_work")
def cpu_time_differs(*, variant: str, cpu_share: float) -> str:
    return (
        f'variant "{variant}" spends {cpu_share:.0%} of its time on the CPU. If it only sleeps or waits, that is '
        f"fine; but {_WHOLE_SCHEDULE}"
    )


@note(Severity.REMARK)
def client_busy(*, variant: str, busy_share: float) -> str:
    return (
        f'variant "{variant}" may be held back by the client, which was busy for {busy_share:.0%} of the load; '
        "differences will look too small, so measure heavier requests"
    )


@note(Severity.REMARK)
def requests_refused(*, variant: str, refused: int, requests: int) -> str:
    return f'variant "{variant}" answered {refused} of {requests} requests with a 4xx status; check the scenario'


@note(Severity.REMARK)
def rounds_left_out(*, lost: list[LostRound], rounds: int) -> str:
    causes = [f'in round {each["round"]}, variant "{each["variant"]}" {each["message"]}' for each in lost]
    return f"{len(lost)} of {rounds} rounds were left out for all variants: {'; '.join(causes[:_MAX_CAUSES])}."


@note(Severity.INVALID)
def not_timed(*, variant: str) -> str:
    return f'variant "{variant}" was not timed, since no other was left to compare it with'


@note(Severity.REMARK)
def suspect() -> str:
    return "This test was picked from many, so a change counts only where its whole interval lies beyond the margin."


@note(Severity.REMARK, code="suspect")
def gain_only_when_repeated(*, variant: str, metric: str) -> str:
    return (
        f"With {variant!r} the repeated runs gain in {metric}, but the first run, which is the one that a suite has, "
        "gains less than half as much. That may be a cache, so there is no verdict."
    )


@note(Severity.REMARK, code="suspect")
def more_garbage(*, variant: str) -> str:
    return (
        f"With {variant!r} the time is lower, but more objects are allocated. A test's time leaves out the collector, "
        "so there is no verdict."
    )
