"""How exact a Rails comparison is, what the client costs, and our throughput beside wrk's. Takes about four minutes."""

import json
from pathlib import Path

import numpy as np

import rubylab
from bench.tools import Observation, ruby, run_study, scratch
from rubylab.report.markup import Grid

IDENTICAL = """Rubylab.study("identical") do |s|
  %w[a b].each { s.variant _1, **Rubylab::Workloads.forum_variant }
  s.server "forum", **Rubylab::Workloads.forum
end"""


def measure() -> list[Observation]:
    with scratch() as folder:
        result, cost = run_study(folder, IDENTICAL, "--budget=175")
        row = rubylab.compare(rubylab.load(result)).iloc[0]
        rounds = [record for record in json.loads(result.read_text())["records"] if record["type"] == "round"]
    cpu = {
        name: sum(each[name] for record in rounds for each in record["processes"])
        for name in ("client_cpu_seconds", "server_cpu_seconds")
    }
    identical = {name: float(row[name]) for name in ("ratio", "low", "high", "n", "baseline_value")}
    return [identical | cpu | cost | {"beside_wrk": json.loads(ruby(Path(__file__).with_name("beside_wrk.rb")))}]


def tables(observations: list[Observation]) -> list[Grid]:
    seen = observations[0]
    by_rubylab, by_wrk = np.array(seen["beside_wrk"]).T
    rows = [
        [
            f"identical variants, {seen['n']:.0f} rounds in {seen['seconds']:.0f} s",
            f"{seen['ratio']:.3f} (95% CI {seen['low']:.3f}-{seen['high']:.3f})",
        ],
        ["half-width of that interval", f"{(seen['high'] - seen['low']) / 2:.1%}"],
        ["throughput of the mixed scenario", f"{seen['baseline_value']:.0f} req/s"],
        ["the client's CPU time over the server's", f"{seen['client_cpu_seconds'] / seen['server_cpu_seconds']:.1%}"],
        [
            f"one URL, ours and wrk's, {len(by_rubylab)} turns each",
            f"{by_rubylab.mean():.0f} and {by_wrk.mean():.0f} req/s ({by_rubylab.mean() / by_wrk.mean():.2f})",
        ],
    ]
    return [Grid(["what", "measured"], rows)]
