"""Findings of where the difference is spent: in a method, a C function, the collector, the kernel, or waiting."""

import math
from collections.abc import Iterator

from rubylab import units
from rubylab.explaining.contrast import Contrast, Finding, at, counted, number
from rubylab.explaining.evidence import Sampled, line_key, sums
from rubylab.profiles import BENCHMARK, INTERPRETER, JIT_CODE

MIN_WEIGHT = 0.25
MAX_OF_A_KIND = 2
# Many functions are looked at, so a gain must be this many standard errors of sampling.
MIN_ERRORS = 4
# Each variant has one profile. Two processes of the same code differ by about this share of their time.
PROCESS_NOISE = 0.03
# Under this ratio, a function that has the same share in both variants says nothing about the difference.
MIN_FACTOR_FOR_SAME_SHARE = 1.05


def find(pair: Contrast) -> Iterator[Finding]:
    if not pair.gap:
        return
    if pair.unit != "s":
        yield from _by_instructions(pair)
        return
    yield from _outside_the_code(pair)
    in_c = _c_function(pair)
    methods = list(_methods(pair))
    if in_c and methods:
        methods[0] = methods[0]._replace(sentence=f"{methods[0].sentence}. In C, {in_c.sentence}")
    yield from methods or filter(None, [in_c])
    if all(finding.weight < 2 * MIN_WEIGHT for finding in methods):
        yield from _new_branch(pair)


def _seconds(value: float) -> str:
    return units.quantity(value, "s")


def _against(pair: Contrast, more: float, less: float) -> str:
    other = _seconds(less) if less >= more / 200 else "next to none"
    return f"against {other} in {pair.less.name}; that is {pair.part_of_gap(more - less)}"


def _outside_the_code(pair: Contrast) -> Iterator[Finding]:
    places = {"collector": "in the garbage collector", "kernel": "in the kernel", "waiting": "waiting, off the CPU"}
    for code, words in places.items():
        more, less = (getattr(side.split, code) for side in (pair.more, pair.less))
        if pair.weight(more - less) < MIN_WEIGHT or more - less < PROCESS_NOISE * pair.more.total:
            continue
        if pair.least_factor < MIN_FACTOR_FOR_SAME_SHARE and code == "kernel":
            continue
        sentence = f"{pair.more.name} spends {_seconds(more)} per call {words}, {_against(pair, more, less)}"
        # Page faults strike whichever method touches new memory, so that method's name would mislead.
        is_cause = code == "kernel" and pair.has_more_page_faults
        if is_cause:
            faults = [side.page_faults or 0 for side in (pair.more, pair.less)]
            sentence += f". It takes {counted(faults[0], 'page fault')} per call, against {number(faults[1])}"
        yield Finding(code, sentence, pair.weight(more - less), is_cause)


def _gains(pair: Contrast, more: Sampled, less: Sampled, *, inclusive: bool = False) -> list[tuple[str, float, float]]:
    """Each function that surely gained, with its seconds on both sides. The largest gain comes first."""
    after, before = (side.inclusive if inclusive else side.own for side in (more, less))
    moved = _moved(more, less)
    found = []
    for name, share in after.items():
        shares = [share, before.get(name, 0.0) + moved.get(name, 0.0)]
        seconds = [shares[0] * more.seconds, shares[1] * less.seconds]
        errors = [_error(shares[0], more.count), _error(shares[1], less.count)]
        gain = seconds[0] - seconds[1]
        is_sure = gain > MIN_ERRORS * math.hypot(errors[0] * more.seconds, errors[1] * less.seconds)
        has_moved = shares[0] - shares[1] > PROCESS_NOISE + MIN_ERRORS * math.hypot(*errors)
        is_telling = has_moved or pair.least_factor >= MIN_FACTOR_FOR_SAME_SHARE
        # Samples shift between a caller and its callee when either changes, by far more than a small difference.
        is_shift = gain > 2 * pair.gap and seconds[1] > seconds[0] / 4
        if is_sure and is_telling and not is_shift and pair.weight(gain) >= MIN_WEIGHT:
            found.append((name, seconds[0], seconds[1]))
    return sorted(found, key=lambda each: each[2] - each[1])


def _moved(more: Sampled, less: Sampled) -> dict[str, float]:
    """For each method of `more`, the share that `less` spends on its lines under another name.

    A method that was renamed or extracted is no new work.
    """
    lines = [
        {(site["function"], line_key(site)) for site in side.sites if site["text"] and not site["under"]}
        for side in (more, less)
    ]
    new_owners = {line: function for function, line in sorted(lines[0] - lines[1])}
    left = lines[1] - lines[0]
    return sums(
        (new_owners[line_key(site)], site["share"])
        for site in less.sites
        if (site["function"], line_key(site)) in left and line_key(site) in new_owners
    )


