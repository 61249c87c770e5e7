"""Deliver what waits in the webhook outbox."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from app.actions.webhooks import deliver
from app.journal.outbox import Delivery
from jobs.tasks import Job, Task


def due(now: datetime) -> Iterator[Task]:
    for webhook in Delivery.collection().distinct("webhook", {"due_at": {"$lte": now}}):
        yield Task(f"deliver/{webhook}", partial(deliver, webhook))


JOB = Job("deliver", due, threads=8)
