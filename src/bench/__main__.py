"""Runs the named parts (default: all), keeps their raw observations in data/runs, and prints their tables."""

import importlib
import json
import sys

from bench.tools import RUNS
from rubylab.report.markup import as_markdown

PARTS = (
    "accuracy",
    "harness",
    "patches",
    "memory",
    "quick",
    "why",
    "history",
    "nights",
    "sizes",
    "hunts",
    "analysis",
    "escaper",
    "course",
    "server",
    "projects",
    "suites",
    "scripts",
)

for name in sys.argv[1:] or PARTS:
    if name not in PARTS:
        sys.exit(f"there is no part {name!r}; choose from {', '.join(PARTS)}")
    part = importlib.import_module(f"bench.{name}")
    observations = part.measure()
    (RUNS / f"bench-{name}.json").write_text("[" + "\n,".join(map(json.dumps, observations)) + "\n]\n")
    print("\n".join(as_markdown(grid) for grid in part.tables(observations)))
