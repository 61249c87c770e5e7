"""An upload's file, totals, changes and problems, for any node to read. They name people, so they expire."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TypeVar

from bson import ObjectId
from mongoengine import BinaryField, DateTimeField, IntField, ObjectIdField

from app.errors import InvalidError
from app.importing.stored.records import Import
from app.storage.batches import batches
from app.storage.connection import Raw
from app.storage.documents import Stored, derived_id, from_bytes, replacing, to_bytes, value_field

T = TypeVar("T")

KEPT_FOR = timedelta(days=7)
# Small, because a backup holds thousands of documents in memory at once.
CHUNK_BYTES = 32 * 1024
CHUNK_ITEMS = 200


class Attachment(StrEnum):
    FILE = "file"
    TOTALS = "totals"
    PROBLEMS = "problems"
    CHANGES = "changes"


class Chunk(Stored):
    community: ObjectId = ObjectIdField(required=True)
    import_id: ObjectId = ObjectIdField(required=True)
    attachment: Attachment = value_field(Attachment, required=True)
    number: int = IntField(required=True)
    data: bytes = BinaryField(required=True)
    expires_at: datetime = DateTimeField(required=True)

    meta = {
        "collection": "import_chunks",
        "indexes": [
            ("community", "import_id", "attachment", "number"),
            {"fields": ["expires_at"], "expireAfterSeconds": 0},
        ],
    }


def store_file(record: Import, file: IO[bytes]) -> int:
    """Returns how many chunks it has."""
    return _store(record, Attachment.FILE, iter(partial(file.read, CHUNK_BYTES), b""))


@contextmanager
def stored_file(record: Import) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        path, count = Path(folder, "upload"), 0
        with path.open("wb") as file:
            for chunk in _read(record, Attachment.FILE):
                file.write(chunk)
                count += 1
        if count != record.chunks:
            raise InvalidError("The file is no longer kept. Upload it again.", "FILE_EXPIRED")
        yield path


def store_list(record: Import, attachment: Attachment, items: Iterable[object]) -> None:
    _store(record, attachment, map(to_bytes, batches(items, CHUNK_ITEMS)))


def read_list(
    record: Import, attachment: Attachment, kind: type[T], offset: int, limit: int
) -> tuple[list[T], int]:
    """A page, and how many items there are."""

    def items(first: int, last: int) -> list[T]:
        chunks = _read(record, attachment, number={"$gte": first, "$lte": last})
        return [item for chunk in chunks for item in from_bytes(chunk, list[kind])]  # type: ignore[valid-type]

    page = items(offset // CHUNK_ITEMS, (offset + limit - 1) // CHUNK_ITEMS)[offset % CHUNK_ITEMS :][:limit]
    full = max(Chunk.collection().count_documents(_owner(record) | {"attachment": attachment}) - 1, 0)
    return page, full * CHUNK_ITEMS + len(items(full, full))


def discard(record: Import, *attachments: Attachment) -> None:
    Chunk.collection().delete_many(_owner(record) | {"attachment": {"$in": attachments}})


def _store(record: Import, attachment: Attachment, chunks: Iterable[bytes]) -> int:
    discard(record, attachment)
    common = _owner(record) | {"attachment": attachment, "expires_at": record.created_at + KEPT_FOR}
    count = 0
    for batch in batches(enumerate(chunks), 100):
        documents = (
            common | {"_id": derived_id(record.id, attachment, number), "number": number, "data": data}
            for number, data in batch
        )
        Chunk.collection().bulk_write(list(map(replacing, documents)))
        count += len(batch)
    return count


def _read(record: Import, attachment: Attachment, **conditions: object) -> Iterator[bytes]:
    query = _owner(record) | {"attachment": attachment, **conditions}
    return (chunk["data"] for chunk in Chunk.collection().find(query, sort=[("number", 1)], batch_size=100))


def _owner(record: Import) -> Raw:
    return {"community": record.community, "import_id": record.id}
