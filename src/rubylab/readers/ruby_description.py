"""What `ruby -v` or RUBY_DESCRIPTION says about a process."""

import re

from rubylab.readers.reading import Run

PATTERN = r"(?:j|truffle)?ruby \d+\.\d+.*\[.*\]"
# Rubies 2.6 to 3.0 call MJIT plain "+JIT".
_JIT_MARK = re.compile(r" \+([A-Z]?JIT)\b")


def is_cruby(description: str) -> bool:
    return description.startswith("ruby ")


def apply(description: str | None, run: Run) -> None:
    """Sets the run's `ruby` and `jit`. Only CRuby's description shows whether a JIT is running."""
    run.ruby = description
    if not description or not is_cruby(description):
        return
    mark = _JIT_MARK.search(description)
    run.jit = mark[1].lower() if mark else "none"
    if run.jit == "jit":
        run.jit = "mjit"
