"""The backup file: gzip of a mark and then BSON records, which are a heading and batches of documents."""

import gzip
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import bson
from bson.errors import BSONError
from bson.raw_bson import DEFAULT_RAW_BSON_OPTIONS, RawBSONDocument

from app.errors import InvalidError
from app.storage.connection import Raw

MARK = b"Laurel backup\n"


class Heading(NamedTuple):
    format: int
    taken_at: datetime


class Batch(NamedTuple):
    collection: str
    documents: list[RawBSONDocument]


def write_dump(path: Path, heading: Heading, batches: Iterable[Batch]) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    descriptor, partial = tempfile.mkstemp(".partial", f"{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as packed:
                packed.write(MARK + bson.encode(heading._asdict()))
                for collection, documents in batches:
                    joined = b"".join(each.raw for each in documents)
                    packed.write(bson.encode({"collection": collection, "documents": joined}))
            file.flush()
            os.fsync(file.fileno())
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)


def check_dump(path: Path) -> Heading:
    """Reads to the end, where gzip keeps its checksum."""
    records = _records(path)
    first = next(records, None)
    if first is None:
        raise _unusable(path, "it has no heading")
    for _ in records:
        pass
    return Heading(first["format"], first["taken_at"])


def read_dump(path: Path) -> Iterator[Batch]:
    for record in _records(path):
        if "collection" in record:
            yield Batch(record["collection"], bson.decode_all(record["documents"], DEFAULT_RAW_BSON_OPTIONS))


def _records(path: Path) -> Iterator[Raw]:
    try:
        with gzip.open(path) as packed:
            if packed.read(len(MARK)) != MARK:
                raise _unusable(path, "it does not begin as one")
            yield from bson.decode_file_iter(packed, bson.CodecOptions(tz_aware=True))  # type: ignore[call-overload]
    except (OSError, EOFError, ValueError, zlib.error, BSONError) as error:
        raise _unusable(path, str(error)) from None


def _unusable(path: Path, cause: str) -> InvalidError:
    return InvalidError(f"{path} is not a whole Laurel backup: {cause}.")
