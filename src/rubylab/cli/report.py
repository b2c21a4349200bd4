"""`rubylab report`."""

import sys
from argparse import Namespace
from pathlib import Path

import matplotlib as mpl

from rubylab.cli.compare import exit_status, reading_options
from rubylab.errors import InputError
from rubylab.files import write_whole
from rubylab.readers.inputs import join_input, split_input
from rubylab.report import sections
from rubylab.report.outline import Report
from rubylab.report.writers import writer_for
from rubylab.thresholds import DEFAULT_MARGIN


def main(arguments: Namespace) -> int:
    mpl.use("agg")
    path = Path(arguments.output)
    contents_of = writer_for(path)
    reading = reading_options(arguments)
    judging = {name: getattr(arguments, name) for name in ("baseline", "metric", "margin", "method")}
    report = Report(
        arguments.title, [_without_home(given) for given in arguments.inputs], reading, judging, _command(arguments)
    )
    if any(path.exists() and path.samefile(Path(source).expanduser()) for source in report.frame.attrs["metadata"]):
        raise InputError(f"{path} is one of the inputs; give the report another name")
    if path.suffix == ".ipynb" and path.exists() and not arguments.overwrite:
        raise InputError(f"{path} exists and may hold your edits; give another name, or pass --overwrite")
    write_whole(contents_of(report, path))
    print(sections.answer(report.comparisons))
    print(f"Wrote {path}", file=sys.stderr)
    return exit_status(report.frame, report.comparisons, arguments.fail_on)


def _without_home(given: str) -> str:
    """Reports get published, so a path is named from the working folder or from ~."""
    name, pattern = split_input(given)
    for folder, start in [(Path.cwd(), ""), (Path.home(), "~/")]:
        if pattern.startswith(f"{folder}/"):
            return join_input(name, start + pattern.removeprefix(f"{folder}/"))
    return given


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
