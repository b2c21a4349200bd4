"""`rubylab why`: a short run with its evidence, or a result that holds some already, and what stands out in it."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from rubylab import harness
from rubylab.cli import flags
from rubylab.files import PAGES


def main(arguments: Namespace) -> int:
    output = Path(arguments.output) if arguments.output else None
    page = output if output and output.suffix.lower() in PAGES else None
    path = os.path.expanduser(arguments.study)
    if not _is_explained(path):
        result = page.with_suffix(".json") if page else output
        words = flags.given(Namespace(**vars(arguments) | {"output": result and str(result)}), *flags.OF_A_RUN)
        status, path = harness.call(
            "rubylab-measure", [*words, "--explain", "--print-path", "--", path, *arguments.script_arguments]
        )
        if status:
            return status
    elif output and not page:
        print(f"rubylab: {path} is explained already, so {output} is not written", file=sys.stderr)

    # Only now, so that pandas does not sit in memory beside the measurement.
    from rubylab.cli.why_output import show  # noqa: PLC0415

    return show(Path(path) if path == arguments.study else Path(os.path.relpath(path)), page, arguments)


def _is_explained(path: str) -> bool:
    if not os.path.isfile(path) or not path.lower().endswith((".json", ".gz")):
        return False
    from rubylab import readers  # noqa: PLC0415
    from rubylab.explaining.explanation import has_evidence  # noqa: PLC0415

    return has_evidence(readers.load(Path(path)))
