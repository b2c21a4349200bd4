"""A revision may have been skipped for a cause that has passed, such as the network. Going on, we ask again."""

from collections.abc import Callable

from rubylab.searching.journal import Run, Skip
from rubylab.searching.prober import Prober, UnmeasuredError
from rubylab.searching.revisions import Revision

# These come from the revision's own code, and would come again.
_LASTING = ("different_value", "different_input", "input_changed")


def retry_skipped(prober: Prober, line: list[Revision], say: Callable[[str], None]) -> None:
    """Forgets each run that skipped a revision which works now, so that the search measures it anew."""
    runs = prober.journal.runs
    branches = (each for merge in prober.journal.scope.get("branches", {}).values() for own in merge for each in own)
    revisions = {each.content: each for each in [*(Revision(*each) for each in branches), *line]}
    skips = {
        (skip["content"], skip["benchmark"]): skip
        for run in runs.values()
        for skip in run["skipped"]
        if skip["content"] in revisions and skip["code"] not in _LASTING
    }
    skipped = {content for content, _ in skips}
    measured = [row["variant"] for run in runs.values() for row in run["rows"]]
    partners = [revisions[each] for each in dict.fromkeys([*measured, *revisions]) if each in revisions]
    for skip in skips.values():
        others = [each for each in partners if each.content != skip["content"]]
        partner = next((each for each in others if each.content not in skipped), others[0])
        revision = revisions[skip["content"]]
        say(f"Trying {revision.name} again, which was skipped")
        try:
            if _has(prober.measure([partner, revision], skip["benchmark"], 1), skip):
                continue
        except UnmeasuredError:
            return
        for key in [key for key, run in runs.items() if _has(run, skip)]:
            del runs[key]


def _has(run: Run, skip: Skip) -> bool:
    return any(
        each["content"] == skip["content"] and each["benchmark"] in (None, skip["benchmark"]) for each in run["skipped"]
    )
