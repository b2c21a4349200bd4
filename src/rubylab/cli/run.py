"""`rubylab run`: the gem measures, and then the result is judged as by `rubylab compare`."""

import os
from argparse import Namespace
from pathlib import Path

from rubylab import harness
from rubylab.cli import flags


def main(arguments: Namespace) -> int:
    words = flags.given(arguments, "measuring", "variants")
    # The gem checks the baseline's name before it measures, and hands all of these back when it asks for advice.
    words += flags.given(arguments, "judging")
    words += ["--print-path", "--", os.path.expanduser(arguments.study), *arguments.script_arguments]
    status, path = harness.call("rubylab-measure", words)
    if status:
        return status

    # Only now, so that pandas does not sit in memory beside the measurement.
    from rubylab import readers  # noqa: PLC0415
    from rubylab.cli.compare import print_verdicts  # noqa: PLC0415

    return print_verdicts(readers.load(Path(os.path.relpath(path))), arguments)
