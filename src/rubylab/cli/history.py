"""`rubylab history`: over a range of revisions, over the shards of one, or over a folder of nights."""

import os
from argparse import Namespace
from pathlib import Path

from rubylab import notes
from rubylab.cli import searching
from rubylab.cli.compare import give
from rubylab.errors import InputError
from rubylab.files import BENCHMARKS, write_whole
from rubylab.notes import Severity
from rubylab.readers.inputs import paths
from rubylab.readers.options import Options
from rubylab.report.answer import of_gaps
from rubylab.report.history import History
from rubylab.searching import searches
from rubylab.stats import gate


def main(arguments: Namespace) -> int:
    if arguments.inputs[0].endswith(BENCHMARKS):
        if len(arguments.inputs) != 2:
            raise InputError("a study needs one RANGE after it, such as v1.0..main or json@2.7.2..2.9.0")
        with searching.resumable():
            found = History(searches.history(searching.request(arguments), arguments.shard, arguments.stride))
    else:
        found = _of_files(arguments)
    searching.show(found, arguments)
    new = [row for row in found.steps.to_dict("records") if row["new"]]
    if status := searching.gate(new, arguments.judging.fail_on):
        return status
    if arguments.judging.fail_on and not arguments.shard and notes.has(found.notes, "search_unfinished"):
        raise InputError("--fail-on cannot pass a history that is not finished")
    gaps = [note for note in found.notes if note["severity"] == Severity.NO_EVIDENCE]
    return give(of_gaps(gaps + gate.of_rows([*new]), arguments.judging.fail_on))


def _of_files(arguments: Namespace) -> History:
    is_json = arguments.output and not searching.page_of(arguments)
    output = Path(os.path.expanduser(arguments.output)) if is_json else None
    if output and output.exists():
        if any(output.samefile(path) for given in arguments.inputs for path, _ in paths(given)):
            raise InputError(f"{output} is one of the inputs; give another name")
        if not arguments.overwrite:
            raise InputError(f"{output} exists; give another name, or pass --overwrite")
    if journals := searches.journals_among(arguments.inputs, "history"):
        found = History(searches.history_again(journals, arguments.judging.metric, arguments.judging.margin))
        journals[0].path = output
        journals[0].save(found.to_dict())
        return found
    options = Options(dict(arguments.column), arguments.unit, better=arguments.better)
    judging = arguments.judging.baseline, arguments.judging.metric, arguments.judging.margin
    found = History(searches.of_nights(arguments.inputs, options, arguments.repo, *judging, arguments.retired))
    if output:
        write_whole({output: found.render("json")})
    return found
