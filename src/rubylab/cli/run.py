"""`rubylab run`: the gem measures, and then the result is judged as by `rubylab compare`."""

import os
from argparse import Namespace
from pathlib import Path

from rubylab import harness
from rubylab.cli import flags


def main(arguments: Namespace) -> int:
    words = flags.given(arguments, "running", *flags.OF_A_RUN)
    words += ["--print-path", "--", os.path.expanduser(arguments.study), *arguments.script_arguments]
    status, path = harness.call("rubylab-measure", words)
    if status:
        return status

    # Only now, so that pandas does not sit in memory beside the measurement.
    from rubylab import readers  # noqa: PLC0415
    from rubylab.cli.compare import print_verdicts  # noqa: PLC0415

    result = Path(os.path.relpath(path))
    frame = readers.load(result)
    if arguments.profile and any(metadata["profiles"] for metadata in frame.attrs["metadata"].values()):
        from rubylab.cli.profile import draw_result  # noqa: PLC0415

        draw_result(result, result.with_name(f"{result.stem}-profile"))
    return print_verdicts(frame, arguments)
