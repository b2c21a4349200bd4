"""What the gem asks between the stages of a run: which benchmarks need how many more rounds."""

import math
from pathlib import Path
from typing import Any

from rubylab import readers, stats
from rubylab.judging import Judging
from rubylab.stats import sequential

# Kept back from the time that is left, for the next look and for the last rounds' overrun.
RESERVE_SECONDS = 1.0


def advise(
    path: str, seconds_left: float, precision: float | None, planned_looks: int, judging: dict[str, Any]
) -> list[dict[str, float]]:
    frame = readers.load(Path(path))
    (metadata,) = frame.attrs["metadata"].values()
    gate = planned_looks > 1
    if gate:
        frame = frame.assign(planned_looks=planned_looks)
    comparisons = stats.compare(frame, **Judging.of(judging).of_compare)

    growths = {}
    for name, own in comparisons.groupby("benchmark", sort=False):
        if growth := sequential.shortfall(
            own.to_dict("records"), metadata["plans"][name]["rounds"], precision, gate=gate
        ):
            growths[name] = growth
    seconds_each = max(seconds_left - RESERVE_SECONDS, 0) / max(len(growths), 1)
    seeds = len(metadata["settings"].get("seeds", [1]))
    names = [benchmark["name"] for benchmark in metadata["study"]["benchmarks"]]

    advice = []
    for name, growth in growths.items():
        plan = metadata["plans"][name]
        # Whole cycles of the seeds, in which every lane is busy.
        step = math.lcm(seeds, plan["lanes"])
        affordable = int(seconds_each / plan["seconds_per_round"]) // step * step
        looks_left = max(planned_looks - plan["look"], 0) if gate else None
        rounds = sequential.more_rounds(sequential.Stage(plan["rounds"], affordable, looks_left), growth)
        rounds = math.ceil(rounds / step) * step
        advice.append(
            {"benchmark": names.index(name), "rounds": rounds, "seconds_per_round": plan["seconds_per_round"]}
        )
    return advice
