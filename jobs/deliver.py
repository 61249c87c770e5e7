"""Deliver what waits in the webhook outbox."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from app.actions.webhooks.delivery import deliver_some
from app.journal.outbox import webhooks_with_due_deliveries
from jobs.tasks import Job, Task


def due(now: datetime) -> Iterator[Task]:
    for community, webhook in webhooks_with_due_deliveries(now):
        yield Task(community, f"deliver/{webhook}", partial(deliver_some, webhook))


JOB = Job("deliver", due, threads=8)
