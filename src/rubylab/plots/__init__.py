"""The figures. Each takes a frame and an optional `ax`, and returns the Axes. Saving and showing are the caller's."""

from rubylab.plots.distributions import distribution, tail
from rubylab.plots.live_memory import memory
from rubylab.plots.over_time import gauge, timeline, warmup
from rubylab.plots.profiles import flame, heat, profile_difference, treemap
from rubylab.plots.ratios import forest, seeds
from rubylab.plots.revisions import history
from rubylab.plots.sizes import scaling
from rubylab.plots.trends import trend
from rubylab.plots.values import runs

__all__ = [
    "distribution",
    "flame",
    "forest",
    "gauge",
    "heat",
    "history",
    "memory",
    "profile_difference",
    "runs",
    "scaling",
    "seeds",
    "tail",
    "timeline",
    "treemap",
    "trend",
    "warmup",
]
