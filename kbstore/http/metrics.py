"""This module counts requests for Prometheus. Workers count in files, so that any of them can give the totals.

Every label is a route, a status or the name of a served base, and never anything that a caller has made up.
"""

import time
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kbstore.http.catalogue import Catalogue

_BUCKETS = 0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10


class Metric(NamedTuple):
    name: str
    meaning: str
    labels: tuple[str, ...] = ()


METRICS = _REQUESTS, _DECISIONS, _REVISION, _READY = (
    Metric("kbstore_request_seconds", "A histogram of the time of all workers' requests.", ("route", "code")),
    Metric("kbstore_decisions_total", "The cases that all workers have answered.", ("base",)),
    Metric("kbstore_revision", "The revision that answers by default.", ("base",)),
    Metric("kbstore_ready", "1 while the store can be read."),
)
_requests = cache(Histogram(*_REQUESTS, registry=None, buckets=_BUCKETS).labels)
decisions = cache(Counter(*_DECISIONS, registry=None).labels)


class Timed:
    """This times each request. It counts before the response leaves, so that a caller finds its own counted."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()

        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("endpoint"), "__name__", "none")
                _requests(route, message["status"]).observe(time.perf_counter() - start)
            await send(message)

        await self._app(scope, receive, counting)


class _State(Collector):
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield GaugeMetricFamily(_READY.name, _READY.meaning, self._catalogue.is_current)
        revisions = GaugeMetricFamily(_REVISION.name, _REVISION.meaning, labels=_REVISION.labels)
        for name, served in self._catalogue.bases.items():
            if served.default.revision:
                revisions.add_metric([name], served.default.revision)
        yield revisions


def exposition(catalogue: Catalogue) -> bytes:
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    registry.register(_State(catalogue))
    return generate_latest(registry)
