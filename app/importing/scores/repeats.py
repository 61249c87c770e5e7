"""Which imports hold a row. Its event names only one, and the row counts while any of them stands."""

from collections.abc import Collection, Sequence

from bson import ObjectId
from mongoengine import ListField, ObjectIdField

from app.importing.stored.records import Import
from app.ledger.events import Event, EventDocument
from app.storage.documents import Stored, derived_id, replacing, unpack
from app.storage.lanes import lane_of

LANE = lane_of("imports")
"""Noting repeats and voiding an import both hold it, so that neither misses what the other has done."""


class Repeats(Stored):
    """Events that other imports recorded, and that one batch of this import's rows gave again."""

    community: ObjectId = ObjectIdField(required=True)
    import_id: ObjectId = ObjectIdField(required=True)
    events: list[ObjectId] = ListField(ObjectIdField())

    meta = {"collection": "import_repeats", "indexes": [("community", "events"), ("community", "import_id")]}


def note_repeats(community: ObjectId, import_id: ObjectId, events: Sequence[ObjectId]) -> None:
    if events:
        identifier = derived_id(import_id, b"".join(each.binary for each in events).hex())
        document = {"_id": identifier, "community": community, "import_id": import_id, "events": events}
        Repeats.collection().bulk_write([replacing(document)])


def forget_repeats(community: ObjectId, import_id: ObjectId) -> None:
    Repeats.collection().delete_many({"community": community, "import_id": import_id})


def holders(community: ObjectId, events: Collection[Event]) -> dict[ObjectId, list[ObjectId | None]]:
    """For each event, the imports that hold it and are not voided. None stands for the API."""
    held = {each.id: [each.import_id] for each in events}
    wanted = {"$setIntersection": ["$events", list(held)]}
    for each in Repeats.collection().find(
        {"community": community, "events": {"$in": list(held)}},
        {"import_id": 1, "events": wanted},
        sort=[("import_id", 1)],
        hint="community_1_events_1",
    ):
        for event in each["events"]:
            held[event].append(each["import_id"])
    named = list({each for imports in held.values() for each in imports if each})
    query = {"community": community, "_id": {"$in": named}, "voiding": {"$ne": None}}
    voided = {each["_id"] for each in Import.collection().find(query, ["_id"])}
    return {
        event: [each for each in dict.fromkeys(imports) if each not in voided]
        for event, imports in held.items()
    }


def hand_over(community: ObjectId, events: Sequence[Event]) -> list[Event]:
    """Of a voided import's events, give each that another import holds to that. Returns the others."""
    held = holders(community, events)
    for heir in {imports[0] for imports in held.values() if imports}:
        own = [event for event, imports in held.items() if imports[:1] == [heir]]
        EventDocument.collection().update_many(
            {"community": community, "_id": {"$in": own}}, {"$set": {"import_id": heir}}
        )
    return [each for each in events if not held[each.id]]


def load_events(community: ObjectId, ids: Sequence[ObjectId]) -> dict[ObjectId, Event]:
    found = EventDocument.collection().find({"community": community, "_id": {"$in": ids}}, hint="_id_")
    return {each.id: each for each in unpack(found.to_list(), list[Event])}
