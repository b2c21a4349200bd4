"""Says where the files of one study were not measured alike."""

from collections import defaultdict

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers.reading import Reading


def differences(readings: list[Reading]) -> list[Note]:
    """A Ruby or a gem may differ between variants, but not within one. The machine and the work may not differ."""
    # For each fact, and the variant that it belongs to if any: the texts that each file has for it.
    texts: defaultdict[tuple[str, str | None], defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for reading in readings:
        for variant, facts in reading.environments.items():
            for fact, text in facts.items():
                owner = None if fact.kind in ("machine", "workload") else variant
                texts[fact.title, owner][reading.source].add(text)

    found = []
    for (title, owner), by_file in texts.items():
        first_files: dict[str, str] = {}
        for file, own in by_file.items():
            first_files.setdefault(" and ".join(sorted(own)), file)
        if len(first_files) > 1:
            values_by_file = {file: value for value, file in first_files.items()}
            found.append(says.inputs_differ(fact=title, variant=owner, values_by_file=values_by_file))
    return found


def doubt_pooled_code(readings: list[Reading]) -> None:
    """Runs of one variant that were of different code get no verdict, since their mean describes neither."""
    files = defaultdict[tuple[str | None, str], list[Reading]](list)
    for reading in readings:
        for key in dict.fromkeys((run.benchmark, run.variant) for run in reading.runs):
            files[key].append(reading)
    doubts = {key: _different_code(*key, own) for key, own in files.items() if len(own) > 1}
    for run in (run for reading in readings for run in reading.runs):
        if doubt := doubts.get((run.benchmark, run.variant)):
            run.warnings = [*run.warnings, doubt]


def _different_code(benchmark: str | None, variant: str, readings: list[Reading]) -> Note | None:
    first_files = defaultdict[str, dict[str, str]](dict)
    for reading in readings:
        for fact, text in reading.environments.get(variant, {}).items():
            if fact.kind == "variant" or fact.code_of == benchmark:
                first_files[fact.title].setdefault(text, reading.source)
    title = next((title for title, own in first_files.items() if len(own) > 1), None)
    return (
        says.different_code_pooled(variant=variant, fact=title, places=[*first_files[title].values()])
        if title
        else None
    )
