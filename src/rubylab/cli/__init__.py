"""The `rubylab` command. Results go to standard output; progress and errors go to standard error."""

import gc
import importlib
import io
import sys
from collections.abc import Sequence
from types import ModuleType

from rubylab.cli.arguments import parse
from rubylab.errors import InputError
from rubylab.wording import printable

BAD_INPUT = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = parse(argv)
    try:
        status: int = _import_command(arguments.command).main(arguments)
    except InputError as error:
        print(f"rubylab: {printable(str(error))}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return status


def _import_command(name: str) -> ModuleType:
    """Each command imports only what it needs."""
    # Importing pandas makes many objects and no garbage, so collecting during it, or over it later, is lost time.
    gc.disable()
    try:
        return importlib.import_module(f"rubylab.cli.{name}")
    finally:
        gc.freeze()
        gc.enable()
