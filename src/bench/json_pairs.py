"""Pairs of real json releases for `rubylab why`, with what a true finding names.

The causes are model-labelled, from the diffs between the releases.
"""

import re
from pathlib import Path
from typing import NamedTuple

from bench.tools import literal

_PARSING = 'text = Rubylab::Payloads.text("small hash")', "JSON.parse(text)"
_GENERATING = 'data = Rubylab::Payloads.data("tweets")', "JSON.generate(data)"


class Releases(NamedTuple):
    versions: str
    setup: str
    code: str
    # A true finding matches this.
    cause: str


PAIRS = {
    # The parser takes a frozen copy of its source.
    "2.19.7, parsing": Releases(
        "2.19.6..2.19.7", *_PARSING, r"rb_str_new_frozen|allocates .* Strings at|Parser\.parse,"
    ),
    # The generator is compiled with -O0.
    "2.12.1, generating": Releases("2.12.0..2.12.1", *_GENERATING, r"without optimisation|State\.generate,"),
    # Among other changes to the generator's C, ASCII gets a loop of its own.
    "2.7.3, generating": Releases("2.7.2..2.7.3", *_GENERATING, r"in convert_UTF8_to_JSON|State#generate,"),
}


def write(pair: Releases, folder: Path) -> Path:
    """Returns the study's file."""
    setup = literal(f'require "json"; {pair.setup}')
    study = folder / "study.rb"
    study.write_text(f'Rubylab.study("json") {{ |s| s.benchmark "x", setup: {setup}, code: {literal(pair.code)} }}')
    return study


def subject(finding: str) -> str:
    """What a finding is about, without its figures."""
    without_figures = re.sub(r"^\S+ spends .*? than \S+ ", "", finding)
    return re.split(r", under |, net of |, called |; | \(`| \(-O0", without_figures)[0].removesuffix(".")
