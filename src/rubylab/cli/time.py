"""`rubylab time`. The gem does all of it, and starts a Python of its own beside its pilots, which saves a wait."""

from argparse import Namespace

from rubylab import harness
from rubylab.cli import flags


def main(arguments: Namespace) -> int:
    words = flags.given(arguments, "snippets", "measuring", "variants", "judging", "printing")
    harness.become("rubylab-time", [*words, "--", *arguments.codes])
