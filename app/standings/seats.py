"""Seats: which group of a league each member plays in for one period. A seat never changes."""

from collections.abc import Iterable, Mapping

from bson import ObjectId
from mongoengine import IntField, ObjectIdField, StringField

from app.rules.divisions import Division
from app.storage.documents import Stored, derived_id, replacing


class Seat(Stored):
    name = StringField(primary_key=True)
    community = ObjectIdField(required=True)
    division = StringField(required=True)

    meta = {"collection": "seats"}


class TierFill(Stored):
    """How far one tier has filled. Whoever gives a seat in it writes here, so no two give the same."""

    community: ObjectId = ObjectIdField(required=True)
    period: ObjectId = ObjectIdField(required=True)
    tier: int = IntField(required=True)
    groups: int = IntField(default=0)
    in_newest: int = IntField(default=0)

    meta = {"collection": "tier_fills", "indexes": [("community", "period", "-tier")]}


def load_seats(community: ObjectId, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """The codes of divisions, by table and entrant."""
    if not (names := {f"{table}/{entrant}": (table, entrant) for table, entrant in wanted}):
        return {}
    query = {"community": community, "_id": {"$in": list(names)}}
    found = Seat.collection().find(query, ["division"], hint="_id_", batch_size=len(names) + 1)
    return {names[seat["_id"]]: seat["division"] for seat in found}


def give_seats(community: ObjectId, period: ObjectId, size: int, tiers: Mapping[str, int]) -> None:
    """Seat each entrant in turn in the newest group of their tier. Call it inside a transaction."""
    fills = {fill.tier: fill for fill in tier_fills(community, period)}
    seats = []
    for entrant, tier in tiers.items():
        if tier not in fills:
            fills[tier] = TierFill(id=derived_id(period, tier), community=community, period=period, tier=tier)
        fill = fills[tier]
        if not fill.groups or fill.in_newest >= size:
            fill.groups, fill.in_newest = fill.groups + 1, 0
        fill.in_newest += 1
        seats.append(
            {
                "_id": f"{period}/{entrant}",
                "community": community,
                "division": Division(tier, fill.groups).code,
            }
        )
    TierFill.collection().bulk_write([replacing(fills[tier].to_mongo()) for tier in set(tiers.values())])
    Seat.collection().insert_many(seats)


def tier_fills(community: ObjectId, period: ObjectId) -> list[TierFill]:
    """The highest first."""
    return list(TierFill.each("-tier", community=community, period=period))
