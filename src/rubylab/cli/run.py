"""`rubylab run`: the gem measures, and then the result is judged as by `rubylab compare`."""

import os
from argparse import Namespace
from pathlib import Path

from rubylab import harness
from rubylab.cli import flags


def main(arguments: Namespace) -> int:
    words = flags.given(arguments, "measuring", "variants")
    if arguments.baseline:
        # The gem checks the name before it measures, so that a typo does not cost a whole run.
        words.append(f"--baseline={arguments.baseline}")
    status, path = harness.call("rubylab-measure", [*words, "--print-path", "--", os.path.expanduser(arguments.study)])
    if status:
        return status

    # Only now, so that pandas does not sit in memory beside the measurement.
    from rubylab import readers  # noqa: PLC0415
    from rubylab.cli.compare import print_verdicts  # noqa: PLC0415

    return print_verdicts(readers.load(Path(os.path.relpath(path))), arguments)
