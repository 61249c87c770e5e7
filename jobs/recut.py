"""Cut new bands for tables that have outgrown theirs."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from app.standings.bands import Tally
from app.standings.recutting import recut
from jobs.tasks import Job, Task


def due(_now: datetime) -> Iterator[Task]:
    crowded = Tally.collection().find({"is_crowded": True}, ["community", "board", "table"])
    for community, board, table in {(each["community"], each["board"], each["table"]) for each in crowded}:
        yield Task(community, f"recut/{table}", partial(recut, community, board, table))


JOB = Job("recut", due, threads=1)