def _error(share: float, samples: float) -> float:
    return math.sqrt((max(share * (1 - share), 0) + 1 / samples) / samples)


def _methods(pair: Contrast) -> Iterator[Finding]:
    if not pair.more.ruby or not pair.less.ruby:
        return
    for name, more, less in _gains(pair, pair.more.ruby, pair.less.ruby)[:MAX_OF_A_KIND]:
        site = pair.more.ruby.site_of(name)
        where = _spoken(name)
        if site.get("under"):
            where += ", called" if site["under"] == BENCHMARK else f", called by {site['under']}"
        elif site.get("line"):
            where += ", most of all"
        where = f"{where}{at(site)}".removesuffix(", called")
        sentence = f"{pair.more.name} spends {_seconds(more)} per call in {where}, {_against(pair, more, less)}"
        sentence += _saving(pair, pair.more.ruby, pair.less.ruby, more - less)
        yield Finding("method", sentence, pair.weight(more - less))


def _saving(pair: Contrast, more: Sampled, less: Sampled, gain: float) -> str:
    """Part of a gain may be work that the other variant does elsewhere, such as in a C method of another name."""
    saved = {name: share * less.seconds - more.own.get(name, 0) * more.seconds for name, share in less.own.items()}
    name = max(saved, key=saved.__getitem__)
    elsewhere = f"{pair.less.name} spends {_seconds(saved[name])} more in {_spoken(name)}"
    if gain > 1.1 * pair.gap and saved[name] > 0:
        return f", as {elsewhere}"
    return f", although {elsewhere}" if pair.weight(saved[name]) >= MIN_WEIGHT else ""


def _spoken(method: str) -> str:
    return "the benchmark's own code" if method == BENCHMARK else method


def _c_function(pair: Contrast) -> Finding | None:
    if not pair.more.native or not pair.less.native:
        return None
    for name, more, less in _gains(pair, pair.more.native, pair.less.native):
        if name in (INTERPRETER, JIT_CODE):
            continue
        site = pair.more.native.site_of(name)
        # Without a line, a function such as memcpy says little by itself.
        under = f" under {site['under']}" if site.get("under") and not site["line"] else ""
        sentence = (
            f"{pair.more.name} spends {_seconds(more - less)} more in {name}{f',{under}' if under else ''}{at(site)}"
        )
        return Finding("c_function", sentence, pair.weight(more - less))
    return None


def _new_branch(pair: Contrast) -> Iterator[Finding]:
    """Work that is spread over many methods may still hang from one call."""
    if not pair.more.ruby or not pair.less.ruby:
        return
    gains = _gains(pair, pair.more.ruby, pair.less.ruby, inclusive=True)
    own = pair.more.ruby.own
    branches = [
        (name, more, less)
        for name, more, less in gains
        if name != BENCHMARK
        # One that holds all of the time is only the variant's own name for the work.
        and (less or more < 0.9 * pair.more.ruby.seconds)
        and more >= 2 * less
        and pair.weight(more - less) >= 2 * MIN_WEIGHT
        and own.get(name, 0) * pair.more.ruby.seconds < more / 2
    ]
    if not branches:
        return
    # Of those that are about as new as the newest, this takes the largest gain, which is the outermost call's.
    newest = min(less / more for _, more, less in branches)
    name, more, less = next(each for each in branches if each[2] / each[1] <= newest + 0.05)
    sentence = f"{pair.more.name} spends {_seconds(more)} per call in {name} and all that it calls, "
    yield Finding("branch", sentence + _against(pair, more, less), pair.weight(more - less))


def _by_instructions(pair: Contrast) -> Iterator[Finding]:
    more, less = (side.record.get("instructions") for side in (pair.more, pair.less))
    if not more or not less:
        return
    after, before = (sums((row["function"], row["count"]) for row in each["functions"]) for each in (more, less))
    gains = {name: count - before.get(name, 0) for name, count in after.items()}
    for name in sorted(gains, key=gains.__getitem__, reverse=True)[:MAX_OF_A_KIND]:
        if pair.weight(gains[name]) < MIN_WEIGHT:
            break
        sentence = (
            f"{pair.more.name} executes {counted(gains[name], 'more instruction')} per call in {name} than "
            f"{pair.less.name}; that is {pair.part_of_gap(gains[name])}"
        )
        lines = [[row for row in each["lines"] if row["function"] == name] for each in (more, less)]
        if lines[0]:
            sentence += f". The count grew most{at(pair.largest_excess(lines[0], lines[1], 'count')[0])}"
        yield Finding("instructions", sentence, pair.weight(gains[name]))
