"""The Prometheus metrics. No label value comes from a request."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class ServerMetrics:
    """The collectors of one server, in their own registry."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.request_count = Counter(
            "xentail_requests", "Completed requests.", ["path", "status"], registry=registry
        )
        self.request_latency = Histogram(
            "xentail_request_seconds",
            "Latency of successful requests.",
            ["path"],
            buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120, 600),
            registry=registry,
        )
        self.verdict_count = Counter(
            "xentail_verdicts", "Verdicts on pairs.", ["label"], registry=registry
        )
        self.waiting_count = Gauge(
            "xentail_waiting_requests", "Queued requests.", ["lane"], registry=registry
        )
        self.running_count = Gauge(
            "xentail_running_requests", "Requests in progress.", ["lane"], registry=registry
        )
        self.batch_size = Histogram(
            "xentail_batch_requests",
            "Short requests per batch.",
            buckets=(1, 2, 4, 8, 16, 32, 64, 128),
            registry=registry,
        )
