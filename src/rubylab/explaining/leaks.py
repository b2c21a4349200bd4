"""The finding for a variant that leaks: how much, from which line, and what holds on to it."""

from rubylab import units
from rubylab.explaining.contrast import at, plural, portion
from rubylab.explaining.evidence import Evidence, Row


def sentence(side: Evidence) -> str | None:
    size = side.leak
    if not size:
        return None
    opening = f"{side.name} leaks {units.quantity(size, 'B')} a {side.noun}"
    row = max(side.retained, key=lambda row: float(row["bytes"]), default=None)
    if not row:
        return f"{opening}, but the {side.noun}s that were traced did not show from which line"
    share = portion(row["bytes"] / sum(each["bytes"] for each in side.retained), "it")
    return f"{opening}, {share} {_what(row)}"


def _what(row: Row) -> str:
    holder = f"`{row['holder'].replace('`', '')}`" if row["holder"] else None
    if row["kind"] == "malloc":
        return f"from malloc{at(row) or ' in ' + row['file']}, which C code never frees"
    if row["kind"] == "growth":
        container = f"{'an' if row['class'][0] in 'AEIOU' else 'a'} {row['class']}"
        return f"in {container} that grows{at(row)}" + (f", which {holder} holds" if holder else "")
    return f"{plural(row['class'])} made{at(row)}, which {holder or 'C code or a closure'} holds"
