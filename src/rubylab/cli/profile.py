"""`rubylab profile`: samples a study's benchmark, or takes a saved profile or a JSON payload, and draws it."""

import sys
from argparse import Namespace
from pathlib import Path

import matplotlib as mpl

from rubylab import harness, profiles
from rubylab.cli import flags
from rubylab.files import write_whole
from rubylab.report import profile_views
from rubylab.report.blocks import Block, Prose
from rubylab.report.writers import page


def main(arguments: Namespace) -> int:
    mpl.use("agg")
    source = Path(arguments.study)
    folder = Path(arguments.output or f"{source.name.partition('.')[0]}-profile")
    if source.suffix.lower() not in (".json", ".gz"):
        saved = folder / "profile.speedscope.json"
        words = [f"--output={saved}", *flags.given(arguments, "profiling", "variants"), "--", str(source)]
        status, _ = harness.call("rubylab-profile", words + arguments.script_arguments)
        if status:
            return status
        print(f"Wrote {saved}, which speedscope opens", file=sys.stderr)
        source = saved

    title, blocks = _blocks(source, arguments.show)
    if arguments.show:
        print("\n".join(block._repr_html_() for _, block in blocks))
        return 0
    write_whole({folder / "index.html": page(title, blocks)})
    print(blocks[0][1], end="")
    print(f"Wrote {folder / 'index.html'}", file=sys.stderr)
    return 0


def _blocks(source: Path, only: str | None) -> tuple[str, list[tuple[str, Block]]]:
    data = profiles.read_json(source)
    if not profiles.is_profile(data):
        return f"Where the bytes of {source.name} go", [
            ("", block) for block in profile_views.payload(data, source.name)
        ]
    profile = profiles.load(source)
    if only == "hottest":
        return profile.name, [("", profile_views.hottest(profile))]
    if only in profile_views.HEADINGS:
        shown = profile_views.view(profile, only) or [Prose(["The profile has nothing for this view.", *profile.notes])]
        return profile.name, [("", block) for block in shown]
    blocks: list[tuple[str, Block]] = [("", profile_views.hottest(profile))]
    for name, heading in profile_views.HEADINGS.items():
        blocks += [(heading if at == 0 else "", block) for at, block in enumerate(profile_views.view(profile, name))]
    return f"Profile of {profile.name}", blocks
