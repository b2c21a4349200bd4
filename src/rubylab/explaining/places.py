"""Findings of where the difference is spent: in a line, a function, the collector, the kernel, or waiting."""

from collections.abc import Iterator

from rubylab.explaining.amounts import Amount, roughly
from rubylab.explaining.contrast import Contrast, Finding, Share, at, counted, number
from rubylab.explaining.netting import Gain, Netting
from rubylab.explaining.sampled import Row, Sampled, line_key
from rubylab.profiles import BENCHMARK, INTERPRETER, JIT_CODE

MIN_WEIGHT = 0.25
# A line or a function of an extension leads, and not the Ruby call above it, if it has this share of the difference.
LEADING_WEIGHT_IN_C = 0.4
# A line is named for its function's cost if it has this share of that.
MIN_SHARE_OF_A_LINE = 0.5
MAX_OF_A_KIND = 2
# Two processes of the same code differ by about this share of their time.
PROCESS_NOISE = 0.03
# Under this ratio, a function that has the same share in both variants says nothing about the difference.
MIN_FACTOR_FOR_SAME_SHARE = 1.05
# stackprof's samples hold all but the collector's time, and perf's only the code's.
_IN_RUBY, _IN_C = frozenset({"code", "kernel", "waiting"}), frozenset({"code"})


def find(pair: Contrast) -> Iterator[Finding]:
    if not pair.gap or pair.unit != "s":
        return
    outside, methods = list(_outside_the_code(pair)), list(_methods(pair))
    if methods and any(finding.code == "waiting" for finding in outside):
        # stackprof gives a wait less than its true share, so its samples serve only to say where.
        place = f". The profile's largest gain is {methods[0].place}"
        yield from (each._replace(after=place) if each.code == "waiting" else each for each in outside)
        return
    yield from outside
    in_c = _line_of_c(pair) or _c_function(pair)
    if in_c and in_c.is_deepest:
        # The Ruby call above it would only say the same less exactly.
        yield in_c
        return
    if in_c and methods:
        methods[0] = methods[0]._replace(after=f"{methods[0].after}. In C, {in_c.sentence}")
    yield from methods or filter(None, [in_c])
    if all(finding.weight < 2 * MIN_WEIGHT for finding in methods):
        yield from _new_branch(pair)


def _spends(pair: Contrast, amount: Amount) -> str:
    return f"{pair.more.name} spends {amount} more per call than {pair.less.name}"


def _outside_the_code(pair: Contrast) -> Iterator[Finding]:
    places = {"collector": "in the garbage collector", "kernel": "in the kernel", "waiting": "waiting, off the CPU"}
    for code, words in places.items():
        amount = pair.excess_in(code)
        if (
            not amount.is_sure
            or pair.weight(amount.value) < MIN_WEIGHT
            or amount.value < PROCESS_NOISE * pair.more.total
        ):
            continue
        if pair.least_factor < MIN_FACTOR_FOR_SAME_SHARE and code == "kernel":
            continue
        share = Share("that is", amount, frozenset({code}))
        finding = Finding(code, f"{_spends(pair, amount)} {words}", pair.weight(amount.value), share=share)
        # Page faults strike whichever method touches new memory, so that method's name would mislead.
        if code == "kernel" and pair.has_more_page_faults:
            more, less = (float(f"{side.page_faults or 0:.2g}") for side in (pair.more, pair.less))
            faults = f". It takes about {counted(more, 'page fault')} per call, against {number(less)}"
            finding = finding._replace(after=faults, is_cause=True)
        yield finding


def _gains(pair: Contrast, more: Sampled, less: Sampled) -> tuple[Netting, list[Gain]]:
    netting = Netting(more, less, pair.ratio_error)
    gains = netting.gains(MIN_WEIGHT * pair.gap)
    return netting, [gain for gain in gains if _is_telling(pair, gain, more, less)]


def _is_telling(pair: Contrast, gain: Gain, more: Sampled, less: Sampled) -> bool:
    after, before = (side.part(side.own.get(gain.function)) for side in (more, less))
    has_moved = after.shares.mean() - before.shares.mean() > PROCESS_NOISE
    # Samples shift between a caller and its callee when either changes, by far more than a small difference.
    is_shift = gain.amount.value > 2 * pair.gap and before.value > after.value / 4
    return bool(has_moved or pair.least_factor >= MIN_FACTOR_FOR_SAME_SHARE) and not is_shift


