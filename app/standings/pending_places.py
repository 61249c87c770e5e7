"""A note that a table's places in rounds may be out of date. It commits with the rows that made them so."""

from datetime import datetime

from bson import ObjectId
from mongoengine import DateTimeField, ObjectIdField, StringField

from app.standings.tables import Table
from app.storage.documents import Stored
from app.storage.lanes import Transaction


class PendingPlaces(Stored):
    community: ObjectId = ObjectIdField(required=True)
    board: ObjectId = ObjectIdField(required=True)
    table: str = StringField(required=True)
    at: datetime = DateTimeField(required=True)

    meta = {"collection": "pending_places", "indexes": [("community", "table", "at")]}


def request_places(txn: Transaction, board: ObjectId, table: str) -> None:
    """Each transaction writes its own note, so that lanes never meet on one."""
    PendingPlaces(community=txn.community, board=board, table=table, at=txn.now).insert()


def places_behind_since(table: Table) -> datetime | None:
    """None if they are current."""
    if not table.terms.scoring.rounds:
        return None
    oldest = PendingPlaces.first("at", community=table.community, table=table.id)
    return oldest.at if oldest else None


def tables_awaiting_places(community: ObjectId | None = None) -> list[tuple[ObjectId, ObjectId, str]]:
    """The community, board and id of each."""
    where = {"community": community} if community else {}
    found = PendingPlaces.collection().aggregate(
        [{"$match": where}, {"$group": {"_id": ["$community", "$board", "$table"]}}],
        hint="community_1_table_1_at_1",
    )
    return [tuple(each["_id"]) for each in found]
