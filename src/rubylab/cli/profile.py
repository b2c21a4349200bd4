"""`rubylab profile`: draws a study's benchmark, a saved profile, a result's profiles or a JSON payload."""

import sys
from argparse import Namespace
from pathlib import Path

import matplotlib as mpl
import orjson

from rubylab import harness, profiles, readers
from rubylab.cli import flags
from rubylab.errors import InputError
from rubylab.explaining.explanation import profiles_in
from rubylab.readers.native import SIGNATURE
from rubylab.report import ownership, profile_views
from rubylab.report.attachments import PROFILE_IN_FOLDER
from rubylab.report.section import Section
from rubylab.report.writers import Files, page
from rubylab.wording import listed

MAX_NAMED = 3


def main(arguments: Namespace) -> int:
    mpl.use("agg")
    source = Path(arguments.study)
    folder = Path(arguments.output or f"{source.name.partition('.')[0]}-profile")
    if source.suffix.lower() not in (".json", ".gz"):
        saved = folder / PROFILE_IN_FOLDER
        options = flags.given(arguments, "profiling", "variants")
        harness.call("profile", file=source, options=options, arguments=arguments.script_arguments, output=saved)
        print(f"Wrote {saved}, which speedscope opens", file=sys.stderr)
        source = saved

    data = profiles.read_json(source)
    if isinstance(data, dict) and data.get("format") == SIGNATURE:
        draw_result(source, folder)
        return 0
    title, sections = f"Where the bytes of {source.name} go", []
    if not profiles.is_profile(data):
        sections = [Section("", profile_views.payload(data, source.name))]
    else:
        profile = profiles.load(source)
        title, sections = f"Profile of {profile.name}", profile_views.sections(profile)
    index = folder / "index.html"
    ownership.write({index: page(title, [(section.heading, section) for section in sections])}, index, title)
    print(sections[0], end="")
    print(f"Wrote {folder / 'index.html'}", file=sys.stderr)
    return 0


def draw_result(result: Path, folder: Path) -> None:
    """Writes one page of all the profiles in a result, and a file of each for speedscope."""
    mpl.use("agg")
    frame = readers.load(result)
    found = profiles_in(frame)
    if not found:
        raise InputError(f"{result} holds no profile; measure with `rubylab run --profile`")
    (metadata,) = frame.attrs["metadata"].values()
    files: Files = {}
    sections = []
    for number, (benchmark, profile) in enumerate(found.items(), 1):
        name = PROFILE_IN_FOLDER if number == 1 else f"profile-{number}.speedscope.json"
        files[folder / name] = orjson.dumps(metadata["profiles"][benchmark])
        own = profile_views.sections(profile)
        sections += [(f"{benchmark}: {each.heading}" if each.heading else benchmark, each) for each in own]
    index, title = folder / "index.html", f"Profile of {listed(list(found), MAX_NAMED)}"
    ownership.write(files | {index: page(title, sections)}, index, title)
    print(f"Wrote {folder / 'index.html'}", file=sys.stderr)
