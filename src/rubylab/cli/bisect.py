"""`rubylab bisect`."""

from argparse import Namespace

from rubylab.cli import searching
from rubylab.cli.compare import give
from rubylab.errors import InputError
from rubylab.notes import Severity
from rubylab.report.answer import INVALID, of_gaps
from rubylab.report.bisect import Bisect
from rubylab.searching import searches


def main(arguments: Namespace) -> int:
    if len(arguments.inputs) == 2:
        with searching.resumable():
            answer, points = searches.bisect(searching.request(arguments))
    elif len(arguments.inputs) == 1 and (journals := searches.journals_among(arguments.inputs, "bisect")):
        answer, points = searches.bisect_again(journals[0])
    else:
        raise InputError("bisect takes a study and a RANGE, such as v1.0..main or json@2.7.2..2.9.0")
    searching.show(Bisect(answer, points), arguments)
    if answer["outcome"] == "unusable_end":
        return INVALID
    if status := searching.gate(
        (row | {"revision": row["candidate"]} for row in answer["ends"]), arguments.judging.fail_on
    ):
        return status
    if arguments.judging.fail_on and not answer["ends"] and answer["outcome"] == "open":
        raise InputError("--fail-on cannot pass a bisection whose ends have not been compared")
    return give(
        of_gaps(
            [note for note in answer["notes"] if note["severity"] == Severity.NO_EVIDENCE], arguments.judging.fail_on
        )
    )
