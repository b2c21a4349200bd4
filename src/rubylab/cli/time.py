"""`rubylab time`."""

import tempfile
from argparse import Namespace
from pathlib import Path

from rubylab import measuring, terms
from rubylab.cli import flags


@terms.of(terms.Caller.SNIPPETS)
def main(arguments: Namespace) -> int:
    options = flags.given(arguments, "snippets", "measuring", "variants", "judging")
    with tempfile.TemporaryDirectory(prefix="rubylab") as folder:
        result = Path(arguments.output or Path(folder, "snippets.json"))
        measuring.time(arguments.codes, options, result)

        # The gem has had these imported beside its pilots, which saves a wait.
        from rubylab import readers  # noqa: PLC0415
        from rubylab.cli.compare import print_verdicts  # noqa: PLC0415

        return print_verdicts(readers.load(result), arguments)
