"""From a RANGE to the commits or releases in it, oldest first."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rubylab import harness
from rubylab.errors import InputError

MAX_REVISIONS = 100_000
SHORT_ID = 12
_VERSION = r"\d\w*(?:\.\w+)*"
_RELEASES = re.compile(rf"(\w[\w.-]*)@({_VERSION})\.\.({_VERSION})")
_COMMITS = re.compile(r"((?:(?!\.\.).)+)\.\.(?!\.)((?:(?!\.\.).)*)")


class Revision(NamedTuple):
    # A full commit id, or a version.
    id: str
    # Revisions with the same content are measured as one. For a commit, this is its tree.
    content: str
    subject: str = ""
    date: str = ""

    @property
    def name(self) -> str:
        return self.id if self.id == self.content else self.id[:SHORT_ID]


class Line(NamedTuple):
    """Revisions in their order. They are releases of the `gem`, or else commits of the `repository`."""

    revisions: list[Revision]
    gem: str | None = None
    repository: "Repository | None" = None


def line_of(text: str, study: str, repo: str | None) -> Line:
    if releases := _RELEASES.fullmatch(text):
        if repo:
            raise InputError(f"{text} is a range of releases, which has no use for --repo")
        return Line(_releases(*releases.groups()), gem=releases[1])
    commits = _COMMITS.fullmatch(text)
    if not commits:
        raise InputError(
            f"{text!r} is no range; give commits as A..B, such as v1.0..main, or releases as json@2.7.2..2.9.0"
        )
    repository = Repository.at(repo) if repo else Repository.near(study)
    return Line(repository.range(commits[1], commits[2] or "HEAD"), repository=repository)


def _releases(gem: str, first: str, last: str) -> list[Revision]:
    releases = harness.call("releases", gem=gem)
    versions = [each["version"] for each in releases if not each["early"] or each["version"] in (first, last)]
    if not versions:
        raise InputError(f"your gem sources have no gem called {gem}")
    for end in (first, last):
        if end not in versions:
            near = [each for each in versions if each.split(".")[:2] == end.split(".")[:2]] or versions
            raise InputError(f"{gem} has no release {end}; it has {', '.join(near[-8:])}, among {len(versions)}")
    start, stop = versions.index(first), versions.index(last)
    if start >= stop:
        raise InputError(f"{gem} {first} does not come before {last}; give the older release first")
    return [Revision(version, version) for version in versions[start : stop + 1]]


@dataclass(frozen=True)
class Repository:
    """It is only ever read."""

    folder: Path

    @classmethod
    def at(cls, folder: str) -> "Repository":
        found = cls(Path(folder).expanduser())
        if not found.exists:
            raise InputError(f"--repo {folder} is not a folder in a git repository")
        return found

    @classmethod
    def near(cls, study: str) -> "Repository":
        """The same that the gem's `CLI::Project.near` takes."""
        here, beside = Path.cwd().resolve(), Path(study).resolve().parent
        for folder in (beside, here) if beside.is_relative_to(here) else (here, beside):
            if cls(folder).exists:
                return cls(folder)
        raise InputError(f"neither {study} nor the working folder is in a git repository; name one with --repo")

    @property
    def exists(self) -> bool:
        return self.folder.is_dir() and self.ask("rev-parse", "--is-inside-work-tree") == "true"

    def ask(self, *arguments: str, given: str = "") -> str:
        """Empty where git has no answer."""
        if not shutil.which("git"):
            raise InputError("git is not installed, or not on PATH; a range of commits needs it")
        # Inside a hook, these would lead git to the hook's repository.
        env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
        env["LC_ALL"] = "C"
        command = ["git", "--no-optional-locks", *arguments]
        done = subprocess.run(command, cwd=self.folder, env=env, input=given.encode(), capture_output=True, check=False)
        if b"dubious ownership" in done.stderr:
            raise InputError(
                f'git will not read {self.folder}, since another user owns it ("dubious ownership"). If you trust it, '
                "run `git status` there, and then the `safe.directory` command that it shows"
            )
        return "" if done.returncode else done.stdout.decode(errors="replace").strip("\n")

    def range(self, first: str, last: str) -> list[Revision]:
        start, end = self._commit(first), self._commit(last)
        if start == end:
            raise InputError(f"{first} and {last} are the same commit, so there is nothing between them")
        base = self.ask("merge-base", start, end)
        if base == end:
            raise InputError(f"{last} is older than {first}; give the older commit first, as in {last}..{first}")
        if not base or self.ask("rev-list", "--max-parents=0", f"{start}..{end}"):
            self._refuse_if_shallow(f"a part of {first}..{last} is missing")
        if base != start:
            remedy = f"start where they part, with {base[:SHORT_ID]}..{last}" if base else "they share no history"
            raise InputError(f"{first} is not an ancestor of {last}; {remedy}")
        return self._first_parents(start, end)

    def branches(self, before: Revision, merge: Revision) -> Iterator[list[Revision]]:
        """Each line of work that a commit adds to `before` by merging, from where it branched off."""
        parents = self.ask("rev-parse", f"{merge.id}^@").split()
        for parent in parents if len(parents) > 1 else []:
            base = self.ask("merge-base", before.id, parent)
            if base and base != parent:
                yield self._first_parents(base, parent)

    def touching(self, commit: Revision, last: Revision) -> set[str]:
        """The later commits that change a file which this one changed."""
        files = self.ask("diff", "--name-only", "--no-renames", "-z", f"{commit.id}^", commit.id).split("\0")
        given = "\n".join(["--", *(f":(top,literal){name}" for name in files if name and "\n" not in name)])
        return set(self.ask("rev-list", "--first-parent", f"{commit.id}..{last.id}", "--stdin", given=given).split())

    def known(self, names: list[str]) -> dict[str, Revision]:
        """Those of the names that are commits here, with ancestors before their descendants."""
        answers = self.ask("cat-file", "--batch-check", given="".join(f"{name}^{{commit}}\n" for name in names))
        lines = zip(names, (line.split() for line in answers.split("\n")), strict=False)
        ids = {name: words[0] for name, words in lines if words[1:2] == ["commit"]}
        if not ids:
            return {}
        commits = self._log("--topo-order", "--stdin", given="\n".join(ids.values()))
        places = {commit.id: place for place, commit in enumerate(commits)}
        return {name: commits[places[ids[name]]] for name in sorted(ids, key=lambda name: places[ids[name]])}

    def _commit(self, ref: str) -> str:
        found = self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        if not found:
            self._refuse_if_shallow(f"there is no commit {ref}")
            raise InputError(f"the repository has no commit, branch or tag called {ref}")
        return found

    def _refuse_if_shallow(self, problem: str) -> None:
        if self.ask("rev-parse", "--is-shallow-repository") == "true":
            raise InputError(
                f"{problem} in this shallow clone; get its history with `git fetch --unshallow`, or with "
                "`fetch-depth: 0` in GitHub Actions"
            )

    def _first_parents(self, start: str, end: str) -> list[Revision]:
        span = f"{start}..{end}"
        if int(self.ask("rev-list", "--count", "--first-parent", span)) > MAX_REVISIONS:
            raise InputError(f"a range may hold at most {MAX_REVISIONS:,} commits")
        # If the start lies on a merged branch, the first parents go back past it to commits that lack it.
        descendants = set(self.ask("rev-list", "--ancestry-path", span).split())
        later = [commit for commit in self._log("--first-parent", span) if commit.id in descendants]
        return self._log("--no-walk", start) + later

    def _log(self, *arguments: str, given: str = "") -> list[Revision]:
        form = "--format=%H%x00%T%x00%s%x00%cs"
        text = self.ask("log", "--no-show-signature", "--encoding=UTF-8", "--reverse", form, *arguments, given=given)
        return [Revision(*line.split("\0")) for line in text.split("\n") if line]
