"""Whether rubylab's ratio is the one that plain Ruby processes give, over unlike pairs. Takes about half an hour."""

import math

import numpy as np

from bench import reference
from bench.pairs import PAIRS, Pair
from bench.tools import Observation, literal, progress, with_rubylab
from rubylab.report.markup import Grid
from rubylab.stats.intervals import paired_t

# The reference goes on until its interval is this narrow on either side, within these numbers of long runs.
PRECISION = 0.01
MIN_LONG_RUNS, MAX_LONG_RUNS = 12, 80
VERY_CLOSE, CLOSE, FAR = 0.01, 0.03, 0.10


def measure() -> list[Observation]:
    return [measure_pair(pair) for pair in PAIRS]


def measure_pair(pair: Pair) -> Observation:
    """The machine's speed moves a ratio of unlike work, so the reference stands right before and after ours."""
    progress(pair.name)
    before = _long_runs(pair, [], share=0.5)
    options = (_variant_options(pair, pair.flags[0]), _variant_options(pair, pair.flags[1]))
    ours = with_rubylab(reference.whole_setup(pair), pair.codes, None, options=options)
    return {"pair": pair.name, "long_runs": _long_runs(pair, before, share=1.0), "runs_before": len(before)} | ours


def _long_runs(pair: Pair, earlier: list[list[float]], share: float) -> list[list[float]]:
    """With the `earlier` ones, that share of the runs that the reference needs."""
    runs = list(earlier)
    while len(runs) < share * MAX_LONG_RUNS:
        if len(runs) >= share * MIN_LONG_RUNS:
            _, low, high = _ratio(runs)
            if math.log(high / low) / 2 <= PRECISION / math.sqrt(share):
                break
        runs += reference.long_runs(pair)
    return runs


def _ratio(long_runs: list[list[float]]) -> tuple[float, float, float]:
    times = np.array(long_runs)
    shift = paired_t(np.log(times[:, 1] / times[:, 0]))
    return math.exp(shift.estimate), math.exp(shift.low), math.exp(shift.high)


def _variant_options(pair: Pair, flags: str) -> str:
    options = [f"flags: %w[{flags}]"]
    if pair.in_forum:
        options.append(f"bundle: {literal(reference.forum()['variant']['bundle'])}")
    return ", ".join(options)


def tables(observations: list[Observation]) -> list[Grid]:
    judged = [each | _against_reference(each) for each in observations]
    return [_pairs(judged), _counts(judged)]


def _against_reference(observation: Observation) -> Observation:
    ratio, low, high = _ratio(observation["long_runs"])
    overlaps = observation["low"] <= high and low <= observation["high"]
    runs, cut = observation["long_runs"], observation["runs_before"]
    drift = _ratio(runs[cut:])[0] / _ratio(runs[:cut])[0] - 1
    off = observation["ratio"] / ratio - 1
    return {"reference": (ratio, low, high), "off": off, "overlaps": overlaps, "drift": drift}


def _pairs(judged: list[Observation]) -> Grid:
    interval = "{:#.3g} ({:#.3g}-{:#.3g})".format
    rows = [
        [
            each["pair"],
            interval(each["ratio"], each["low"], each["high"]),
            interval(*each["reference"]),
            f"{each['off']:+.1%}",
            "yes" if each["overlaps"] else "no",
            f"{each['n']:.0f}",
            f"{each['seconds']:.0f} s",
            ", ".join(dict.fromkeys(each["cautions"])) or "-",
        ]
        for each in judged
    ]
    header = ["pair", "rubylab (95% CI)", "long runs (95% CI)", "off by", "overlap", "rounds", "took", "cautions"]
    return Grid(header, rows, frozenset(header[1:-1]))


def _counts(judged: list[Observation]) -> Grid:
    counts = {
        f"within {CLOSE:.0%}, or the intervals overlap": [abs(e["off"]) <= CLOSE or e["overlaps"] for e in judged],
        f"within {CLOSE:.0%}": [abs(each["off"]) <= CLOSE for each in judged],
        f"within {VERY_CLOSE:.0%}": [abs(each["off"]) <= VERY_CLOSE for each in judged],
        f"more than {FAR:.0%} off, with no caution": [abs(e["off"]) > FAR and not e["cautions"] for e in judged],
        f"the long runs after ours, within {CLOSE:.0%} of those before": [abs(e["drift"]) <= CLOSE for e in judged],
    }
    rows = [[title, f"{sum(flags)} of {len(flags)}"] for title, flags in counts.items()]
    return Grid(["against the long runs", "pairs"], rows, frozenset({"pairs"}))
