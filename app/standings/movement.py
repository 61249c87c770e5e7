"""The top ranks as they stood at the last hourly recount, from which rows show their movement."""

import threading
from collections.abc import Mapping
from datetime import datetime

from bson import ObjectId
from cachetools import LRUCache, cached
from mongoengine import ObjectIdField, StringField

from app.standings.divisions import live_ranking
from app.standings.tables import Table
from app.storage.documents import Stored, value_field

NOTED_RANKS = 10_000


class RankNote(Stored):
    table: str = StringField(primary_key=True)
    community: ObjectId = ObjectIdField(required=True)
    ranks: tuple[tuple[str, int], ...] = value_field(tuple[tuple[str, int], ...], default=())

    meta = {"collection": "rank_notes"}


def note_ranks(table: Table) -> None:
    ranks = tuple((row.entrant, row.rank) for row in live_ranking(table).page(0, NOTED_RANKS).rows)
    if ranks:
        note = RankNote(table=table.id, community=table.community, ranks=ranks)
        RankNote.collection().replace_one({"_id": table.id}, note.to_mongo(), upsert=True)


@cached(LRUCache(maxsize=50 * NOTED_RANKS, getsizeof=lambda ranks: len(ranks) + 10), lock=threading.Lock())
def previous_ranks(table: str, noted_at: datetime | None) -> Mapping[str, int]:
    note = RankNote.first(table=table) if noted_at else None
    return dict(note.ranks) if note else {}
