"""Work out the summaries of large tables."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from app.actions.standings.summaries import renew_summary
from app.results.summaries import LONGEST_PAUSE, StoredSummary
from app.storage.clock import wait_is_over
from jobs.tasks import Job, Task


def due(now: datetime) -> Iterator[Task]:
    ready = wait_is_over("due_at", now, LONGEST_PAUSE)
    for each in StoredSummary.collection().find(ready, ["community"], sort=[("due_at", 1)]):
        community, summary = each["community"], each["_id"]
        yield Task(community, f"summarise/{summary}", partial(renew_summary, community, summary))


JOB = Job("summarise", due)
