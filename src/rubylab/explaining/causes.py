"""Findings from what was counted: queries, YJIT's exits, the live heap and allocations."""

import re
from collections.abc import Iterator

import numpy as np

from rubylab import units
from rubylab.explaining.contrast import Contrast, Finding, at, counted, factor, number, plural, portion
from rubylab.explaining.evidence import Evidence
from rubylab.profiles import INTERPRETER

# Low guesses of what each costs. They only keep a small count from being blamed for a large difference.
SECONDS_PER_OBJECT = 40e-9
SECONDS_PER_BYTE = 0.1e-9
SECONDS_PER_EXIT = 20e-9
SECONDS_PER_INVALIDATION = 5e-6
SECONDS_PER_QUERY = 50e-6
# A count that explains less of the time than this is named only if it is at least so many times the other's.
MIN_WEIGHT = 0.1
MIN_WEIGHT_OF_AN_EXTENSION = 0.25
NOTABLE_FACTOR = 1.5
NOTABLE_BYTES = 1000
# Two processes' counts are the same within this share.
SAME_COUNT = 0.05
NOTABLE_LIVE_OBJECTS = 100_000
KINDS_OF_OBJECT = {"T_STRING": "Strings", "T_ARRAY": "Arrays", "T_HASH": "Hashes", "T_OBJECT": "plain objects"}


def find(pair: Contrast) -> Iterator[Finding]:
    """Only what a second process of each side bears out, or else the rounds."""
    for look in (_unoptimised, _queries, _side_exits, _invalidations, _no_jit, _live_heap, _allocations):
        finding = look(pair)
        if finding and (second := pair.again and look(pair.again)):
            yield finding._replace(after=_if_unlike(finding, second))
        elif finding and finding.code == "allocations" and pair.worse_in & {"allocations", "allocated_bytes"}:
            yield finding


def _if_unlike(first: Finding, second: Finding) -> str:
    if not first.counts or not second.counts or np.allclose(first.counts, second.counts, rtol=SAME_COUNT):
        return ""
    return f". Two other processes counted {' against '.join(number(float(f'{count:.2g}')) for count in second.counts)}"


def _unoptimised(pair: Contrast) -> Finding | None:
    """An extension that was compiled without optimisation is slower everywhere, so no one place stands out."""
    if not pair.gap or not pair.more.native:
        return None
    more, less = (side.record.get("compiler_flags", {}) for side in (pair.more, pair.less))
    for extension in more.keys() & less.keys():
        levels = [["-O0", *re.findall(r"(?<!\S)-O\w?(?!\S)", flags[extension])][-1] for flags in (more, less)]
        folder = f"{extension.rpartition('/')[2]}/"
        inside = pair.more.native.part(*(site["shares"] for site in pair.more.native.sites if folder in site["file"]))
        if levels[0] == "-O0" != levels[1] and pair.weight(inside.value) >= MIN_WEIGHT_OF_AN_EXTENSION:
            sentence = (
                f"{pair.more.name} has the extension {extension} compiled without optimisation (-O0), and "
                f"{pair.less.name} with {levels[1]}"
            )
            return Finding("unoptimised", sentence, 1.0, is_cause=True, is_deepest=True)
    return None


def _queries(pair: Contrast) -> Finding | None:
    more, less = (side.sum_of("queries", "queries") for side in (pair.more, pair.less))
    if not pair.both_have("queries") or more - less < 1:
        return None
    row, _ = pair.largest_excess(
        pair.more.rows("queries"), pair.less.rows("queries"), "queries", lambda row: row["sql"]
    )
    weight = pair.weight_of_seconds((more - less) * SECONDS_PER_QUERY)
    if pair.more.ruby and pair.less.ruby:
        inside = [side.seconds_under(_is_active_record) for side in (pair.more.ruby, pair.less.ruby)]
        weight = pair.weight(inside[0] - inside[1] + max(pair.collector_gap, 0))
    repeated = f" runs {number(row['queries'])} times, as in an N+1," if row["queries"] >= 3 else " is new"
    sentence = (
        f"{pair.more.name} sends {counted(more, 'SQL query')} per call, against "
        f"{number(less)} in {pair.less.name}: `{row['sql'].replace('`', '')}`{repeated}{at(row)}"
    )
    return Finding("queries", sentence.removesuffix(","), weight, is_cause=True, counts=(more, less))


