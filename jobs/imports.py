"""Check, write and void uploaded files. One that a restart cuts short begins again."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from bson import ObjectId

from app.importing.running import SILENCE_OF_A_DEAD_COMMAND, run_upload
from app.importing.scores.voiding import void_some
from app.importing.stored.records import RUNNING, Import, State
from app.storage.clock import clock
from jobs.tasks import Job, Task, stopping


def due(now: datetime) -> Iterator[Task]:
    writing: set[ObjectId] = set()
    for record in Import.each("id", state__in=RUNNING):
        if _is_with_command(record, now):
            continue
        # A later file may replace the rows of an earlier one, so a community's are written in turn.
        if record.state is not State.CHECKING:
            if record.community in writing:
                continue
            writing.add(record.community)
        yield Task(record.community, f"import/{record.id}", partial(_advance, record.id))


def _advance(identifier: ObjectId) -> bool:
    record = Import.one(id=identifier)
    if record.state is State.VOIDING:
        return void_some(record)
    if record.state in RUNNING and record.chunks:
        run_upload(record, stopping.is_set)
    elif record.state in RUNNING and not _is_with_command(record, clock.now()):
        record.advance(state=State.INTERRUPTED, stage=None)
    return False


def _is_with_command(record: Import, now: datetime) -> bool:
    is_alive = now - record.updated_at < SILENCE_OF_A_DEAD_COMMAND
    return record.state is State.IMPORTING and not record.chunks and is_alive


JOB = Job("imports", due)
