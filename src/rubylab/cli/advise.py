"""`rubylab advise`: what the gem asks between the stages of a run. It prints the rounds to add, as JSON."""

import json
import math
from argparse import Namespace
from pathlib import Path

from rubylab import readers
from rubylab.cli.compare import judge
from rubylab.stats import sequential

# Kept back from the time that is left, for the next look and for the last rounds' overrun.
RESERVE_SECONDS = 1.0


def main(arguments: Namespace) -> int:
    frame = readers.load(Path(arguments.result))
    (metadata,) = frame.attrs["metadata"].values()
    gate = arguments.planned_looks > 1
    if gate:
        frame = frame.assign(planned_looks=arguments.planned_looks)
    comparisons = judge(frame, arguments)

    growths = {}
    for name, own in comparisons.groupby("benchmark", sort=False):
        if growth := sequential.shortfall(own, metadata["plans"][name]["rounds"], arguments.precision, gate=gate):
            growths[name] = growth
    seconds_each = max(arguments.seconds - RESERVE_SECONDS, 0) / max(len(growths), 1)
    seeds = len(metadata["settings"].get("seeds", [1]))
    names = [benchmark["name"] for benchmark in metadata["study"]["benchmarks"]]

    advice = []
    for name, growth in growths.items():
        plan = metadata["plans"][name]
        # Whole cycles of the seeds, in which every lane is busy.
        step = math.lcm(seeds, plan.get("lanes", 1))
        affordable = int(seconds_each / plan["seconds_per_round"]) // step * step
        looks_left = max(arguments.planned_looks - plan.get("look", 1), 0) if gate else None
        rounds = sequential.more_rounds(sequential.Stage(plan["rounds"], affordable, looks_left), growth)
        rounds = math.ceil(rounds / step) * step
        advice.append(
            {"benchmark": names.index(name), "rounds": rounds, "seconds_per_round": plan["seconds_per_round"]}
        )
    print(json.dumps(advice))
    return 0
