"""Bring the places in the rounds of large tables up to date."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from app.standings.pending_places import tables_awaiting_places
from app.standings.places import place_once
from jobs.tasks import Job, Task


def due(_now: datetime) -> Iterator[Task]:
    for community, board, table in tables_awaiting_places():
        yield Task(community, f"places/{table}", partial(place_once, community, board, table))


JOB = Job("places", due)
