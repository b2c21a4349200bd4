"""The grammar of `history`, `bisect` and `hunt`."""

from argparse import ArgumentParser

from rubylab.cli import flags
from rubylab.cli.shared_arguments import add_judging, add_table_options
from rubylab.flags import OF_A_SEARCH, OF_EVERY_VARIANT, of_a_hunt

_RANGE = "RANGE is A..B in git, or NAME@A..B for the releases of a gem"
_OUTPUT = "keep the runs and the answer in this .json file; a .html or .md name also gets a report"
_FORMAT = {"default": "table", "choices": ["table", "markdown", "comment", "html", "json"]}
_METRIC = "the one to follow, such as allocations, instructions or retained_bytes (default: each benchmark's main one)"


def add_bisect(bisect: ArgumentParser) -> None:
    bisect.usage = "rubylab bisect FILE RANGE [options] [-- ARGS]"
    bisect.add_argument("inputs", nargs="+", metavar="FILE RANGE", help=_RANGE)
    _add_measuring(bisect, benchmark="search this one (default: the one whose ends differ most)")
    add_judging(
        bisect, ("metric", "margin", "fail_on"), metric=_METRIC, fail_on="exit with 1 on this verdict of the ends"
    )


def add_history(history: ArgumentParser) -> None:
    history.usage = "rubylab history FILE RANGE [options] [-- ARGS]\n       rubylab history FOLDER... [options]"
    history.add_argument("inputs", nargs="+", metavar="INPUT", help=f"{_RANGE}; a FOLDER holds nights or shards")
    _add_measuring(history, benchmark="only this one")
    flags.declare(history, "measuring", ("shard",), shard={"help": "search only this share of the range"})
    history.add_argument(
        "--stride", type=int, metavar="N", help="measure every Nth revision at first (default: 48 in all)"
    )
    text = "a benchmark that the nights no longer measure, on purpose"
    history.add_argument("--retired", action="append", default=[], metavar="NAME", help=text)
    helps = {
        "baseline": "the anchor: a variant that every night measured unchanged",
        "fail_on": "exit with 1 if a new step has one of these verdicts, such as regressed",
    }
    add_judging(history, ("baseline", "metric", "margin", "fail_on"), metric=_METRIC, **helps)
    add_table_options(history)


def add_hunt(hunt: ArgumentParser) -> None:
    text = "Ruby that takes a document as `text`, or parsed as `data`: two snippets, or one for two variants. "
    hunt.add_argument("codes", nargs="+", metavar="CODE", help=text + "Or the files of earlier hunts, to read them")
    flags.declare(hunt, "snippets")
    flags.declare(hunt, "hunting")
    flags.declare(
        hunt,
        "measuring",
        {*of_a_hunt(), "resume"},
        output={"help": _OUTPUT},
        budget={"help": "wall time for the fresh rounds of each finding (default 1.5)"},
        rounds={"help": "fresh rounds for each finding (default 6)"},
        max_time={"help": "how long to hunt in all, with what the same command has done before (default 40)"},
        timeout={"help": "the longest that one call may take before it counts as a hang (default 3)"},
        shard={"help": "draw other documents than the other shards do"},
        resume={"help": "go on with what was kept, as happens anyway"},
        overwrite={"help": "forget what was kept, and start afresh"},
    )
    flags.declare(hunt, "variants")
    add_judging(hunt, ("margin", "fail_on"), fail_on="with regressed, exit with 1 if there is a finding")
    flags.declare(hunt, "printing", format=_FORMAT)


def _add_measuring(command: ArgumentParser, benchmark: str) -> None:
    flags.declare(
        command,
        "measuring",
        (*OF_A_SEARCH, "output", "max_time", "resume", "overwrite"),
        output={"help": _OUTPUT},
        budget={
            "help": "wall time for each benchmark in the shortest run (default for Ruby code: 1.2 for each revision)"
        },
        max_time={"type": float, "help": "begin no run after this long; the same command goes on later"},
        resume={"help": "go on with the runs that were kept, as happens anyway"},
        overwrite={"help": "forget the runs that were kept, and start afresh"},
    )
    flags.declare(
        command,
        "variants",
        ("variant", "repo", *OF_EVERY_VARIANT),
        variant={"help": "options for every revision, such as mine:ruby=3.3"},
    )
    flags.declare(command, "profiling", ("benchmark",), benchmark={"help": benchmark})
    flags.declare(command, "printing", format=_FORMAT)
