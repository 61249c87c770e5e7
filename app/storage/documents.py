"""The base of every stored document, and how typed values go in and out of one."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import Enum
from functools import cache
from hashlib import sha256
from typing import Any, ClassVar, Self, TypeVar

import mongoengine
import msgspec
from bson import Int64, ObjectId
from mongoengine.base import BaseField
from mongoengine.queryset.transform import query
from pymongo import ReplaceOne
from pymongo.collection import Collection
from pymongo.database import Database
from pymongo.write_concern import WriteConcern

from app.rules.numbers import Amount
from app.storage.connection import Raw, database, is_sharded
from app.storage.transactions import is_transacting

T = TypeVar("T")

_NATIVE = (datetime, ObjectId, bytes)


def pack(value: object) -> Any:
    """A typed value as BSON. Amounts become decimal text, which is exact at any size."""
    return msgspec.to_builtins(value, builtin_types=_NATIVE, enc_hook=_encode, str_keys=True)


def unpack(stored: object, kind: type[T]) -> T:
    return msgspec.convert(stored, kind, dec_hook=_decode)


def to_bytes(value: object) -> bytes:
    """For a temporary file or another process, and never for the database."""
    return msgspec.msgpack.encode(value, enc_hook=_encode)


def from_bytes(blob: bytes, kind: type[T]) -> T:
    return _decoder(kind).decode(blob)  # type: ignore[arg-type,no-any-return]


@cache
def _decoder(kind: type) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind, dec_hook=_decode)


def to_json_bytes(value: object) -> bytes:
    """For what can be worked out again, and may hold integers of any size."""
    return msgspec.json.encode(value, enc_hook=_encode)


def from_json_bytes(blob: bytes | msgspec.Raw, kind: type[T]) -> T:
    return _json_decoder(kind).decode(blob)  # type: ignore[arg-type,no-any-return]


@cache
def _json_decoder(kind: type) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind, dec_hook=_decode)


def replacing(document: Raw) -> ReplaceOne[Raw]:
    """Store a document under its id. By id alone it needs no query plan, but a router needs the shard key."""
    names = ("community", "_id") if is_sharded() else ("_id",)
    return ReplaceOne({name: document[name] for name in names}, document, upsert=True)


def object_id(text: str) -> ObjectId | None:
    return ObjectId(text) if len(text) == 24 and ObjectId.is_valid(text) else None


def derived_id(*parts: object) -> ObjectId:
    """An id that every process works out alike, whether or not its document exists yet."""
    return ObjectId(sha256("/".join(map(str, parts)).encode()).digest()[:12])


def _encode(value: object) -> object:
    if isinstance(value, Amount):
        return str(value)
    if isinstance(value, Int64):
        return int(value)
    raise TypeError(f"A {type(value).__name__} cannot be stored.")


def _decode(kind: type, stored: Any) -> object:
    return Amount.parse(stored) if kind is Amount and isinstance(stored, str) else stored


class ValueField(BaseField):  # type: ignore[misc]
    """Holds an immutable value of the given type: a struct, an enum, an amount or a tuple of them."""

    def __init__(self, kind: Any, **options: Any) -> None:
        super().__init__(**options)
        self.kind = kind

    def to_python(self, value: object) -> object:
        is_unpacked = isinstance(value, msgspec.Struct | tuple | Amount | Enum)
        return value if is_unpacked or value is None else unpack(value, self.kind)

    def to_mongo(self, value: object) -> object:
        return pack(value)

    def lookup_member(self, name: str) -> "ValueField":
        """So that an index can name a part of the value."""
        return ValueField(Any, db_field=name)

    def prepare_query_value(self, _operator: str, value: object) -> object:
        return pack(value)


def value_field(kind: Any, **options: Any) -> Any:
    return ValueField(kind, **options)


class Stored(mongoengine.Document):  # type: ignore[misc]
    id: ObjectId

    # Migrations build the indexes; unknown fields are let through, since migrations load old shapes.
    meta: ClassVar[dict[str, Any]] = {"abstract": True, "auto_create_index": False, "strict": False}

    @classmethod
    def collection(cls) -> Collection[Raw]:
        """For hot paths, where building a Document for each row would cost more than the query."""
        return cls._get_collection()

    @classmethod
    def _get_db(cls) -> Database[Raw]:
        return database()

    @classmethod
    def _get_collection(cls) -> Collection[Raw]:
        # A transaction refuses write concerns, and pymongo drops them only for a session that is passed.
        concern = WriteConcern() if is_transacting.get() else None
        return database().get_collection(cls._get_collection_name(), write_concern=concern)

    @classmethod
    def first(cls, *order: str, **conditions: object) -> Self | None:
        return next(cls._find(order, conditions, limit=-1), None)

    @classmethod
    def one(cls, **conditions: object) -> Self:
        """A document that is known to exist."""
        found = cls.first(**conditions)
        if found is None:
            raise LookupError(f"No {cls.__name__} matches {conditions}.")
        return found

    @classmethod
    def each(cls, *order: str, **conditions: object) -> Iterator[Self]:
        return cls._find(order, conditions)

    @classmethod
    def some(cls, offset: int, limit: int, /, *order: str, **conditions: object) -> list[Self]:
        return list(cls._find(order, conditions, skip=offset, limit=limit, batch_size=limit + 1))

    @classmethod
    def how_many(cls, **conditions: object) -> int:
        return cls.collection().count_documents(query(cls, **conditions))

    @classmethod
    def exists(cls, **conditions: object) -> bool:
        return cls.collection().find_one(query(cls, **conditions), ["_id"]) is not None

    @classmethod
    def _find(cls, order: Sequence[str], conditions: Raw, **options: Any) -> Iterator[Self]:
        """A query set would copy itself for each step, which costs as much as a small query."""
        sort = [(cls._translate_field_name(each.lstrip("-")), -1 if each[0] == "-" else 1) for each in order]
        with cls.collection().find(query(cls, **conditions), sort=sort or None, **options) as cursor:
            yield from map(cls._from_son, cursor)

    def insert(self) -> Self:
        self.save(force_insert=True)
        return self
