"""`rubylab bisect`."""

from argparse import Namespace

from rubylab.cli import searching
from rubylab.cli.compare import INVALID
from rubylab.errors import InputError
from rubylab.report.bisect import Bisect
from rubylab.searching import searches


def main(arguments: Namespace) -> int:
    if len(arguments.inputs) == 2:
        with searching.resumable():
            answer = searches.bisect(searching.request(arguments))
    elif len(arguments.inputs) == 1 and (journals := searches.journals_among(arguments.inputs, "bisect")):
        answer = searches.bisect_again(journals[0])
    else:
        raise InputError("bisect takes a study and a RANGE, such as v1.0..main or json@2.7.2..2.9.0")
    searching.show(Bisect(answer), arguments)
    if answer["outcome"] == "unusable_end":
        return INVALID
    return searching.gate((row | {"revision": row["candidate"]} for row in answer["ends"]), arguments.fail_on)