def _is_active_record(method: str) -> bool:
    return method.startswith("ActiveRecord::")


def _interpreting(side: Evidence) -> float | None:
    return side.native.part(side.native.own.get(INTERPRETER)).value if side.native else None


def _interpreter_gap(pair: Contrast) -> float:
    more, less = _interpreting(pair.more), _interpreting(pair.less)
    if more is not None and less is not None:
        return more - less
    # Without perf, the nearest figure is the time in methods that are written in Ruby.
    in_ruby = [
        side.seconds * sum(site["share"] for site in side.sites if not site["under"]) if side else 0
        for side in (pair.more.ruby, pair.less.ruby)
    ]
    return float(in_ruby[0] - in_ruby[1])


def _side_exits(pair: Contrast) -> Finding | None:
    if not pair.both_have("yjit"):
        return None
    more, less = pair.more.record["yjit"], pair.less.record["yjit"]
    excess = more["side_exits"] - less["side_exits"]
    if excess < 1 or more["side_exits"] < NOTABLE_FACTOR * less["side_exits"]:
        return None
    weight = max(pair.weight_of_seconds(excess * SECONDS_PER_EXIT), pair.weight(_interpreter_gap(pair)))
    if weight < MIN_WEIGHT:
        return None
    sentence = (
        f"{pair.more.name} takes {counted(more['side_exits'], 'YJIT side exit')} to the interpreter per call, against "
        f"{number(less['side_exits'])} in {pair.less.name}"
    )
    site, share = pair.line_of_excess(more["sites"], less["sites"], "exits")
    if site:
        sentence += f", {portion(share)} on {site['instruction']} in {site['method']}{at(site)}"
    if reason := _grown_most(more["reasons"], less["reasons"], at_least=excess / 2):
        sentence += f"; YJIT's reason is {reason}"
    return Finding("side_exits", sentence, weight, is_cause=True, counts=(more["side_exits"], less["side_exits"]))


def _grown_most(more: dict[str, float], less: dict[str, float], at_least: float) -> str | None:
    growth = {name: count - less.get(name, 0) for name, count in more.items()}
    return max((name for name in growth if growth[name] >= at_least), key=growth.__getitem__, default=None)


def _invalidations(pair: Contrast) -> Finding | None:
    if not pair.both_have("yjit"):
        return None
    more, less = pair.more.record["yjit"], pair.less.record["yjit"]
    excess = more["invalidations"] - less["invalidations"]
    if excess < 1 or more["invalidations"] < NOTABLE_FACTOR * less["invalidations"]:
        return None
    reason = _grown_most(more["invalidated_by"], less["invalidated_by"], at_least=excess / 2)
    sentence = (
        f"{pair.more.name} makes YJIT invalidate {counted(more['invalidations'], 'block')} of compiled code per call, "
        f"against {number(less['invalidations'])} in {pair.less.name}{f'; its reason is {reason}' if reason else ''}"
    )
    weight = pair.weight_of_seconds(excess * SECONDS_PER_INVALIDATION)
    return Finding(
        "invalidations", sentence, weight, is_cause=True, counts=(more["invalidations"], less["invalidations"])
    )


def _no_jit(pair: Contrast) -> Finding | None:
    jit = pair.less.record.get("jit")
    if not pair.gap or not jit or not pair.both_have("jit") or pair.more.record["jit"]:
        return None
    sentence = f"{pair.less.name} runs under {jit.upper()}, and {pair.more.name} in the interpreter"
    if counters := pair.less.record.get("yjit"):
        sentence += f"; YJIT compiled {counted(counters['compiled_methods'], 'method')} or blocks"
    return Finding("no_jit", sentence, max(pair.weight(_interpreter_gap(pair)), MIN_WEIGHT), is_cause=True)


def _collector_gap_from_heap(pair: Contrast) -> float:
    """What the collector takes beyond its share for the objects that are allocated, if the live heap is larger."""
    if not pair.both_have("heap"):
        return 0.0
    if pair.more.record["heap"]["objects"] < NOTABLE_FACTOR * pair.less.record["heap"]["objects"]:
        return 0.0
    growths = [
        pair.more.sum_of("allocations", column) / max(pair.less.sum_of("allocations", column), 1e-9)
        for column in ("objects", "bytes")
    ]
    if max(growths) >= NOTABLE_FACTOR and not pair.less.split.collector:
        return 0.0
    return max(pair.more.split.collector - pair.less.split.collector * max(*growths, 1), 0)


