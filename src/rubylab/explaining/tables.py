"""The evidence as rows, each with its benchmark and variant. docs/why.md lists their columns."""

from collections.abc import Iterator

from rubylab.explaining.amounts import Part
from rubylab.explaining.evidence import Evidence, Row
from rubylab.explaining.sampled import Sampled

MIN_SHARE = 0.002
NAMES = (
    *("time", "allocations", "retained", "heap", "methods", "functions", "lines", "instructions", "instruction_lines"),
    *("yjit", "side_exits", "queries"),
)


def tables(sides: dict[tuple[str, str], Evidence]) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {name: [] for name in NAMES}
    for (benchmark, variant), side in sides.items():
        for name, rows in _rows(side):
            found[name] += [{"benchmark": benchmark, "variant": variant, **row} for row in rows]
    return found


def _rows(side: Evidence) -> Iterator[tuple[str, list[Row]]]:
    record = side.record
    for name in ("allocations", "queries"):
        yield name, side.rows(name)
    yield "retained", side.retained
    if "costs" in record:
        known = record["costs"]["kernel_ns"] is not None
        faults = side.page_faults and float(f"{side.page_faults:.2g}")
        error = max((part.error for part in side.parts.values() if len(part.shares) > 1), default=0.0)
        yield (
            "time",
            [side.split._asdict() | {"page_faults": faults, "error": error} | ({} if known else {"kernel": None})],
        )
    if "heap" in record:
        yield "heap", [{"objects": record["heap"]["objects"], "bytes": record["heap"]["bytes"]}]
    for name, frames, sampled in (("methods", "ruby", side.ruby), ("functions", "native", side.native)):
        if sampled:
            yield name, _functions(sampled)
            yield "lines", _lines(sampled, frames)
    if "instructions" in record:
        yield "instructions", record["instructions"]["functions"]
        yield "instruction_lines", record["instructions"]["lines"]
    if "yjit" in record:
        yield "yjit", [{name: value for name, value in record["yjit"].items() if name != "sites"}]
        yield "side_exits", record["yjit"]["sites"]


def _functions(sampled: Sampled) -> list[Row]:
    return [
        {"function": name, "under": sampled.site_of(name).get("under"), **_seconds(sampled.part(shares))}
        for name, shares in sorted(sampled.own.items(), key=lambda each: -each[1].mean())
        if shares.mean() >= MIN_SHARE
    ]


def _lines(sampled: Sampled, frames: str) -> list[Row]:
    by_line: dict[tuple[str, int], list[Row]] = {}
    for site in (site for site in sampled.sites if site["line"]):
        by_line.setdefault((site["file"], site["line"]), []).append(site)
    return [
        {"frames": frames, "file": file, "line": line, "text": sites[0]["text"]}
        | _seconds(sampled.part(*(site["shares"] for site in sites)))
        for (file, line), sites in by_line.items()
    ]


def _seconds(part: Part) -> Row:
    """With one process, only the error of sampling is known."""
    return {"seconds": part.value, "error": part.error if len(part.shares) > 1 else 2 * part.sampling_error}
