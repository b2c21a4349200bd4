"""From what the user typed (a file, a folder, a glob, NAME=GLOB) to readings, choosing each reader by content."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from rubylab.errors import InputError, UnknownFormatError
from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import (
    csv_table,
    driver_record,
    hyperfine,
    ips_json,
    ips_text,
    native,
    own_table,
    pasted,
    rails_ruby_bench,
    ruby_bench,
    tables,
)
from rubylab.readers.document import Document
from rubylab.readers.options import Options
from rubylab.readers.reading import Reading, with_plain_spaces

Input = str | os.PathLike[str]

_EXAMPLES = f"{says.readable(ips_text.EXAMPLE)}, or like `before,0.125` under the header `variant,value`"
_JSON_READERS = (native.read, rails_ruby_bench.read, hyperfine.read, ruby_bench.read, ips_json.read)
_TEXT_READERS = (own_table.read, tables.read_tidy_csv, pasted.read, tables.read_wide_csv)


def flatten(given: object) -> list[Input]:
    """The inputs in a list, or in lists within it."""
    if isinstance(given, str | os.PathLike):
        return [given]
    # A dict or a DataFrame would give its keys, and those might happen to name files.
    if isinstance(given, Mapping | bytes) or hasattr(given, "columns") or not isinstance(given, Iterable):
        raise InputError(f"an input is a path, a glob, NAME=GLOB or a list of those, not a {type(given).__name__}")
    return [each for part in given for each in flatten(part)]


def read_all(inputs: list[Input], options: Options, warnings: list[Note]) -> list[Reading]:
    readings: list[Reading] = []
    seen: dict[tuple[str | None, int, int], str] = {}
    damaged: list[str] = []
    for typed_as, given in enumerate(inputs):
        name, pattern = split_input(given)
        before = len(readings) + len(warnings)
        for path, was_named in paths(pattern):
            document = Document(path, str(path).replace(str(Path.home()), "~", pattern.startswith("~")))
            key = name, len(document.text), hash(document.text)
            if key in seen:
                warnings.append(says.copy_of_file(file=document.name, original=seen[key]))
                continue
            try:
                # A table needs no column of variants where it is one variant itself.
                is_variant = name is not None or ("value" in options.columns and len(inputs) > 1)
                variant = (name or "all") if is_variant else None
                reading = read_one(document, replace(options, variant=variant, is_named=was_named))
                readings.append(replace(reading, given_name=name, typed_as=typed_as if options.are_ordered else 0))
                seen[key] = document.name
            except UnknownFormatError:
                if was_named:
                    raise
                warnings.append(says.file_passed_over(file=document.name, empty=document.is_empty))
            except InputError as error:
                if was_named and not glob.has_magic(pattern):
                    raise
                damaged.append(str(error))
        if not damaged and (len(readings) + len(warnings) == before or not readings):
            raise InputError(f"{pattern} holds no result in a known format")
    if damaged:
        # Runs that broke off may be the slow ones, so leaving them out is the user's decision.
        raise InputError("\n  ".join([*damaged, "Mend what is named here, or move it away to go on without it."]))
    if not readings:
        raise InputError("name at least one file or folder of results")
    if len(readings) > 1 and (printed := [each.source for each in readings if each.format == own_table.FORMAT]):
        raise InputError(f"{printed[0]} is a table of verdicts, which has no runs to add to others; give it alone")
    return readings


def read_one(document: Document, options: Options) -> Reading:
    try:
        reading = _first_match(document, options)
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        # A reader knew the file by its outline, and then met something that its writer never writes.
        cause = (
            f"the field {error} is missing" if isinstance(error, KeyError) else f"a field has the wrong form ({error})"
        )
        raise document.error(None, f"is damaged or was edited: {cause}") from error
    if reading and reading.runs:
        reading.source = document.name
        reading.warnings += document.warnings
        _unify_spaces(reading)
        return reading
    if document.json_error:
        raise document.json_error
    if document.is_empty:
        raise UnknownFormatError(f"{document.name} is empty")
    if document.is_workbook:
        raise UnknownFormatError(f"{document.name} is a spreadsheet or a zip archive; save it as CSV, or unpack it")
    if not document.text:
        raise UnknownFormatError(f"{document.name} is not text; give the tool's own output, or its JSON or CSV")
    hint = csv_table.header_hint(document) or f". {_EXAMPLES}"
    raise UnknownFormatError(f"{document.name} holds no result in a known format{hint}")


def _unify_spaces(reading: Reading) -> None:
    """Editors and spreadsheets put in other kinds of space, which nobody can see. Our own labels are as meant."""
    if reading.format == native.FORMAT:
        return
    for run in reading.runs:
        run.variant = with_plain_spaces(run.variant)
        run.benchmark = run.benchmark and with_plain_spaces(run.benchmark)
    reading.environments = {with_plain_spaces(name): facts for name, facts in reading.environments.items()}


def _first_match(document: Document, options: Options) -> Reading | None:
    reading = next(filter(None, (read(document) for read in _JSON_READERS)), None)
    reading = reading or tables.read_records(document, options)
    if reading or document.json is not None:
        return reading
    return driver_record.read(document) or next(filter(None, (read(document, options) for read in _TEXT_READERS)), None)


def split_input(given: Input) -> tuple[str | None, str]:
    text = os.fspath(given)
    if isinstance(given, str) and not os.path.exists(text):
        # A name may hold "=" too, as in ARENA_MAX=2=runs/*.json: take the first cut that finds files.
        cuts = [(text[:at], text[at + 1 :]) for at in range(1, len(text)) if text[at] == "="]
        for name, pattern in cuts:
            if _matches(pattern):
                return name, pattern
        if cuts and not _matches(text):
            return cuts[0]
    return None, text


def join_input(name: str | None, pattern: str) -> str:
    return pattern if name is None else f"{name}={pattern}"


def anchored(given: Input) -> str:
    """The input as it can be read again from any working folder."""
    name, pattern = split_input(given)
    folder = os.getcwd() if os.path.exists(pattern) else glob.escape(os.getcwd())
    return join_input(name, os.path.join(folder, os.path.expanduser(pattern)))


def column_titles(inputs: list[Input]) -> list[str]:
    """For a user to choose from, if the first file is a table."""
    files = (path for given in inputs for path, _ in paths(split_input(given)[1]))
    first = next(files, None)
    return tables.titles(Document(first)) if first else []


def _matches(pattern: str) -> list[str]:
    pattern = os.path.expanduser(pattern)
    return [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))


def paths(pattern: str) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether the user named it and not only its folder."""
    matches = _matches(pattern)
    if not matches:
        raise InputError(f"there is no file {'that matches' if glob.has_magic(pattern) else 'called'} {pattern}")
    for match in map(Path, matches):
        if not match.is_dir():
            yield match, True
            continue
        for path in sorted(match.rglob("*")):
            if path.is_file() and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(match).parts):
                yield path, False
