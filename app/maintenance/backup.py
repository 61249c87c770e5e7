"""One copy of the whole database as it was at one moment, taken while it serves."""

from collections.abc import Callable, Iterator
from pathlib import Path

from bson.raw_bson import DEFAULT_RAW_BSON_OPTIONS
from pymongo.errors import OperationFailure

from app.errors import UnavailableError
from app.ledger.self_reports import ReportPhoto
from app.maintenance.migrate import Format, stored_kinds
from app.storage.batches import batches
from app.storage.clock import clock
from app.storage.dumps import Batch, Heading, write_dump
from app.storage.history import SNAPSHOT_TOO_OLD, WINDOW, remembered
from app.storage.transactions import hear_from_every_shard, snapshot

BATCH = 2_000
PHOTO_BATCH = 10


def back_up(path: Path, progress: Callable[[int], None]) -> tuple[Heading, int]:
    """Returns the copy's heading and its number of documents."""
    copied = 0

    def everything(keep_up: Callable[[], None]) -> Iterator[Batch]:
        nonlocal copied
        for kind in filter(lambda kind: kind is not Format, stored_kinds()):
            collection = kind.collection().with_options(DEFAULT_RAW_BSON_OPTIONS)
            size = PHOTO_BATCH if kind is ReportPhoto else BATCH
            with collection.find(batch_size=size) as cursor:
                for documents in batches(cursor, size):
                    yield Batch(collection.name, documents)
                    keep_up()
                    progress(copied := copied + len(documents))

    hear_from_every_shard()
    try:
        with remembered() as keep_up, snapshot():
            # The first read fixes the moment.
            heading = Heading(Format.one().version, clock.now())
            write_dump(path, heading, everything(keep_up))
    except OperationFailure as error:
        if error.code != SNAPSHOT_TOO_OLD:
            raise
        raise UnavailableError(
            f"MongoDB forgot the moment of the copy after {copied:,} documents, and no file was written. "
            f"Raise {WINDOW} on every shard, or let Laurel's database user run setParameter. "
            "On Atlas, which has no setParameter, ask Atlas Support to raise it, or restore one of Atlas's "
            "snapshots to a server of your own and back that up."
        ) from None
    return heading, copied
