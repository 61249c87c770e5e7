"""Bring payouts in line with new revisions, and credit those that are pending."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from app.actions.payouts.payment import pay_some
from app.results.payouts import periods_to_pay
from jobs.tasks import Job, Task


def due(_now: datetime) -> Iterator[Task]:
    for community, period in periods_to_pay():
        yield Task(community, f"pay/{period}", partial(pay_some, community, period))


JOB = Job("pay", due)
