"""What changed in the code from one step to the next.

A result holds its uncommitted changes as a diff against a commit. Two such diffs against one commit show all the lines
that matter, so the change between them can be worked out from the results alone.
"""

import difflib
import re
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from rubylab.explaining.evidence import Row

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@")
_COMMIT = re.compile(r"[0-9a-f]{40,64}")
# Stands for a line that neither diff shows. It is the same on both sides, so it can only be context.
_UNKNOWN = "\0"
GIT_SECONDS = 20


class Hunk(NamedTuple):
    # The number of lines before it in the committed file.
    start: int
    old: list[str]
    new: list[str]


Patch = dict[str, list[Hunk]]


def between(before: Row, after: Row) -> str | None:
    """The diff between two `checkouts` of results. It is None where that cannot be known."""
    if any(not side["commit"] or (side["uncommitted"] and side["diff"] is None) for side in (before, after)):
        return None
    patches = [_parse(side["diff"] or "") for side in (before, after)]
    names = list(dict.fromkeys([*patches[0], *patches[1]]))
    if before["commit"] == after["commit"]:
        known = {name: _known_lines(patches[0].get(name, []) + patches[1].get(name, [])) for name in names}
        return "".join(_diffs(names, [known, known], patches))
    commits = [before["commit"], after["commit"]]
    changed = _git("diff-tree", "-r", "--name-only", "-z", *commits) if all(map(_COMMIT.fullmatch, commits)) else None
    if changed is None:
        return None
    names = list(dict.fromkeys([*names, *filter(None, changed.split("\0"))]))
    files = [{name: _lines(_git("cat-file", "blob", f"{commit}:{name}") or "") for name in names} for commit in commits]
    return "".join(_diffs(names, files, patches))


def between_texts(name: str, before: str, after: str) -> str:
    return _diff(name, _lines(before), _lines(after))


def _git(*arguments: str) -> str | None:
    """Asks the repository of the working folder, and never one that a result names."""
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, check=True, timeout=GIT_SECONDS)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace")


def _lines(text: str) -> list[str]:
    if "\0" in text:
        return [f"(a binary file of {len(text):,} characters)"]
    return text.removesuffix("\n").split("\n") if text else []


def _parse(diff: str) -> Patch:
    patch: Patch = {}
    name = ""
    lines = iter(line for line in diff.split("\n") if not line.startswith("\\"))
    for line in lines:
        if line.startswith(("--- ", "+++ ")) and line[4:] != "/dev/null":
            name = line[4:].strip('"\t').partition("/")[2]
        elif header := _HUNK.match(line):
            old_size, new_size = int(header[2] or 1), int(header[3] or 1)
            hunk = Hunk(int(header[1]) - (1 if old_size else 0), [], [])
            while len(hunk.old) < old_size or len(hunk.new) < new_size:
                text = next(lines, " ")
                if not text.startswith("+"):
                    hunk.old.append(text[1:])
                if not text.startswith("-"):
                    hunk.new.append(text[1:])
            patch.setdefault(name, []).append(hunk)
    return patch


def _known_lines(hunks: list[Hunk]) -> list[str]:
    known = {hunk.start + offset: text for hunk in hunks for offset, text in enumerate(hunk.old)}
    return [known.get(number, f"{_UNKNOWN}{number}") for number in range(max(known, default=-1) + 1)]


def _diffs(names: list[str], files: list[dict[str, list[str]]], patches: list[Patch]) -> Iterator[str]:
    for name in names:
        before, after = (_apply(own[name], patch.get(name, [])) for own, patch in zip(files, patches, strict=True))
        yield _diff(name, before, after)


def _apply(lines: list[str], hunks: list[Hunk]) -> list[str]:
    patched = list(lines)
    for hunk in reversed(hunks):
        patched[hunk.start : hunk.start + len(hunk.old)] = hunk.new
    return patched


def _diff(name: str, before: list[str], after: list[str]) -> str:
    lines = difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm="")
    return "".join(f"{line}\n" for line in lines if _UNKNOWN not in line)