def _live_heap(pair: Contrast) -> Finding | None:
    if not pair.both_have("heap"):
        return None
    more, less = pair.more.record["heap"], pair.less.record["heap"]
    weight = pair.weight(_collector_gap_from_heap(pair))
    is_notable = more["objects"] >= max(NOTABLE_FACTOR * less["objects"], less["objects"] + NOTABLE_LIVE_OBJECTS)
    if weight < MIN_WEIGHT and not is_notable:
        return None
    kind = _grown_most(more["types"], less["types"], at_least=(more["objects"] - less["objects"]) / 2)
    sentence = (
        f"{pair.more.name} keeps a live heap of {factor(more['objects'], less['objects'])} the objects of "
        f"{pair.less.name} ({number(more['objects'])} against {number(less['objects'])})"
    )
    if kind:
        sentence += f", mostly {KINDS_OF_OBJECT.get(kind, f'of the type {kind}')}"
    if weight >= MIN_WEIGHT:
        sentence += ", which makes garbage collection cost more"
    share = pair.collector_share if weight >= MIN_WEIGHT else None
    return Finding("live_heap", sentence, weight, is_cause=True, share=share, counts=(more["objects"], less["objects"]))


def _allocations(pair: Contrast) -> Finding | None:
    # One process's count may be chance where calls differ from each other, so the rounds must have seen something.
    if not pair.both_have("allocations") or not (pair.gap or pair.worse_in & {"allocations", "allocated_bytes"}):
        return None
    objects = [side.sum_of("allocations", "objects") for side in (pair.more, pair.less)]
    sizes = [side.sum_of("allocations", "bytes") for side in (pair.more, pair.less)]
    has_more_objects = objects[0] >= max(objects[1] + 1, 1.05 * objects[1])
    has_more_bytes = sizes[0] > 1.05 * sizes[1]
    if not has_more_objects and not has_more_bytes:
        return None
    by_objects = max(objects[0] - objects[1], 0) * SECONDS_PER_OBJECT
    by_bytes = max(sizes[0] - sizes[1], 0) * SECONDS_PER_BYTE
    # The collector's growth is laid to these allocations only as far as they have grown themselves.
    new_part = max(1 - less / more for more, less in (objects, sizes) if more)
    collector = min(pair.collector_gap - _collector_gap_from_heap(pair), 2 * new_part * pair.more.split.collector)
    paging = new_part * (pair.more.split.kernel - pair.less.split.kernel) if pair.has_more_page_faults else 0
    weight = min(pair.weight_of_seconds(by_objects + by_bytes) + pair.weight(collector) + pair.weight(paging), 1)
    is_notable = sizes[0] >= max(NOTABLE_FACTOR * sizes[1], sizes[1] + NOTABLE_BYTES)
    if weight < MIN_WEIGHT and not is_notable:
        return None

    column = "bytes" if has_more_bytes and (by_bytes >= by_objects or not has_more_objects) else "objects"
    rows = [side.rows("allocations") for side in (pair.more, pair.less)]
    kind, share_of_class = pair.largest_excess(rows[0], rows[1], column, key=lambda row: row["class"])
    of_class = [[row for row in own if row["class"] == kind["class"]] for own in rows]
    row, share_of_line = pair.line_of_excess(of_class[0], of_class[1], column)
    where = f"{portion(share_of_class * share_of_line)} {plural(kind['class'])}{at(row)}"
    sentence = f"{_amounts(pair, objects, sizes, column)}, {where}"
    more, less = sizes if column == "bytes" else objects
    return Finding("allocations", sentence, weight, is_cause=True, share=pair.collector_share, counts=(more, less))


def _amounts(pair: Contrast, objects: list[float], sizes: list[float], column: str) -> str:
    more, less = (units.quantity(size, "B") for size in sizes)
    if not objects[1]:
        return f"{pair.more.name} allocates {counted(objects[0], 'object')} ({more}) per call and {pair.less.name} none"
    return (
        f"{pair.more.name} allocates {factor(*(sizes if column == 'bytes' else objects))} the {column} of "
        f"{pair.less.name} ({more} in {counted(objects[0], 'object')} per call, against {less} in {number(objects[1])})"
    )
