"""What forked.py's parent process does once for all commands."""

import gc
import importlib

import scipy.stats  # noqa: F401

from rubylab.report import for_ruby

for name in ("compare", "report", "history", "bisect", "profile", "why_output"):
    importlib.import_module(f"rubylab.cli.{name}")
for_ruby.prepare()
gc.freeze()
