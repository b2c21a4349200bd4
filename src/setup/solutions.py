"""Takes the solutions out of a lesson's cell. They are marked in the solved lesson, which is the only one we edit."""

import re

# A line that ends in the mark keeps its indentation, and the `name =` or `return` that it opens with.
LINE = re.compile(r"^(?P<start> *(?:\w+ = |return )?).*(?P<comment>#|//) solution$", re.MULTILINE)
PASSAGE = re.compile(r"^(?P<start> *)(?P<comment>#|//) solution begins\n(?:.*\n)*? *\2 solution ends$", re.MULTILINE)
# A mark with two slashes is in C, inside a Ruby cell.
C_BLANK = "YOUR_ANSWER;"
BLANKS = {"ruby": "your_answer", "python": "None  # your answer"}


def blank(source: str, language: str) -> str:
    def one_line(found: re.Match[str]) -> str:
        # A passage in Python is a function's body, which gives nothing without `return`.
        return f"{found['start']}{'return ' if language == 'python' else ''}{found['comment']} solution"

    def replacement(found: re.Match[str]) -> str:
        return found["start"] + (C_BLANK if found["comment"] == "//" else BLANKS[language])

    return LINE.sub(replacement, PASSAGE.sub(one_line, source))
