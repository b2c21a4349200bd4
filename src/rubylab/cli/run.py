"""`rubylab run`: the gem measures, and then the result is judged as by `rubylab compare`."""

import os
from argparse import Namespace
from pathlib import Path

from rubylab import harness
from rubylab.cli.arguments import MEASURE_OPTIONS


def main(arguments: Namespace) -> int:
    given = vars(arguments)
    flags = [f"{flag}={given[flag[2:]]}" for flag in ("--output", *MEASURE_OPTIONS) if given[flag[2:]] is not None]
    flags += [f"--variant={variant}" for variant in arguments.variant]
    flags += [f"--{switch}" for switch in ("resume", "overwrite", "yes") if given[switch]]
    flags += [f"--baseline={arguments.baseline}"] if arguments.baseline else []
    status, path = harness.call("rubylab-measure", [*flags, "--print-path", "--", os.path.expanduser(arguments.study)])
    if status:
        return status

    # Only now, so that pandas does not sit in memory beside the measurement.
    from rubylab import readers  # noqa: PLC0415
    from rubylab.cli.compare import print_verdicts  # noqa: PLC0415

    return print_verdicts(readers.load(Path(os.path.relpath(path))), arguments)
