"""The evidence as rows, each with its benchmark and variant. docs/why.md lists their columns."""

from collections.abc import Iterator

from rubylab.explaining.evidence import Evidence, Row, Sampled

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
        yield "time", [side.split._asdict() | {"page_faults": side.page_faults} | ({} if known else {"kernel": None})]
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
        {"function": name, "under": sampled.site_of(name).get("under"), "seconds": share * sampled.seconds}
        for name, share in sorted(sampled.own.items(), key=lambda each: -each[1])
        if share >= MIN_SHARE
    ]


def _lines(sampled: Sampled, frames: str) -> list[Row]:
    rows: dict[tuple[str, int], Row] = {}
    for site in (site for site in sampled.sites if site["line"]):
        place = {name: site[name] for name in ("file", "line", "text")}
        row = rows.setdefault((site["file"], site["line"]), {"frames": frames, **place, "seconds": 0.0})
        row["seconds"] += site["share"] * sampled.seconds
    return list(rows.values())
