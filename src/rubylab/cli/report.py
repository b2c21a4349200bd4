"""`rubylab report`."""

import sys
from argparse import Namespace
from pathlib import Path

import matplotlib as mpl

from rubylab.cli.compare import give, reading_options
from rubylab.report import answer, from_files, sections
from rubylab.report.article import Article
from rubylab.report.suite import Suite
from rubylab.report.writing import save
from rubylab.suites.answer import record_of


def main(arguments: Namespace) -> int:
    mpl.use("agg")
    path = Path(arguments.output)
    options = reading_options(arguments), arguments.judging, arguments.title
    report = from_files.compose(arguments.inputs, path, *options, steps=arguments.steps)
    save(report, path, overwrite=arguments.overwrite)
    if isinstance(report, Article) or record_of(report.frame):
        print(report.attached[0])
    else:
        print(sections.answer(report.comparisons, report.others))
    print(f"Wrote {path}", file=sys.stderr)
    if isinstance(report, Article):
        return answer.INVALID if any(step.frame["invalid"].notna().any() for step in report.steps) else 0
    if record_of(report.frame):
        return give(answer.of_suite(Suite(report.frame, arguments.judging), arguments.judging.fail_on, None))
    return give(answer.of_gate(report.frame, report.comparisons, arguments.judging.fail_on))
