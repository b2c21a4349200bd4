"""`rubylab doctor`: what is set up, and how small a change this machine can show."""

import importlib.util
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

import pandas as pd
from scipy.stats import t as student

from rubylab import harness, measuring, readers, stats, units

BUDGET = 10
STUDY = """
Rubylab.study("doctor") do |s|
  s.variant "one"
  s.variant "other"
  s.benchmark "identical code", setup: "words = Array.new(200) { rand.to_s }", code: "words.map(&:reverse).sort"
end
"""


def main(arguments: Namespace) -> int:  # noqa: ARG001 -- every command takes them
    findings = harness.call("doctor")
    kernel = Path(sys.prefix, "share", "jupyter", "kernels", "ruby").is_dir() and importlib.util.find_spec("jupyterlab")
    print(*findings, sep="\n")
    print(
        "ok       JupyterLab with the Ruby kernel" if kernel else "missing  notebooks: run `make setup` in a checkout"
    )
    print(f"\nMeasuring identical code on both sides for {BUDGET} s", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "doctor.rb")
        study.write_text(STUDY)
        options = {"budget": BUDGET, "output": study.with_suffix(".json"), "quiet": True}
        print(describe_noise(readers.load(measuring.measure(study, options))))
    return 0


def describe_noise(frame: pd.DataFrame) -> str:
    row = stats.compare(frame).iloc[0]
    times, walls = (frame.loc[frame["metric"] == metric, "value"] for metric in ("time", "wall_time"))
    visible = (student.ppf(0.975, row["df"]) + student.ppf(0.8, row["df"])) * row["se"]
    lines = [
        f"One call took from {units.quantity(times.min(), 's')} to {units.quantity(times.max(), 's')} by process: "
        "that is the noise that a tool without interleaving sees.",
        f"In {row['n']} paired rounds the ratio was {row['ratio']:.4f} (95% CI {row['low']:.4f}-{row['high']:.4f}).",
        f"In {BUDGET} s this machine can see a change of about {visible:.1%}, four times in five.",
    ]
    if len(walls) and (stolen := 1 - times.sum() / walls.sum()) > 0.05:
        lines.append(
            f"Other programs took {stolen:.0%} of the core. That time was left out, but closing them would help."
        )
    return "\n".join(lines)
