"""What `rubylab why` prints and writes, once there is evidence."""

import sys
from argparse import Namespace
from pathlib import Path

import matplotlib as mpl

from rubylab import readers
from rubylab.cli.compare import give
from rubylab.report import answer
from rubylab.report.outline import Report
from rubylab.report.why import Why
from rubylab.report.writing import save


def show(result: Path, page: Path | None, arguments: Namespace) -> int:
    mpl.use("agg")
    why = Why(readers.load(result), arguments.judging.of_compare)
    sys.stdout.write(why.render(arguments.format))
    if page:
        save(Report(why.frame, arguments.judging.of_compare, None), page, overwrite=arguments.overwrite)
        print(f"Wrote {page}", file=sys.stderr)
    return give(answer.of_gate(why.frame, why.comparisons, arguments.judging.fail_on))
