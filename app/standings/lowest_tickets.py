"""The lowest tickets of those who hold many, kept from the close so that a correction need not hash again."""

from collections.abc import Iterable, Iterator

from bson import ObjectId
from mongoengine import BinaryField, ObjectIdField

from app.rules.draws import Holder, IdOf, commitment, lowest_tickets
from app.storage.batches import batches
from app.storage.documents import Stored, derived_id, replacing

FEWEST_KEPT = 50
"""Fewer tickets are hashed as quickly as one is stored."""


class LowestTicket(Stored):
    """Its id follows from all that it depends on, so it is never out of date."""

    community = ObjectIdField(required=True)
    ticket = BinaryField(required=True)

    meta = {"collection": "lowest_tickets"}


def kept_lowest_tickets(
    community: ObjectId, seed: bytes, holders: Iterable[Holder], id_of: IdOf
) -> Iterator[tuple[bytes, str]]:
    """As `lowest_tickets`, in any order."""
    draw, stored = commitment(seed), LowestTicket.collection()
    for batch in batches(holders, 2_000):
        ids = {
            holder: derived_id(draw, id_of(holder), count) for holder, count in batch if count >= FEWEST_KEPT
        }
        query = {"community": community, "_id": {"$in": list(ids.values())}}
        found = stored.find(query, ["ticket"], batch_size=len(ids) + 1) if ids else ()
        kept = {each["_id"]: each["ticket"] for each in found}
        yield from ((kept[id], holder) for holder, id in ids.items() if id in kept)
        new = list(lowest_tickets(seed, (each for each in batch if ids.get(each[0]) not in kept), id_of))
        if writes := [
            replacing({"_id": ids[holder], "community": community, "ticket": ticket})
            for ticket, holder in new
            if holder in ids
        ]:
            stored.bulk_write(writes, ordered=False)
        yield from new
