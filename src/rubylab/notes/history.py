"""What limits a history or a bisection."""

from rubylab.notes import Severity, note
from rubylab.wording import some_of

_FACTS = {
    "machine": "a change of machine",
    "host": "a change of machine",
    "ruby": "a change of Ruby",
    "workload": "a change to the benchmark itself",
    "anchor": "a change of the anchor",
}
_MAX_NAMED = 4


@note(Severity.REMARK)
def step_coincides(*, fact: str, before: str, after: str, decisive: bool) -> str:
    which = "" if fact == "workload" else f" ({before} to {after})"
    outcome = "so the code may not be its cause" if decisive else "but the anchor ran on both, so the code is involved"
    return f"This step falls on {_FACTS[fact]}{which}, {outcome}."


@note(Severity.REMARK)
def no_anchor() -> str:
    return (
        "No anchor was found, so a change in the machine's speed looks like one in the code. Measure a fixed revision "
        "each night with --against, or name a variant that never changes with --baseline."
    )


@note(Severity.REMARK, code="no_anchor")
def nights_without_anchor(*, benchmark: str, anchor: str, nights: list[str]) -> str:
    return f"{benchmark!r} lacks its anchor {anchor!r} on {some_of(nights, _MAX_NAMED)}, which were left out."


@note(Severity.REMARK)
def too_few_nights(*, benchmarks: list[str], needed: int) -> str:
    return f"No steps were looked for in {some_of(benchmarks, _MAX_NAMED)}, since that takes {needed} nights."


@note(Severity.REMARK)
def latest_unsettled(*, benchmark: str, nights: int, ratio: float) -> str:
    latest = "the latest night is" if nights == 1 else f"the latest {nights} nights are"
    return f"On {benchmark}, {latest} at {ratio:.2f} times the level before. That becomes a step if it lasts."


@note(Severity.REMARK, code="read_this_way")
def ordered_by_name() -> str:
    return "These results have no dates or revisions to go by, so the numbers in their names gave the order."


@note(Severity.REMARK)
def search_unfinished(*, sharded: bool) -> str:
    if sharded:
        return "Some shards are not in this answer. Give all of their files to `rubylab history` to put them together."
    return "The search is not finished. Start it again as before, and it goes on from here."


@note(Severity.REMARK)
def between_checkpoints(*, revisions: int) -> str:
    return (
        f"Up to {revisions} revisions in a row were not measured, so a change that was undone within them can be "
        "missed. `--stride 1` measures every revision."
    )


@note(Severity.REMARK)
def others_differ(*, benchmarks: list[str]) -> str:
    others = some_of(benchmarks, _MAX_NAMED)
    return f"The ends also differ on {others}, which may have another cause. Choose with --benchmark."
