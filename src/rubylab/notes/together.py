"""One sentence for a cause of doubt that several rows have, each with figures of its own."""

from collections.abc import Callable
from typing import Any

from rubylab import terms
from rubylab.notes import Note, Severity, advice
from rubylab.notes.judging import COVERS_BUSY_MACHINE, COVERS_LONGER_TURNS, COVERS_OLDER, replicates_to_add
from rubylab.wording import listed

Fields = list[dict[str, Any]]
_MAX_NAMED = 4
# These say what was found, or what went wrong, so each one counts.
_NEVER_JOINED = ("text", "leak", "levels_off", "memory_unsettled")
# So few of a cause that has no joint wording are given as they are.
_MAX_APART = 2


def cause(note: Note) -> str:
    """The same for notes that may be said together."""
    case = str(note["fields"].get("case", note["code"]))
    return note["message"] if case in _NEVER_JOINED or note["severity"] == Severity.INVALID else case


def sentence(notes: list[Note]) -> str:
    """For notes with one `cause`."""
    texts = advice(notes)
    if len(texts) > 1 and (joint := _JOINT.get(cause(notes[0]))):
        return terms.said(joint([note["fields"] for note in notes]))
    if len(texts) <= _MAX_APART:
        return "\n".join(texts)
    place = "`--format json` has" if terms.is_shell() else "the comparisons' `warnings` have"
    return f"{texts[0]}\nThere are {len(texts) - 1} more notes like it, which {place}."


def _variants(fields: Fields) -> str:
    """It must hold for each row that points to it, and a row may have the note for one side alone."""
    names = list(dict.fromkeys(f'"{each["variant"]}"' for each in fields))
    return f"{'one or more of ' * (len(names) > 1)}{listed(names, _MAX_NAMED)}"


def _range(fields: Fields, name: str, form: str) -> str:
    ends = (choose(each[name] for each in fields) for choose in (min, max))
    return " to ".join(dict.fromkeys(format(end, form) for end in ends))


def _still_open(fields: Fields) -> str:
    opening = "The interval is too wide for a verdict"
    if not all(each["needed"] for each in fields) or len({each["of"] for each in fields}) > 1:
        return f"{opening}."
    rounded = [{"needed": float(f"{each['needed']:.2g}")} for each in fields]
    counted = replicates_to_add(fields[0]["of"])
    return f"{opening}. In a new run, about {_range(rounded, 'needed', ',.0f')} {counted} would settle it."


_JOINT: dict[str, Callable[[Fields], str]] = {
    "still_open": _still_open,
    "lost_to_holm": lambda _: (
        "Alone this would be a verdict, but among so many comparisons one like it may be chance; measure it again "
        "by itself."
    ),
    "changes_with_age": lambda _: f"The ratio changed as the processes ran on. {COVERS_OLDER}",
    "witness_disagrees": lambda _: f"Processes that ran for longer gave another ratio. {COVERS_OLDER}",
    "depends_on_slice_length": lambda _: (
        f"The variants take turns on one core, and longer turns gave another ratio. {COVERS_LONGER_TURNS}"
    ),
    "depends_on_machine": lambda _: f"The ratio moved with the machine's speed. {COVERS_BUSY_MACHINE}",
    "as_stated": lambda _: "The file has no runs, so each ratio and its interval are as its table states them.",
    "depends_on_seed": lambda _: "The ratio depends on the seed; see the figure of seeds in a report.",
    "no_steady_state": lambda fields: (
        f"The speed of {_variants(fields)} had not settled when some rounds ended. Raise --budget; if that does not "
        "help, look for state that grows."
    ),
    "speeds_up": lambda fields: (
        f"The calls of {_variants(fields)} became {_range(fields, 'factor', '.1f')}x as fast as they ran on; raise "
        "--warmup."
    ),
    "few_rounds": lambda fields: (
        f"The budget had room for only {_range(fields, 'rounds', 'd')} rounds, too few to show how processes differ. "
        f"A --budget of {max(each['better_budget'] for each in fields)} gives about six."
    ),
    "one_at_floor": lambda fields: (
        f"The code of {_variants(fields)} takes about as long as an empty loop, so the ratio understates the change."
    ),
    "cpu_time_differs": lambda fields: (
        f"The CPU was in use for {_range(fields, 'cpu_share', '.0%')} of the time of {_variants(fields)}. That is fine "
        "for code that sleeps or waits; with threads or child processes, use `--schedule whole`."
    ),
    "keeps_nothing": lambda fields: (
        f"A variant that shows 0 B stayed level over the {_range(fields, 'calls', ',')} {fields[0]['noun']}s that "
        "were watched."
    ),
}
