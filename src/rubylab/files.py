"""Output files: how they name others, and writing them so that a failure leaves whatever was there before."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from rubylab.errors import InputError

# An output with one of these endings is a report, and what was measured goes into a file beside it.
PAGES = (".html", ".htm", ".md")
# How the name of a study or a script ends.
BENCHMARKS = (".rb", ".yml", ".yaml")


def without_home(path: str) -> str:
    """Reports get published, so a path is named from the working folder or from ~."""
    for folder, start in [(Path.cwd(), ""), (Path.home(), "~/")]:
        if path.startswith(f"{folder}/"):
            return start + path.removeprefix(f"{folder}/")
    return path


def write_whole(contents: Mapping[Path, str | bytes]) -> None:
    """No file gets its name until all of them are written. A link is written through, and a file keeps its mode."""
    partials: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            target = Path(os.path.realpath(path))
            target.parent.mkdir(parents=True, exist_ok=True)
            partial = partials[target] = target.with_name(f".{os.getpid()}-{len(partials)}.partial")
            partial.write_bytes(content if isinstance(content, bytes) else content.encode(errors="backslashreplace"))
            if target.is_file():
                shutil.copymode(target, partial)
        for path, partial in partials.items():
            partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)
