"""The command's grammar. Everything that can be checked is checked here, before a long run starts."""

import argparse
import sys
from collections.abc import Sequence

from rubylab import __version__
from rubylab.cli import flags, search_arguments
from rubylab.cli.shared_arguments import add_judging, add_table_options
from rubylab.flags import in_groups, of_a_suite

_TAKE_SCRIPTS = ("run", "why", "profile")
_TAKE_CODE = ("time", "hunt")
_SEARCHES = ("history", "bisect")


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    top = argparse.ArgumentParser(prog="rubylab", description="Is it really faster, by how much, and why?")
    top.add_argument("--version", action="version", version=f"rubylab {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    run = command("run", "measure a study or another tool's script, or repeat the study in a result")
    _add_measuring(run)
    flags.declare(run, "running")
    why = command("why", "measure briefly, look into each variant, and say what makes the difference")
    _add_measuring(
        why,
        output={"help": "the result to write; a name that ends in .html or .md also gets a report"},
        budget={"help": "wall time for timing each benchmark (default: 8 shared among them, and at least 3)"},
    )
    flags.declare(
        why, "printing", format={"default": "table", "choices": ["table", "markdown", "comment", "html", "json"]}
    )
    for measuring in (run, why):
        flags.declare(measuring, "profiling")
        add_judging(measuring)
    time = command("time", "compare snippets of Ruby, and stop as soon as the answer is settled")
    _add_timing(time)
    compare = command("compare", "give the verdicts for results, ours or another tool's")
    report = command("report", "write a report as .html, .md or .ipynb")
    report.add_argument("-o", "--output", required=True, metavar="FILE")
    report.add_argument("--title")
    report.add_argument("--overwrite", action="store_true", help="replace whatever file has that name")
    text = "tell the results as steps, although they do not show that their code differs"
    report.add_argument("--steps", action="store_true", help=text)
    for reading in (compare, report):
        _add_inputs(reading)
        add_judging(reading)
    for printing in (run, time, compare):
        flags.declare(printing, "printing", format={"default": "table"})
    search_arguments.add_history(command("history", "find the steps over a range, or in a folder of nightly results"))
    search_arguments.add_bisect(command("bisect", "find the commit or release that made a benchmark change"))
    search_arguments.add_hunt(command("hunt", "find the kinds of JSON document on which a candidate is slower"))
    _add_tests(command("tests", "find the tests of a project that a change has made slower"))
    _add_profiling(command("profile", "draw where a benchmark's time goes"))
    commands.add_parser("serve", description="used by the gem: answers its calls")
    command("doctor", "check the set-up and measure this machine's noise")
    words, script_arguments = _split(list(sys.argv[1:] if argv is None else argv))
    arguments, unknown = top.parse_known_args(words)
    if arguments.command in _TAKE_SCRIPTS:
        _take_study(arguments, script_arguments, commands.choices[arguments.command])
    if arguments.command in (*_SEARCHES, "tests"):
        arguments.script_arguments = script_arguments
    # argparse takes only the words that stand together, before the next flag.
    while arguments.command in (*_TAKE_CODE, *_SEARCHES) and unknown and not unknown[0].startswith("-"):
        (arguments.codes if arguments.command in _TAKE_CODE else arguments.inputs).append(unknown.pop(0))
    if unknown:
        # The command's own parser, so that its flags are the ones listed.
        commands.choices[arguments.command].error(f"unrecognized arguments: {' '.join(unknown)}")
    arguments.judging = flags.judging(arguments)
    return arguments


def _split(words: list[str]) -> tuple[list[str], list[str]]:
    """Our own words, and those after `--`, which are a script's or the command for a suite."""
    if "--" not in words or words[0] not in (*_TAKE_SCRIPTS, *_SEARCHES, "tests"):
        return words, []
    at = words.index("--")
    return words[:at], words[at + 1 :]


def _take_study(arguments: argparse.Namespace, after_dashes: list[str], command: argparse.ArgumentParser) -> None:
    """A file whose name begins with a dash stands after `--` itself."""
    named = [] if arguments.study is None else [arguments.study]
    if not named and not after_dashes:
        command.error("the following arguments are required: FILE")
    arguments.study, *arguments.script_arguments = named + after_dashes


def _add_measuring(run: argparse.ArgumentParser, **options_by_name: dict[str, str]) -> None:
    run.add_argument("study", nargs="?", metavar="FILE", help="words after -- go to a script")
    flags.declare(run, "measuring", **options_by_name)
    flags.declare(run, "variants")


def _add_timing(time: argparse.ArgumentParser) -> None:
    text = "the first is the baseline; snippets that begin with a dash go after --"
    time.add_argument("codes", nargs="+", metavar="CODE", help=text)
    flags.declare(time, "snippets")
    flags.declare(
        time,
        "measuring",
        # The others are about a result file that is kept.
        in_groups("measuring").keys() - {"resume", "shard", "yes"},
        output={"help": "keep the result in this file"},
        budget={"help": "wall time before the first look at the verdict (default: 0.5 for each snippet)"},
        max_time={"help": "the limit for the whole run (default: 5 for each snippet)"},
    )
    flags.declare(time, "variants")
    add_judging(time)


def _add_tests(tests: argparse.ArgumentParser) -> None:
    tests.epilog = "The words after -- are the command that runs the tests. Without them, the project's own is found."
    flags.declare(tests, "variants", of_a_suite(), variant={"help": "options for both sides, such as mine:ruby=3.3"})
    flags.declare(
        tests,
        "measuring",
        of_a_suite(),
        output={"help": "the result to write; a name that ends in .html or .md also gets a report"},
        rounds={"help": "rounds for each suspect (default: 6, and more where that leaves it open)"},
        max_time={"help": "the time to plan for (default: three runs of the suite, and 20 s)"},
        timeout={"help": "the longest that one test, or the start of the suite, may take"},
        schedule={"help": "interleaved (default), or whole to have only one side running at a time"},
    )
    margin = "the change that a test's whole interval must exceed (default 5%%)"
    metric = "time, first_time, queries, allocations or all (default: time, and queries where their number changed)"
    add_judging(tests, ("metric", "margin", "method", "fail_on"), margin=margin, metric=metric)
    flags.declare(tests, "printing", format={"default": "table"})


def _add_inputs(command: argparse.ArgumentParser) -> None:
    command.add_argument("inputs", nargs="+", metavar="INPUT", help="a file, a folder, or NAME=GLOB")
    add_table_options(command)
    command.add_argument("--paired", action="store_true", help="a CSV's rows with one round were measured together")
    text = "what to compare: the labels or the sections of pasted text, or the columns of a table"
    command.add_argument("--variants-from", choices=["labels", "sections", "columns"], help=text)
    command.add_argument("--pool", action="store_true", help="runs with one label are repeats, whatever differs")


def _add_profiling(profile: argparse.ArgumentParser) -> None:
    profile.add_argument(
        "study",
        nargs="?",
        metavar="FILE",
        help="a study, a script, a saved profile or result, or a JSON payload",
    )
    profile.add_argument("-o", "--output", metavar="FOLDER", help="default: the study's file name and -profile")
    flags.declare(profile, "profiling")
    flags.declare(profile, "variants")
