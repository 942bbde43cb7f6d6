"""What /metrics shows."""

import os

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest, multiprocess

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # where several workers add up their counts
SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self.requests = Counter("ksent_requests", "Requests answered", ["route", "status"], registry=registry)
        self.seconds = Histogram(
            "ksent_request_seconds", "Time to answer", ["route"], buckets=SECONDS, registry=registry
        )
        self.batches = Histogram(
            "ksent_batch_texts", "Texts run together", buckets=[4**power for power in range(7)], registry=registry
        )
        ProcessCollector(registry=registry)

    def text(self) -> bytes:
        if SHARED_FOLDER not in os.environ:
            return generate_latest(self._registry)
        shared = CollectorRegistry()
        multiprocess.MultiProcessCollector(shared)
        return generate_latest(shared)
