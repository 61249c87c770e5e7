"""Cut new buckets for tables that have outgrown theirs."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from bson import ObjectId

from app.actions.standings.summaries import prepare_growing_table
from app.standings.buckets import Tally
from app.standings.rebalance import rebalance
from jobs.tasks import Job, Task


def due(_now: datetime) -> Iterator[Task]:
    crowded = Tally.collection().find({"is_crowded": True}, ["community", "board", "table"])
    for community, board, table in {(each["community"], each["board"], each["table"]) for each in crowded}:
        yield Task(community, f"rebalance/{table}", partial(_rebalance, community, board, table))


def _rebalance(community: ObjectId, board: ObjectId, table: str) -> None:
    """A table is first cut shortly before it is too large to read within a request."""
    prepare_growing_table(board, table)
    rebalance(community, board, table)


# The name is a label in /metrics, so it stays as released.
JOB = Job("recut", due, threads=1)