def _methods(pair: Contrast) -> Iterator[Finding]:
    if not pair.more.ruby or not pair.less.ruby:
        return
    netting, gains = _gains(pair, pair.more.ruby, pair.less.ruby)
    for gain in gains[:MAX_OF_A_KIND]:
        site, of_line = netting.top_line(gain.function) or (pair.more.ruby.site_of(gain.function), None)
        # A sample is taken at the next check for interrupts, so a line that both sides run gets its callee's time.
        if gain.function == BENCHMARK and site and line_key(site) in pair.less.ruby.lines:
            continue
        yield _placed(pair, "method", f"in {_spoken(gain.function)}{_line_of(site, of_line, gain)}", gain, netting)


def _line_of(site: Row, of_line: Amount | None, gain: Gain) -> str:
    """A method of C is placed by its caller, and one of Ruby by its own hottest line."""
    if not site.get("under"):
        return (
            f", most of all{at(site)}" if of_line and of_line.value >= MIN_SHARE_OF_A_LINE * gain.amount.value else ""
        )
    caller = "" if site["under"] == BENCHMARK else f" by {site['under']}"
    place = caller + (at(site) if of_line else "")
    return f", called{place}" if place else ""


def _placed(pair: Contrast, code: str, where: str, gain: Gain, netting: Netting) -> Finding:
    amount = gain.amount
    sentence = f"{_spends(pair, amount)} {where}"
    if gain.moved_from and gain.moved >= MIN_WEIGHT * amount.value:
        saved = roughly(gain.moved, amount.error)
        sentence += f", net of {saved} that {pair.less.name} spends in its place, most in {_spoken(gain.moved_from)}"
    name, saving = netting.largest_saving
    is_offset = pair.exceeds_gap(amount) and saving > amount.error
    after = f", as {pair.less.name} spends {roughly(saving, amount.error)} more in {_spoken(name)}" if is_offset else ""
    share = Share("that is", amount, _IN_RUBY if code == "method" else _IN_C)
    return Finding(code, sentence, pair.weight(amount.value), share=share, after=after, place=where)


def _spoken(method: str) -> str:
    return "the benchmark's own code" if method == BENCHMARK else method


def _line_of_c(pair: Contrast) -> Finding | None:
    """With all that it calls in Ruby itself, and in other code that has no lines."""
    if not pair.more.native or not pair.less.native:
        return None
    site, amount = Netting(pair.more.native, pair.less.native, pair.ratio_error).top_line() or ({}, None)
    if not amount or not amount.is_sure or pair.weight(amount.value) < LEADING_WEIGHT_IN_C or pair.exceeds_gap(amount):
        return None
    share = Share("that is", amount, _IN_C)
    return Finding(
        "c_line", f"{_spends(pair, amount)}{at(site)}", pair.weight(amount.value), share=share, is_deepest=True
    )


def _c_function(pair: Contrast) -> Finding | None:
    if not pair.more.native or not pair.less.native:
        return None
    netting, gains = _gains(pair, pair.more.native, pair.less.native)
    gain = next((each for each in gains if each.function not in (INTERPRETER, JIT_CODE)), None)
    if not gain:
        return None
    site = pair.more.native.site_of(gain.function)
    # By itself, a function such as memcpy says little.
    under = f", under {site['under']}" if site.get("under") else ""
    finding = _placed(pair, "c_function", f"in {gain.function}{under}", gain, netting)
    # Without lines it is a part of Ruby, which a Rubyist knows better by the method's name.
    return finding._replace(is_deepest=bool(site.get("line")) and finding.weight >= LEADING_WEIGHT_IN_C)


def _new_branch(pair: Contrast) -> Iterator[Finding]:
    """Work that is spread over many methods may still hang from one call."""
    if not (sampled := pair.more.ruby) or not pair.less.ruby:
        return
    netting = Netting(sampled, pair.less.ruby, pair.ratio_error)
    branches = []
    for name in sampled.inclusive.keys() - {BENCHMARK}:
        more, less = netting.branch(name)
        is_spread = sampled.part(sampled.own.get(name)).value < more.value / 2
        # One that holds all of the time is only the variant's own name for the work.
        is_a_part = less.value or more.value < 0.9 * sampled.seconds
        if (
            is_spread
            and is_a_part
            and more.value >= 2 * less.value
            and pair.weight(more.value - less.value) >= 2 * MIN_WEIGHT
        ):
            branches.append((less.value / more.value, name, Amount.between(more, less, pair.ratio_error)))
    if not (branches := [each for each in branches if each[2].is_sure and not pair.exceeds_gap(each[2])]):
        return
    # Of those that are about as new as the newest, this takes the largest gain, which is the outermost call's.
    newest = min(oldness for oldness, _, _ in branches)
    amount, name = max((amount, name) for oldness, name, amount in branches if oldness <= newest + 0.05)
    sentence = f"{_spends(pair, amount)} in {name} and all that it calls"
    yield Finding("branch", sentence, pair.weight(amount.value), share=Share("that is", amount, _IN_RUBY))
