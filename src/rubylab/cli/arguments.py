"""The command's grammar. Everything that can be checked is checked here, before a long run starts."""

import argparse
from collections.abc import Sequence

from rubylab import __version__
from rubylab.errors import InputError
from rubylab.thresholds import DEFAULT_MARGIN, VERDICTS, parse_margin

# Handed to the gem as they are; it checks their values.
MEASURE_OPTIONS = {
    "--budget": ("SECONDS", "wall time for each benchmark, all variants and process starts together (default 10)"),
    "--rounds": ("N", "rounds for each benchmark (default: as many as fit the budget)"),
    "--seeds": ("1,2,3", "seeds to cross with the variants"),
    "--warmup": ("SECONDS", "warm-up of each process"),
    "--timeout": ("SECONDS", "the longest that one step may take before it counts as a hang"),
    "--schedule": ("NAME", "interleaved (default), or whole for code with threads or children"),
    "--shard": ("I/N", "run only this share of the rounds"),
    "--bundle": ("GEMFILE", "run a benchmark-ips script in this bundle"),
}


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    top = argparse.ArgumentParser(prog="rubylab", description="Is it really faster, by how much, and why?")
    top.add_argument("--version", action="version", version=f"rubylab {__version__}")
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    run = command("run", "measure a study or a benchmark-ips script, or repeat the study in a result")
    _add_measuring(run)
    _add_judging(run)
    compare = command("compare", "give the verdicts for results, ours or another tool's")
    report = command("report", "write a report as .html, .md or .ipynb")
    report.add_argument("-o", "--output", required=True, metavar="FILE")
    report.add_argument("--title")
    report.add_argument("--overwrite", action="store_true", help="replace an existing notebook")
    for reading in (compare, report):
        _add_inputs(reading)
        _add_judging(reading)
    for printing in (run, compare):
        printing.add_argument("--format", choices=["table", "markdown", "csv", "html", "json"], default="table")
    _add_profiling(command("profile", "draw where a benchmark's time goes"))
    command("doctor", "check the set-up and measure this machine's noise")
    arguments, unknown = top.parse_known_args(argv)
    if unknown:
        # The command's own parser, so that its flags are the ones listed.
        commands.choices[arguments.command].error(f"unrecognized arguments: {' '.join(unknown)}")
    return arguments


def _add_measuring(run: argparse.ArgumentParser) -> None:
    run.add_argument("study", metavar="FILE")
    run.add_argument("-o", "--output", metavar="RESULT", help="default: the study's file name and the time")
    for flag, (metavar, text) in MEASURE_OPTIONS.items():
        run.add_argument(flag, metavar=metavar, help=text)
    _add_variants(run)
    run.add_argument("--resume", action="store_true", help="go on with an interrupted result")
    run.add_argument("--overwrite", action="store_true", help="replace an existing result")
    run.add_argument("--yes", action="store_true", help="run the code in a result without asking")


def _add_variants(command: argparse.ArgumentParser) -> None:
    text = "for a benchmark-ips script, such as old:gem=json@2.7.2 or new:path=../json"
    command.add_argument("--variant", action="append", default=[], metavar="NAME:KEY=VALUE,...", help=text)


def _add_inputs(command: argparse.ArgumentParser) -> None:
    command.add_argument("inputs", nargs="+", metavar="INPUT", help="a file, a folder, or NAME=GLOB")
    text = "a CSV's own name for one of our columns"
    command.add_argument("--column", action="append", default=[], type=_column, metavar="OURS=THEIRS", help=text)
    command.add_argument("--unit", help="the unit of a CSV's values (default s)")
    command.add_argument("--paired", action="store_true", help="a CSV's rows with one round were measured together")


def _add_judging(command: argparse.ArgumentParser) -> None:
    command.add_argument("--baseline", metavar="NAME", help="default: the first variant")
    command.add_argument("--metric", type=_metrics, metavar="NAME", help="one, several with commas, or all")
    text = "the largest change that counts as equivalent (default 2%%)"
    command.add_argument("--margin", type=_margin, default=DEFAULT_MARGIN, help=text)
    command.add_argument("--method", choices=["t", "rank", "permutation", "trimmed"], default="t")
    text = "exit with 1 on these verdicts, such as regressed or regressed,inconclusive"
    command.add_argument("--fail-on", type=_verdicts, action="extend", default=[], metavar="VERDICTS", help=text)


def _add_profiling(profile: argparse.ArgumentParser) -> None:
    profile.add_argument(
        "study", metavar="FILE", help="a study, a benchmark-ips script, a saved profile, or a JSON payload"
    )
    text = "print one view as HTML, for notebooks"
    profile.add_argument(
        "--show",
        choices=["hottest", "ruby", "native", "ruby-lines", "native-lines", "difference", "payload"],
        help=text,
    )
    profile.add_argument("-o", "--output", metavar="FOLDER", help="default: the study's file name and -profile")
    profile.add_argument("--benchmark", metavar="NAME", help="default: the first")
    profile.add_argument("--seconds", type=float, default=2.0, help="how long to sample each variant (default 2)")
    _add_variants(profile)


def _column(text: str) -> tuple[str, str]:
    ours, _, theirs = text.partition("=")
    if not theirs:
        raise argparse.ArgumentTypeError(f"expected OURS=THEIRS, such as value=seconds, not {text!r}")
    return ours.strip().lower(), theirs


def _metrics(text: str) -> str | list[str]:
    return text.split(",") if "," in text else text


def _margin(text: str) -> float:
    try:
        return parse_margin(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _verdicts(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    if not set(names) <= set(VERDICTS):
        raise argparse.ArgumentTypeError(f"the verdicts are {', '.join(VERDICTS)}, not {text!r}")
    return names
