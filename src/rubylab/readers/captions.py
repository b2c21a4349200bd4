"""Follows the text between the reports of a page, to say under what each one stands."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rubylab.readers import ruby_description, side_words

# Lines above that many are kept only as a digest, which still tells two sections apart.
_MAX_TITLES = 8
_MAX_TITLE_LENGTH = 80
_TAG = re.compile(r"</?(details|summary|pre|code|p|b|strong|br|h\d)( [^<>]{0,40})?/?>")
_MARKDOWN_HEADING = re.compile(r" {0,3}(#{1,6}) ")
_PROMPT = re.compile(r"^\$ |[$%\u276f] (?=\S{0,40}(?:ruby|bundle|rails|driver)\b)")
# Fences, what the tools print round a report, and what tells one run of a script from the next.
_NO_TITLE = re.compile(
    r"(```|~~~).*|end|Comparison:|with [\d.]+% confidence|Pausing here.*|warming up\.*|last_commit=.*|.*: warning: .*"
    r"|user +system +total +real|[\w.-]+: j?ruby \d.*|\d{4}-\d\d-\d\d[\d:.TZ +-]*|\w{3} \w{3} +\d+ \d\d:\d\d:\d\d.*"
    r"|\W*(\d+(st|nd|rd|th) |first |second |third )?(run|round|trial|attempt|take|pass|iteration)[ #\d/]*\W*",
    re.IGNORECASE,
)
_FENCE = re.compile(r"\s*(```|~~~)[\w `~-]*")
_BANNER = re.compile(rf"\s*{ruby_description.PATTERN}")


class Title(NamedTuple):
    # The whole line, by which two titles are the same.
    text: str
    # How it names a benchmark.
    name: str
    # It has the marks of a heading, or is a shell prompt that runs a script.
    marked: bool = False


class Place(NamedTuple):
    """What stands above one report."""

    titles: tuple[Title, ...]
    side: str | None
    ruby: str | None
    # The captions since the report before it.
    own: tuple[str, ...] = ()


def is_caption(line: str) -> bool:
    text = _TAG.sub("", line).strip()
    return any(map(str.isalnum, text)) and not _NO_TITLE.fullmatch(text) and not is_banner(line)


def is_banner(line: str) -> bool:
    return "ruby " in line and bool(_BANNER.fullmatch(line))


@dataclass
class Captions:
    """Markdown headings nest by their level. Other lines have none, so as many as are new replace the last of the old:
    after "Writing" and "small", a lone "large" is still under "Writing". A side lasts until the next one."""

    # Which captions may name a side: "certain" ones, "any", or "none".
    sides: str
    headings: dict[int, Title] = field(default_factory=dict)
    titles: list[Title] = field(default_factory=list)
    new_titles: list[Title] = field(default_factory=list)
    side: side_words.Side | None = None
    ruby: str | None = None
    own: list[str] = field(default_factory=list)
    # What stood above the open fence, to go back to if that holds no report.
    _before_fence: "Captions | None" = None
    _in_fence: bool = False

    def read(self, line: str) -> None:
        if _FENCE.fullmatch(line):
            self._pass_fence()
        if is_banner(line):
            self.ruby = line.strip()
        if not is_caption(line):
            return
        line = _TAG.sub("", line)
        text = line.strip(" #=*_-`")
        self.own.append(text.rstrip("*_ ")[:_MAX_TITLE_LENGTH])
        side = side_words.of_caption(text) if self.sides != "none" else None
        if side and (side.certain or self.sides == "any"):
            self.side = side
        elif heading := _MARKDOWN_HEADING.match(line):
            level = len(heading[1])
            self.headings = {outer: title for outer, title in self.headings.items() if outer < level}
            self.headings[level] = Title(text, line.strip(" #"), marked=True)
            self.titles, self.new_titles = [], []
        else:
            self.new_titles.append(_title(line.strip(), text))

    def _pass_fence(self) -> None:
        """A fence that holds no report holds code or other output, and only its shell prompts are captions."""
        self._in_fence = not self._in_fence
        before, self._before_fence = self._before_fence, None
        if self._in_fence:
            self._before_fence = replace(self, new_titles=list(self.new_titles), own=list(self.own))
        elif before:
            prompts = [title for title in self.new_titles[len(before.new_titles) :] if title.marked]
            self.headings, self.titles, self.own = before.headings, before.titles, before.own
            self.new_titles = before.new_titles + prompts

    def place(self) -> Place:
        """For the report that begins here."""
        own, self.own, self._before_fence = tuple(self.own), [], None
        new = self.new_titles
        if len(new) > _MAX_TITLES:
            new = [Title(str(hash(tuple(new[:-_MAX_TITLES]))), ""), *new[-_MAX_TITLES:]]
        self.titles, self.new_titles = self.titles[: max(len(self.titles) - len(new), 0)] + new, []
        detail = [Title(self.side.detail, self.side.detail)] if self.side and self.side.detail else []
        titles = (*self.headings.values(), *self.titles, *detail)
        return Place(titles, self.side.name if self.side else None, self.ruby, own)


def _title(line: str, text: str) -> Title:
    if line.startswith("=="):
        return Title(text, line.strip(" =#"), marked=True)
    if prompt := _PROMPT.search(line):
        command = line[prompt.end() :]
        script = next((word for word in command.split() if word.endswith((".rb", ".yml"))), None)
        return Title(command, script or command, marked=script is not None)
    return Title(text, text.rstrip(":*_ ")[:_MAX_TITLE_LENGTH])
