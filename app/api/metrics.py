"""`/metrics`, for Prometheus."""

import hmac
import os
from collections.abc import Iterator, Mapping
from typing import Any

import pymongo
from flask import Blueprint, Response
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from app.errors import UnauthenticatedError
from app.http.callers import bearer_token
from app.http.observing import REGISTRY
from app.queries.oversight.attention import needing_attention
from app.settings import settings
from app.standings.recount import total_drift
from app.storage.clock import clock
from app.storage.leases import failing_tasks
from app.storage.outages import is_outage

# Under Prometheus's own ten, so that a scrape reports a database that is away.
PATIENCE_SECONDS = 8

routes = Blueprint("metrics", __name__)


@routes.get("/metrics")
def metrics() -> Response:
    token = settings().metrics_token
    if not token or not hmac.compare_digest(token.encode(), (bearer_token() or "").encode()):
        raise UnauthenticatedError("Set LAUREL_METRICS_TOKEN, and send it as a bearer token.")
    text = generate_latest(_requests()) + generate_latest(_Database())
    return Response(text, content_type="text/plain; version=0.0.4; charset=utf-8")


def _requests() -> Collector:
    """Of all workers, where they have a folder to count in; else of this process."""
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        return MultiProcessCollector(CollectorRegistry())
    return REGISTRY


class _Database(Collector):
    """Read at each scrape, and so the same on every node."""

    def collect(self) -> list[Metric]:
        try:
            with pymongo.timeout(PATIENCE_SECONDS):
                found = list(_state())
        except Exception as error:
            if not is_outage(error):
                raise
            found = []
        return [
            GaugeMetricFamily("laurel_database_up", "Whether MongoDB answered.", int(bool(found))),
            *found,
        ]


def _state() -> Iterator[Metric]:
    attention = needing_attention(clock.now())
    backlogs = attention.backlogs.values()
    yield GaugeMetricFamily(
        "laurel_overdue_periods",
        "Periods that should have been archived, and given their payouts, by now.",
        attention.overdue_periods,
    )
    yield GaugeMetricFamily(
        "laurel_outdated_periods",
        "Closed periods whose scores have changed, and that nobody has corrected or accepted.",
        attention.outdated_periods,
    )
    yield GaugeMetricFamily(
        "laurel_failing_tasks", "Tasks of the jobs whose last try failed.", len(failing_tasks())
    )
    yield _gauges(
        "laurel_unsettled_payouts", "Payouts that are unpaid or overpaid.", "state", attention.payouts
    )
    yield _gauges(
        "laurel_webhook_backlog",
        "Deliveries that have not reached their receiver.",
        "state",
        {
            "waiting": sum(each.pending - each.retrying for each in backlogs),
            "retrying": sum(each.retrying for each in backlogs),
            "failed": sum(each.failed for each in backlogs),
        },
    )
    yield CounterMetricFamily(
        "laurel_drift", "Rows and bucket sizes that recounts had to repair.", total_drift()
    )
    yield _gauges(
        "laurel_job_last_run_timestamp_seconds",
        "When each job last looked for work.",
        "task",
        {job: at.timestamp() for job, at in attention.jobs_ran_at.items()},
    )


def _gauges(name: str, meaning: str, label: str, values: Mapping[Any, float]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([str(key)], value)
    return family
