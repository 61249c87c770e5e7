"""Draw up the payouts of new revisions, and credit those that are pending."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from app.actions.paying import pay_period
from app.results.payouts import Payout
from app.results.periods import Period
from app.rules.payouts import PayoutState
from jobs.tasks import Job, Task


def due(_now: datetime) -> Iterator[Task]:
    pending = Payout.collection().distinct("period", {"state": PayoutState.PENDING})
    unpaid = {"$or": [{"is_undrawn": True}, {"_id": {"$in": pending}}]}
    for period in Period.collection().find(unpaid, ["community"], sort=[("end", 1)]):
        yield Task(f"pay/{period['_id']}", partial(pay_period, period["community"], period["_id"]))


JOB = Job("pay", due)
