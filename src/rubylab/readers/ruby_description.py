"""What `ruby -v` or RUBY_DESCRIPTION says about a process."""

import re
from collections import Counter

from rubylab.readers.reading import Run

PATTERN = r"(?:j|truffle)?ruby \d+\.\d+.*\[[^\[\]]*\]"
# Rubies 2.6 to 3.0 call MJIT plain "+JIT".
_JIT_MARK = re.compile(r" \+([A-Z]?JIT)\b")


def is_cruby(description: str) -> bool:
    return description.startswith("ruby ")


def short_names(descriptions: list[str]) -> dict[str, str]:
    """Such as "ruby 3.4.1 +YJIT", or the whole description where that would not tell two apart."""
    names = {
        text: " ".join([*text.split()[:2], *(f"+{jit}" for jit in _JIT_MARK.findall(text))]) for text in descriptions
    }
    counts = Counter(names.values())
    return {text: name if counts[name] == 1 else text for text, name in names.items()}


def apply(description: str | None, run: Run) -> None:
    """Sets the run's `ruby` and `jit`. Only CRuby's description shows whether a JIT is running."""
    run.ruby = description
    if not description or not is_cruby(description):
        return
    mark = _JIT_MARK.search(description)
    run.jit = mark[1].lower() if mark else "none"
    if run.jit == "jit":
        run.jit = "mjit"
