"""Reduces the requests of one server run to its metrics. The run is the replicate: its clients share one server."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubylab.readers.reading import Run, Series, Value

PERCENTILES = (50, 90, 99)
# The clients share one core. Past this share of it, or of the server's CPU time, they shape the result.
CLIENT_BUSY = 0.5


def summary(latencies: NDArray[np.float64], clients: NDArray[np.int32], seconds: float | None = None) -> list[Value]:
    """Without `seconds`, the run lasted as long as its slowest client."""
    totals = np.bincount(clients, weights=latencies)
    points = np.percentile(latencies, PERCENTILES)
    return [
        Value("throughput", "req/s", len(latencies) / (seconds or totals.max()), "higher"),
        *(Value(f"latency_p{rank}", "s", point) for rank, point in zip(PERCENTILES, points, strict=True)),
        Value("client_total", "s", float(np.median(totals[totals > 0]))),
    ]


def fill_from_server(run: Run, process: dict[str, Any], round_start: float) -> None:
    requests = process["requests"]
    latencies = np.asarray(requests["latency_us"]) / 1e6
    clients = np.asarray(requests["client"], dtype=np.int32)
    at = round_start + np.asarray(requests["at_us"]) / 1e6
    warmup = process["warmup_requests"]
    values = summary(latencies[warmup:], clients[warmup:], process["load_seconds"])
    # At a fixed rate the throughput is what was asked for, so latency is the answer.
    run.values += [*values[1:], values[0]] if process["rate"] else values
    for phase, part in [("warmup", slice(warmup)), ("measure", slice(warmup, None))]:
        run.series.append(Series("latency", latencies[part], phase=phase, at=at[part], client=clients[part]))


def diagnose(processes: list[dict[str, Any]]) -> list[str]:
    if not processes:
        return []
    findings = []
    client, server, seconds = (
        sum(process[name] or 0 for process in processes)
        for name in ("client_cpu_seconds", "server_cpu_seconds", "load_seconds")
    )
    if client > CLIENT_BUSY * seconds or (server and client > CLIENT_BUSY * server and not processes[0]["rate"]):
        findings.append(
            f"may be held back by the client, which was busy for {client / seconds:.0%} of the load; differences "
            "will look too small, so measure heavier requests"
        )
    statuses = np.concatenate([process["requests"]["status"] for process in processes])
    if refused := int((statuses >= 400).sum()):
        findings.append(f"answered {refused} of {len(statuses)} requests with a 4xx status; check the scenario")
    return findings
