"""`rubylab why`: a short run with its evidence, or a result that holds some already, and what stands out in it."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from rubylab import measuring
from rubylab.cli import flags
from rubylab.files import PAGES


def main(arguments: Namespace) -> int:
    output = Path(arguments.output) if arguments.output else None
    page = output if output and output.suffix.lower() in PAGES else None
    path = Path(os.path.expanduser(arguments.study))
    if not _is_explained(path):
        options = flags.given(arguments, "measuring", "profiling", "variants", "judging") | {"explain": True}
        if page:
            options["output"] = page.with_suffix(".json")
        path = measuring.measure(path, options, arguments.script_arguments)
    elif output and not page:
        print(f"rubylab: {path} is explained already, so {output} is not written", file=sys.stderr)

    # Only now, so that pandas does not sit in memory beside the measurement.
    from rubylab.cli.why_output import show  # noqa: PLC0415

    return show(path, page, arguments)


def _is_explained(path: Path) -> bool:
    if not path.is_file() or path.suffix.lower() not in (".json", ".gz"):
        return False
    from rubylab import readers  # noqa: PLC0415
    from rubylab.explaining.explanation import has_evidence  # noqa: PLC0415

    return has_evidence(readers.load(path))
