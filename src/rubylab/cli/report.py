"""`rubylab report`."""

import sys
from argparse import Namespace
from pathlib import Path

import matplotlib as mpl

from rubylab import readers
from rubylab.cli.compare import exit_status, reading_options
from rubylab.files import without_home
from rubylab.readers.inputs import join_input, split_input
from rubylab.report import sections
from rubylab.report.outline import Origin, Report
from rubylab.report.writers import writer_for
from rubylab.report.writing import save
from rubylab.thresholds import DEFAULT_MARGIN


def main(arguments: Namespace) -> int:
    mpl.use("agg")
    path = Path(arguments.output)
    # A wrong ending is refused before any work is done.
    writer_for(path)
    origin = Origin(list(map(_without_home, arguments.inputs)), reading_options(arguments), _command(arguments))
    judging = {name: getattr(arguments, name) for name in ("baseline", "metric", "margin", "method")}
    report = Report(readers.load(*origin.inputs, **origin.reading), judging, arguments.title, origin)
    save(report, path, overwrite=arguments.overwrite)
    print(sections.answer(report.comparisons, report.others))
    print(f"Wrote {path}", file=sys.stderr)
    return exit_status(report.frame, report.comparisons, arguments.fail_on)


def _without_home(given: str) -> str:
    name, pattern = split_input(given)
    return join_input(name, without_home(pattern))


def _command(arguments: Namespace) -> list[str]:
    given = vars(arguments)
    names = ("baseline", "unit", "title", "better", "variants_from")
    flags = [f"--{name.replace('_', '-')}={given[name]}" for name in names if given[name]]
    flags += [f"--column={name}={title}" for name, title in arguments.column]
    flags += [f"--{name}" for name in ("paired", "pool") if given[name]]
    if arguments.metric:
        metric = ",".join(arguments.metric) if isinstance(arguments.metric, list) else arguments.metric
        flags.append(f"--metric={metric}")
    if arguments.method != "t":
        flags.append(f"--method={arguments.method}")
    if arguments.margin != DEFAULT_MARGIN:
        flags.append(f"--margin={arguments.margin * 100:g}%")
    return ["rubylab", "report", *map(_without_home, arguments.inputs), *flags, "-o", Path(arguments.output).name]
