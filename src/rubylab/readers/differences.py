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
