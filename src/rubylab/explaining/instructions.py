"""Findings of which C function executes more instructions, by two counts of each variant."""

from collections.abc import Iterator

from rubylab.explaining.amounts import Amount
from rubylab.explaining.contrast import Contrast, Finding, Share, at, number
from rubylab.explaining.evidence import Row, sums
from rubylab.explaining.places import MAX_OF_A_KIND, MIN_WEIGHT


def find(pair: Contrast) -> Iterator[Finding]:
    if not pair.gap or not pair.again or not (pair.both_have("instructions") and pair.again.both_have("instructions")):
        return
    gains, again = _gains(pair), _gains(pair.again)
    for name in sorted(gains, key=gains.__getitem__, reverse=True)[:MAX_OF_A_KIND]:
        least, most = sorted((gains[name], again.get(name, 0.0)))
        if pair.weight(least) < MIN_WEIGHT:
            break
        counts = " to ".join(dict.fromkeys(number(float(f"{count:.3g}")) for count in (least, most)))
        sentence = f"{pair.more.name} executes {counts} more instructions per call in {name} than {pair.less.name}"
        more, less = (_lines(side.record, name) for side in (pair.more, pair.less))
        line, _ = pair.line_of_excess(more, less, "count")
        after = f". The count grew most{at(line)}" if line else ""
        share = Share("that is", Amount((least + most) / 2, most - least, is_sure=True), frozenset({"code"}))
        yield Finding("instructions", sentence, pair.weight(share.amount.value), share=share, after=after)


def _gains(pair: Contrast) -> dict[str, float]:
    after, before = (
        sums((row["function"], row["count"]) for row in side.record["instructions"]["functions"])
        for side in (pair.more, pair.less)
    )
    return {name: count - before.get(name, 0) for name, count in after.items()}


def _lines(record: Row, function: str) -> list[Row]:
    return [row for row in record["instructions"]["lines"] if row["function"] == function]
