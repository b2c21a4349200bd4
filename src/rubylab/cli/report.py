"""`rubylab report`."""

import sys
from argparse import Namespace
from pathlib import Path

import matplotlib as mpl

from rubylab.cli.compare import INVALID, exit_status, judging_options, reading_options
from rubylab.errors import InputError
from rubylab.files import without_home
from rubylab.readers.inputs import join_input, split_input
from rubylab.report import ownership, sections
from rubylab.report.article import Article, compose
from rubylab.report.writers import writer_for
from rubylab.report.writing import save, subject_of
from rubylab.thresholds import is_default_margin


def main(arguments: Namespace) -> int:
    mpl.use("agg")
    path = Path(arguments.output)
    # A wrong ending is refused before any work is done.
    writer_for(path)
    inputs = list(map(_without_home, arguments.inputs))
    options = reading_options(arguments), judging_options(arguments)
    report = compose(inputs, *options, arguments.title, _command(arguments), steps=arguments.steps)
    if isinstance(report, Article) and arguments.fail_on:
        raise InputError("--fail-on judges one comparison of results, not steps or profiles; use `rubylab compare`")
    if arguments.free_name and not arguments.overwrite:
        path = ownership.free_name(path, subject_of(report))
    save(report, path, overwrite=arguments.overwrite)
    print(report.attached[0] if isinstance(report, Article) else sections.answer(report.comparisons, report.others))
    print(f"Wrote {path}", file=sys.stderr)
    if arguments.free_name:
        print(path)
    if isinstance(report, Article):
        return INVALID if any(step.frame["invalid"].notna().any() for step in report.steps) else 0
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
    if not is_default_margin(arguments.margin):
        flags.append(f"--margin={arguments.margin * 100:g}%")
    return ["rubylab", "report", *map(_without_home, arguments.inputs), *flags, "-o", Path(arguments.output).name]
