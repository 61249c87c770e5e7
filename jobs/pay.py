"""Bring payouts in line with new revisions, credit those that are pending, and end overdue claims."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from app.actions.payouts.deadlines import expire_claims
from app.actions.payouts.payment import pay_some, pay_together
from app.results.payouts import periods_to_pay, periods_with_overdue_claims
from jobs.tasks import Job, Task


def due(now: datetime) -> Iterator[Task]:
    for community, period in periods_to_pay():
        yield Task(community, f"pay/{period}", partial(pay_some, community, period), pay_together, period)
    for community, period in periods_with_overdue_claims(now):
        yield Task(community, f"claims/{period}", partial(expire_claims, community, period))


JOB = Job("pay", due)
