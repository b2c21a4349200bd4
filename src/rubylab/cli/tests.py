"""`rubylab tests`."""

import sys
from argparse import Namespace

import matplotlib as mpl

from rubylab import flags, readers, suite_runs
from rubylab.cli.compare import give
from rubylab.cli.searching import page_of
from rubylab.report import answer
from rubylab.report.suite import Suite


def main(arguments: Namespace) -> int:
    known = flags.of_a_suite()
    options = flags.options({name: getattr(arguments, name) for name in known}, known, "`tests`")
    if page := page_of(arguments):
        options["output"] = str(page.with_suffix(".json"))
    path = suite_runs.measure(options, arguments.script_arguments, arguments.judging)
    print(f"Saved {path}", file=sys.stderr)
    suite = Suite(readers.load(path), arguments.judging)
    status = give(answer.of_suite(suite, arguments.judging.fail_on, arguments.format))
    if page:
        mpl.use("agg")
        print(f"Wrote {suite.report(page, overwrite=arguments.overwrite)}", file=sys.stderr)
    return status
