"""Reduces the requests of one server run to its metrics. The run is the replicate: its clients share one server."""

from http import HTTPStatus
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubylab.notes import Note
from rubylab.notes import measuring as says
from rubylab.readers.reading import Run, Series, Value

PERCENTILES = (50, 90, 99)
# The clients share one core. Past this share of it, or of the server's CPU time, they shape the result.
CLIENT_BUSY = 0.5


def summary(latencies: NDArray[np.float64], clients: NDArray[np.int32], seconds: float | None = None) -> list[Value]:
    """Without `seconds`, the run lasted as long as its slowest client."""
    totals = np.bincount(clients, weights=latencies)
    points = np.percentile(latencies, PERCENTILES)
    return [
        Value.of("throughput", len(latencies) / (seconds or totals.max())),
        *(Value.of(f"latency_p{rank}", point) for rank, point in zip(PERCENTILES, points, strict=True)),
        Value.of("client_total", float(np.median(totals[totals > 0]))),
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


def diagnose(variant: str, processes: list[dict[str, Any]]) -> list[Note]:
    def total(field: str) -> float:
        return float(sum(process[field] or 0 for process in processes))

    findings = []
    client, server, seconds = total("client_cpu_seconds"), total("server_cpu_seconds"), total("load_seconds")
    # At a fixed rate the client does not set the pace, so only its share of the clock matters.
    rivals_the_server = server and client > CLIENT_BUSY * server and not processes[0]["rate"]
    if client > CLIENT_BUSY * seconds or rivals_the_server:
        findings.append(says.client_busy(variant=variant, busy_share=client / seconds))
    statuses = np.concatenate([process["requests"]["status"] for process in processes])
    if refused := int((statuses >= HTTPStatus.BAD_REQUEST).sum()):
        findings.append(says.requests_refused(variant=variant, refused=refused, requests=len(statuses)))
    return findings
