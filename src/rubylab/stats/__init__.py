"""The statistics. Every function takes frames and returns a DataFrame, and none knows of files or figures.

The unit of replication is the run. Samples inside a run are first reduced to one value for it.
"""

from rubylab.stats.comparison import compare
from rubylab.stats.latency import client_totals, percentiles, throughput
from rubylab.stats.means import geometric_mean
from rubylab.stats.nights import steps
from rubylab.stats.scaling import cliffs, crossovers, growth
from rubylab.stats.seeds import seed_effect, seed_ratios
from rubylab.stats.summaries import compare_summaries, summarize
from rubylab.stats.trends import speed_index
from rubylab.stats.variance import rounds_needed, variance_components
from rubylab.stats.warmup import break_even, warmup

__all__ = [
    "break_even",
    "client_totals",
    "cliffs",
    "compare",
    "compare_summaries",
    "crossovers",
    "geometric_mean",
    "growth",
    "percentiles",
    "rounds_needed",
    "seed_effect",
    "seed_ratios",
    "speed_index",
    "steps",
    "summarize",
    "throughput",
    "variance_components",
    "warmup",
]
